"""Sheaf as it is installed, packaged and launched."""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from support.dashboard import EXAMPLE
from support.farm import BINARY, ROOT, Process, free_port, needs_root, needs_tools, read_image, wait_until

SMALL = ["--size", "32x18", "--samples", "2"]
SSHD = "/usr/sbin/sshd"


def run(*command, **options):
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def make(*arguments):
    """Packs the binary under test as it is, quickly."""
    environment = {**os.environ, "XZ_OPT": "-0 -T0", "DPKG_DEB_COMPRESSOR_TYPE": "none", "MAKEFLAGS": ""}
    run("make", "-C", ROOT, "-o", os.path.relpath(BINARY, ROOT), "prepare=", *arguments, env=environment)


def assert_renders(sheaf, program, scene):
    run(program, "render", scene, *SMALL, "-o", "out.png", env=sheaf.environment, cwd=sheaf.folder)
    assert read_image(sheaf.folder / "out.png").mean() > 0.2


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    if not shutil.which("patchelf"):
        pytest.skip("needs patchelf")
    folder = tmp_path_factory.mktemp("dist")
    make("dist", f"PACKAGE_DIR={folder}")
    [made] = folder.glob("*.tar.xz")
    return made


def test_install_and_uninstall(sheaf, tmp_path):
    place = [f"DESTDIR={tmp_path}/a stage", "PREFIX=/opt/farm"]
    make("install", *place)
    prefix = tmp_path / "a stage/opt/farm"
    assert_renders(sheaf, prefix / "bin/sheaf", prefix / "share/sheaf/harvest.glb")
    assert "coordinator" in (prefix / "share/man/man1/sheaf.1").read_text()
    make("uninstall", *place)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


def test_the_archive_needs_only_the_c_and_cpp_libraries(sheaf, archive, tmp_path):
    run("tar", "-xf", archive, "-C", tmp_path, "--strip-components=1")
    [avif] = tmp_path.glob("lib/libavif.so.*")
    found = [line.split() for line in run("ldd", tmp_path / "bin/sheaf", avif).splitlines() if "=>" in line]
    outside = {words[0].split(".")[0] for words in found if not words[2].startswith(str(tmp_path))}
    assert {"libc", "libstdc++"} <= outside
    assert outside <= {"libc", "libdl", "libm", "libpthread", "libresolv", "libstdc++", "libgcc_s"}
    assert_renders(sheaf, tmp_path / "bin/sheaf", tmp_path / "share/sheaf/harvest.glb")


@needs_tools("dh")
def test_the_debian_package(sheaf, tmp_path):
    make("deb", f"PACKAGE_DIR={tmp_path}")
    [package] = tmp_path.glob("*.deb")
    assert "libzmq5" in run("dpkg-deb", "--field", package, "Depends")
    assert "systemd-sysusers" in run("dpkg-deb", "--info", package, "postinst")
    run("dpkg-deb", "--extract", package, tmp_path / "root")
    assert_renders(sheaf, tmp_path / "root/usr/bin/sheaf", EXAMPLE)


@needs_tools("systemd-analyze")
@pytest.mark.parametrize("name", ["sheaf-coordinator.service", "sheaf-worker.service"])
def test_units_are_valid_and_hardened(name, tmp_path):
    unit = tmp_path / name
    unit.write_text((ROOT / "deploy/systemd" / name).read_text().replace("Start=sheaf", f"Start={BINARY}"))
    run("systemd-analyze", "verify", "--man=no", "--recursive-errors=no", unit)
    run("systemd-analyze", "security", "--offline=yes", "--threshold=25", unit)


@needs_root
@needs_tools("systemd-sysusers")
def test_the_units_need_no_account_that_is_not_made_for_them(tmp_path):
    (tmp_path / "etc").mkdir()
    run("systemd-sysusers", f"--root={tmp_path}", ROOT / "deploy/systemd/sheaf.sysusers")
    units = "".join(path.read_text() for path in (ROOT / "deploy/systemd").glob("*.service"))
    needed = " ".join(re.findall(r"^(?:User|SupplementaryGroups)=(.*)", units, re.M)).split()
    assert set(needed) == set(re.findall(r"^[^:]+", (tmp_path / "etc/group").read_text(), re.M))


@needs_tools("systemd-analyze")
def test_the_workers_sandbox_allows_what_each_makers_driver_needs():
    unit = (ROOT / "deploy/systemd/sheaf-worker.service").read_text()

    def values(key):
        return " ".join(re.findall(rf"^{key}=(.*)", unit, re.M)).split()

    def calls(name):
        if not name.startswith("@"):
            return {name}
        listed = re.findall(r"^ +([@\w-]+)$", run("systemd-analyze", "syscall-filter", name), re.M)
        return set().union(*map(calls, listed))

    for devices, module in ("char-drm", "drm"), ("char-kfd", "amdgpu"), ("char-nvidia*", "nvidia_uvm"):
        assert devices in values("DeviceAllow")
        assert f"modprobe@{module}.service" in set(values("Wants")) & set(values("After"))
    assert {"video", "render"} <= set(values("SupplementaryGroups"))
    assert {"HOME=%C/sheaf", "XDG_CACHE_HOME=%C/sheaf"} <= set(values("Environment"))
    # ROCm places its memory and its threads, and Mesa compares descriptors.
    needed = {"ioctl", "mbind", "get_mempolicy", "set_mempolicy", "sched_setaffinity", "mlock", "kcmp"}
    assert needed <= set().union(*map(calls, values("SystemCallFilter")))


def worker_environment(folder, **variables):
    """What the Slurm script gives its worker on a node."""
    recorder = folder / "recorder"
    recorder.write_text("#!/bin/sh\nenv\n")
    recorder.chmod(0o755)
    node = {"PATH": os.environ["PATH"], "SHEAF": str(recorder), "HOME": str(folder), "TMPDIR": str(folder),
            "SLURMD_NODENAME": "node", "SLURM_JOB_ID": "1", "SLURM_CPUS_ON_NODE": "2", "SLURM_STEP_GPUS": "2"}
    lines = run("bash", ROOT / "deploy/slurm/sheaf-workers.sbatch", "--on-node", "key",
                env={**node, **variables})
    return dict(line.split("=", 1) for line in lines.splitlines())


def test_slurms_gpus_are_masked_once_for_each_maker(tmp_path):
    masks = ["CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "ZE_AFFINITY_MASK"]
    given = worker_environment(tmp_path, **dict.fromkeys(masks[:3], "2"))
    assert [given.get(name) for name in masks] == ["2", "2", None, "2"]
    given = worker_environment(tmp_path, GPU_DEVICE_ORDINAL="2", ZE_AFFINITY_MASK="2.1")
    assert [given.get(name) for name in masks] == [None, None, "2", "2.1"]


def test_a_slurm_node_without_a_home_folder_has_a_private_cache(tmp_path):
    assert "XDG_CACHE_HOME" not in worker_environment(tmp_path)
    [cache] = {Path(worker_environment(tmp_path, HOME="/dev/null")["XDG_CACHE_HOME"]) for _ in range(2)}
    assert cache.parent == tmp_path and cache.stat().st_mode & 0o777 == 0o700


def test_the_demo_leaves_only_its_picture(sheaf, tmp_path):
    run(ROOT / "examples/demo.sh", BINARY, tmp_path / "demo.png", *SMALL,
        env={**sheaf.environment, "TMPDIR": str(tmp_path)})
    assert os.listdir(tmp_path) == ["demo.png"]
    assert read_image(tmp_path / "demo.png").mean() > 0.2


class Hosts:
    """An ssh configuration with two hosts: `near` is an sshd on loopback, and `apart` has no network."""

    def __init__(self, farm, folder):
        self.farm, self.folder = farm, folder
        for name in ("host", "user"):
            run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / name)
        (folder / "tmp").mkdir()
        port = free_port()
        passed = " ".join(f"{name}={farm.environment[name]}" for name in ("XDG_CACHE_HOME", "POCL_CACHE_DIR"))
        (folder / "sshd_config").write_text(
            f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nAuthorizedKeysFile {folder}/user.pub\n"
            f"PidFile none\nStrictModes no\nPasswordAuthentication no\nPermitUserRC no\n"
            f"SetEnv {passed} HOME={farm.folder} TMPDIR={folder}/tmp\n")
        (folder / "known").write_text("* " + (folder / "host.pub").read_text())
        (folder / "config").write_text(
            "Host apart\n"
            f"ProxyCommand unshare -n sh -c 'ip link set lo up; {SSHD} -i -f {folder}/sshd_config'\n"
            f"Host *\nHostName 127.0.0.1\nPort {port}\nIdentityFile {folder}/user\nBatchMode yes\n"
            f"UserKnownHostsFile {folder}/known\n")
        if os.geteuid() == 0:
            Path("/run/sshd").mkdir(exist_ok=True)
        self.start(SSHD, "-De", "-f", folder / "sshd_config").wait_for_log("listening")

    def start(self, *command):
        process = Process([str(word) for word in command], self.farm.unique("ssh"), self.folder,
                          self.farm.environment)
        self.farm.processes.append(process)
        return process

    def launch(self, *arguments):
        return self.start(ROOT / "deploy/ssh/sheaf-ssh", "-F", self.folder / "config", *arguments)


@needs_tools(SSHD, "ssh")
@pytest.mark.parametrize("options, host, tunnelled, stop", [
    ([], "near", False, signal.SIGTERM),
    (["--tunnel"], "near", True, signal.SIGKILL),
    pytest.param([], "apart", True, signal.SIGTERM, marks=needs_root),
])
def test_workers_over_ssh(farm, archive, tmp_path, options, host, tunnelled, stop):
    farm.start_coordinator()
    name = "it's $HOME"
    launcher = Hosts(farm, tmp_path).launch(*options, archive, farm.worker_key, host, "--", "--name", name)
    wait_until(lambda: launcher.check_running() or farm.worker(name))
    assert farm.fetch(farm.submit(EXAMPLE, *SMALL))[..., :3].mean() > 0.1
    assert ("through a tunnel" in launcher.log) == tunnelled
    assert [key.stat().st_mode & 0o777 for key in (tmp_path / "tmp").iterdir()] == [0o600]
    launcher.stop(stop)
    wait_until(lambda: not farm.worker(name) and not os.listdir(tmp_path / "tmp"))


def test_the_launcher_keeps_the_administrators_key_at_home(farm, archive):
    farm.start_coordinator()
    result = subprocess.run([ROOT / "deploy/ssh/sheaf-ssh", archive, farm.admin_key, "127.0.0.1"],
                            capture_output=True, text=True)
    assert result.returncode == 2 and "not a worker's key" in result.stderr
