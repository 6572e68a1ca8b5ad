"""The screens, in a real terminal against a running farm."""

import contextlib
import re

import numpy as np
import pytest

from support.farm import needs_tools, read_image, wait_until
from support.faults import Driver
from support.terminal import Terminal
from support.workload import QUICK, SETTINGS, start_half_done_job

pytestmark = needs_tools("tmux")


@pytest.fixture
def terminal(running_farm):
    with contextlib.closing(Terminal(running_farm)) as opened:
        yield opened


def test_watch_follows_the_farm_and_the_size_and_restores_the_screen(running_farm, terminal, rolling_ball):
    terminal.enter("stty -g > before; sheaf status --watch; echo left with $?; stty -g > after")
    terminal.wait_for(r"node\d+ .* idle")
    running_farm.submit(rolling_ball, "--tag", "a100", "--name", "長い名前" * 8)
    running_farm.submit(rolling_ball, *QUICK, "--name", "quick")
    assert "needs tag a100" in terminal.wait_for(r"quick +✓ done +━+ +100%")

    terminal.resize(160, 30)
    terminal.wait_for("SUBMITTER")
    terminal.resize(48, 9)
    terminal.wait_for(r"\AFarm.*\n\nJOB.*STATE.*DONE(?!.*SUBMITTER)(.*\n)+WORKER.*STATE.*\nnode")

    terminal.resize(100, 30)
    terminal.press("q")
    assert "WORKER" not in terminal.wait_for("left with 0")
    terminal.wait_for_prompt()
    assert (terminal.ask("alternate_on"), terminal.ask("cursor_flag")) == ("0", "1")
    assert (running_farm.folder / "before").read_text() == (running_farm.folder / "after").read_text()


def test_one_jobs_reason_leaves_room_for_anothers_rate(running_farm, terminal, rolling_ball):
    running_farm.run("submit", rolling_ball, "absent.glb", *QUICK, "--wait", status=1)
    job = running_farm.submit(rolling_ball, "--samples", 100000)
    terminal.resize(110, 30)
    terminal.enter("sheaf status --watch")
    screen = terminal.wait_for(r"running.* left")
    running_farm.run("cancel", job)
    assert "PATHS/S" in screen.split("WORKER")[0] and "1 of 2 scenes were left out" in screen


def test_a_redraw_never_clears_and_leaves_right_lines_alone(running_farm, terminal):
    sent = running_farm.folder / "sent"
    terminal.tmux("pipe-pane", f"cat > '{sent}'")
    terminal.enter("sheaf status --watch")
    wait_until(lambda: sent.exists() and sent.read_bytes().count(b"\033[H") >= 5)
    drawn = sent.read_bytes()
    assert b"\033[2J" not in drawn and b"\033[H\033[J" not in drawn and drawn.count(b"WORKER") < 3
    terminal.press("C-c")
    terminal.wait_for_prompt()


def test_the_picture_forms_and_is_the_frame(farm, rolling_ball):
    driver = Driver(farm, held=True)
    farm.start_coordinator()
    farm.start_worker(name="anvil", env=driver.env)
    job = start_half_done_job(farm, driver, rolling_ball, *SETTINGS, "--exposure", -1)
    with contextlib.closing(Terminal(farm, columns=96, rows=40)) as terminal:
        terminal.enter("sheaf status last --watch")
        terminal.wait_for(r"▀ ◂ anvil(.*\n)+WORKER")
        early = terminal.picture()
        driver.release()
        terminal.wait_for_prompt()
        final = terminal.picture()
    farm.run("fetch", job, "-o", "frame.png")
    assert early != final
    assert np.array(final) / 255 == pytest.approx(read_image(farm.folder / "frame.png"), abs=0.02)


@pytest.mark.parametrize("command", ["render", "submit"])
def test_progress_leaves_one_picture_and_its_messages(terminal, rolling_ball, command):
    terminal.enter("sheaf", command, rolling_ball, *SETTINGS, "-o", "ball.png")
    terminal.wait_for("Wrote ball.png")
    text = terminal.wait_for_prompt()
    assert text.count("%") == 1 and "✓ done" in text and "▀" in text


def test_no_color_is_honoured(running_farm, terminal, rolling_ball):
    running_farm.submit(rolling_ball, *QUICK, "--wait")
    terminal.enter("export NO_COLOR=1; sheaf status; sheaf status last; sheaf nonsense")
    assert "━" in terminal.wait_for("unknown command")
    assert not re.search("[\033▀]", terminal.styled_text)


@needs_tools("zsh")
def test_zsh_completion(sheaf):
    (sheaf.folder / "_sheaf").write_text(sheaf.run("completion", "zsh").stdout)
    with contextlib.closing(Terminal(sheaf, shell="zsh -f")) as terminal:
        terminal.enter("fpath=($PWD $fpath); autoload compinit; compinit -u -D; clear")
        terminal.press("sheaf fet", "Tab", "1 --tonem", "Tab", "a", "Tab")
        terminal.wait_for("sheaf fetch 1 --tonemap agx")
