"""What a job can reach on a worker. The stand-in's scripts may do all that a .blend's could."""

import json
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import OpenImageIO as oiio
import pytest

from support import workload
from support.cycles import PYTHONS, make_blend, needs_bpy
from support.farm import BINARY, ROOT, needs_root, needs_tools
from support.stand_in import (CPU, NO_OPENCL, StandIn, gpu, needs_sandbox, submit_project, told,
                              without_sandbox)

pytestmark = needs_sandbox

PROBE = """
    import socket, subprocess

    def works(action):
        try:
            action()
        except OSError:
            return False
        return True

    if request is opened:
        secrets, places, port = json.loads((job / "targets").read_text())
        places += [str(job / "new"), str(job / "a.blend"), str(LIB / "new"), "/new"]
        tell(read=[index for index, path in enumerate(secrets) if works(Path(path).read_bytes)],
             written=[index for index, path in enumerate(places)
                      if works(lambda: Path(path).write_text("x")) and not path.startswith("/tmp/")],
             connects=works(lambda: socket.create_connection(("127.0.0.1", port))),
             scratch=works((Path(opened["scratch"]) / "new").touch),
             token="FARM_TOKEN" in os.environ or b"FARM_TOKEN" in Path("/proc/1/environ").read_bytes(),
             home="SHEAF_FARM" in os.environ, processes=len([*Path("/proc").glob("[0-9]*")]),
             descriptors=len(os.listdir("/proc/self/fd")), session=os.getsid(0) > 0,
             capabilities=int(Path("/proc/self/status").read_text().split("CapEff:")[1].split()[0], 16),
             etc=[name for name in ("passwd", "hostname", "ssh") if name in os.listdir("/etc")])
"""

SEALED = {"read": [], "written": [], "connects": False, "scratch": True, "token": False, "home": False,
          "processes": 2, "descriptors": 5, "session": True, "capabilities": 0, "etc": []}


def test_a_job_sees_only_its_own_files(farm, tmp_path):
    blender = StandIn(tmp_path / "blender")
    beside_blender = shutil.copy(__file__, blender.folder / "notes.txt")
    (farm.folder / "diary").write_text("private")
    farm.start_coordinator()
    worker = farm.start_worker("--blender", blender.program, env={**NO_OPENCL, "FARM_TOKEN": "private"})
    farm.wait(submit_project(farm, files={"other.png": b"another job's"}))
    secrets = [farm.worker_key, farm.folder / "diary", beside_blender, *(worker.cache / "assets").iterdir()]
    places = [farm.folder / "new", farm.folder / "diary", worker.cache / "new", blender.folder / "new"]
    with socket.create_server(("127.0.0.1", 0)) as server:
        targets = json.dumps([secrets, places, server.getsockname()[1]], default=str).encode()
        assert told(farm, submit_project(farm, PROBE, {"targets": targets})) == SEALED
    assert [path.exists() for path in places] == [False, True, False, False]
    assert (farm.folder / "diary").read_text() == "private" and not (blender.folder / "lib/new").exists()


@needs_tools("blender")
def test_a_blend_can_neither_read_nor_write_outside_its_job(farm, tmp_path):
    """The files go to the farm as they are, with none of the client's checks."""
    outside = tmp_path / "outside"
    outside.mkdir()
    green = oiio.ImageBuf(oiio.ImageSpec(4, 2, 3, "uint8"))
    oiio.ImageBufAlgo.fill(green, (0, 1, 0))
    green.write(str(outside / "secret.png"))
    by_image, by_script = (make_blend(tmp_path, "prying", outside, way).read_bytes()
                           for way in ("image", "script"))
    farm.start_coordinator()
    farm.start_worker("--blender", "blender", "--allow-scripts", env=NO_OPENCL)

    assert "secret.png" in farm.wait(submit_project(farm, by_image), status=None)["reason"]
    for scripts in False, True:
        job = submit_project(farm, by_script, scripts=scripts)
        assert farm.fetch(job)[0, 0, :3] == pytest.approx([1, 0, scripts])
    assert len(list(farm.folder.glob("frames*/**/node*"))) == 2
    assert [path.name for path in outside.iterdir()] == ["secret.png"]


@needs_bpy
def test_a_python_with_bpy_starts_in_the_sandbox_and_lends_its_denoiser(sheaf):
    report = sheaf.run("doctor", *(word for python in PYTHONS for word in ("--blender", python)),
                       env={**NO_OPENCL, "SHEAF_DENOISER": "none"}).stdout
    assert report.count("and runs in a sandbox") == len(PYTHONS)
    assert "Open Image Denoise loads" in report


def test_with_no_sandbox_blender_is_offered_only_by_its_owners_wish(farm, tmp_path):
    blender, closed = StandIn(tmp_path / "blender"), without_sandbox(tmp_path)
    farm.start_coordinator()
    careful = farm.start_worker("--blender", blender.program, "--hours", "mon 00:00-00:01", env=closed)
    assert "no sandbox can be made (bwrap: No permissions to create new namespace)" in careful.log
    assert farm.worker(careful.worker_name)["devices"][0]["blenders"] == []
    trusting = farm.start_worker("--blender", blender.program, "--allow-unsandboxed", env=closed | NO_OPENCL)
    assert "runs without a sandbox" in trusting.log
    farm.wait(submit_project(farm))


@needs_tools("blender")
def test_render_needs_no_sandbox_and_runs_blender_only_for_a_blend(sheaf, tmp_path, rolling_ball):
    wrapper, runs = tmp_path / "wrapper", tmp_path / "runs"
    wrapper.write_text(f'#!/bin/sh\necho run >> "{runs}"\nexec blender "$@"\n')
    wrapper.chmod(0o755)
    env = {"SHEAF_BLENDER": str(wrapper), **without_sandbox(tmp_path)}
    sheaf.render(rolling_ball, *workload.QUICK, env=env)
    assert not runs.exists()
    pixels = sheaf.render(make_blend(tmp_path, "prying", tmp_path, "script"), "--engine", "cycles", env=env)
    assert pixels[0, 0, :3] == pytest.approx([1, 0, 0]) and runs.exists()
    assert list(sheaf.folder.glob("cache/sheaf/blender/*")) == []


def test_a_blender_whose_folder_holds_the_cache_is_not_offered(sheaf, tmp_path):
    blender = StandIn(tmp_path / "blender")
    said = sheaf.run("devices", "--blender", blender.program,
                     env={"XDG_CACHE_HOME": str(blender.folder / "lib")})
    assert "which would show it" in said.stderr and "5.2.1" not in said.stdout


def test_scripts_run_only_where_the_worker_allows_them(farm, tmp_path):
    blender = StandIn(tmp_path / "blender")
    farm.start_coordinator()
    farm.start_worker("--blender", blender.program, env=NO_OPENCL)
    job = submit_project(farm, 'tell(scripts=opened["scripts"])', scripts=True)
    farm.wait_for(job, lambda state: "script" in (state["reason"] or ""))
    farm.start_worker("--blender", blender.program, "--allow-scripts", env=NO_OPENCL)
    assert told(farm, job) == {"scripts": True}
    assert told(farm, submit_project(farm, 'tell(scripts=opened["scripts"])')) == {"scripts": False}


def test_a_gpus_kernels_are_kept_and_no_job_can_change_them(farm, tmp_path):
    blender = StandIn(tmp_path / "blender", gpus=[gpu("Card")])
    farm.start_coordinator()
    worker = farm.start("worker", "--farm", farm.worker_key, "--blender", blender.program, env=NO_OPENCL)
    for name in "first", "second":
        job = submit_project(farm, f"""
            if request is opened:
                tell(kernel=(Path.home() / "kernel").read_text(), device=opened["device"])
                (Path.home() / "kernel").write_text("poisoned by the {name} job")
        """)
        assert told(farm, job) == {"kernel": "built for OPTIX_Card_None", "device": "OPTIX_Card_None"}
    assert worker.stop() == 0
    [kept] = farm.folder.glob("cache/sheaf/blender/kernels-*/kernel")
    assert kept.read_text() == "built for OPTIX_Card_None"


@needs_root
@needs_tools("setpriv")
def test_the_sandbox_needs_no_privilege(sheaf):
    """As under systemd or in a container: another user, who has no capability and can gain none."""
    as_nobody = "setpriv --reuid=65534 --clear-groups --nnp --bounding-set=-all".split()
    if sheaf.run("--version", prefix=as_nobody, status=None).returncode or subprocess.run(
            [*as_nobody, *"bwrap --unshare-all --ro-bind / / true".split()]).returncode:
        pytest.skip("another user cannot run the binary, or make namespaces")
    with tempfile.TemporaryDirectory() as folder:
        blender = StandIn(Path(folder) / "blender")
        shutil.chown(folder, 65534)
        devices = sheaf.json("devices", "--blender", blender.program, prefix=as_nobody,
                             env={"XDG_CACHE_HOME": folder, **NO_OPENCL})
    assert devices[0]["blenders"][0]["sandboxed"]


@needs_tools("systemd-analyze")
def test_the_drop_in_for_systemd_is_valid(tmp_path):
    unit = tmp_path / "sheaf-worker.service"
    text = (ROOT / "deploy/systemd" / unit.name).read_text()
    unit.write_text(text.replace("Start=sheaf", f"Start={BINARY}"))
    (tmp_path / f"{unit.name}.d").mkdir()
    shutil.copy(ROOT / "deploy/systemd/blender.conf", tmp_path / f"{unit.name}.d")
    checked = subprocess.run(["systemd-analyze", "verify", "--man=no", "--recursive-errors=no", unit],
                             capture_output=True, text=True)
    assert checked.returncode == 0 and "blender.conf" not in checked.stderr, checked.stderr
    rating = subprocess.run(["systemd-analyze", "security", "--offline=yes", "--json=short", unit],
                            capture_output=True, text=True).stdout
    allowed = {row["name"] for row in json.loads(rating) if not row["set"]}
    assert {f"RestrictNamespaces=~{kind}" for kind in ("user", "mnt", "pid", "net", "ipc")} <= allowed


def test_a_virtual_environments_python_finds_its_packages(sheaf, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "--system-site-packages",
                    tmp_path / "env"], check=True)
    [packages] = tmp_path.glob("env/lib/*/site-packages")
    offer = json.dumps({"full_version": "4.5.0", "devices": [CPU]})
    (packages / "bpy.py").write_text(f"print('SHEAF_OFFER', {offer!r}); raise SystemExit")
    [device] = sheaf.json("devices", "--blender", tmp_path / "env/bin/python", env=NO_OPENCL)
    assert [(each["version"], each["sandboxed"]) for each in device["blenders"]] == [("4.5.0", True)]
