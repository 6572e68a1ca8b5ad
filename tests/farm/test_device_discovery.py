"""A GPU that is there but does not show is named, with its cure. Machines are made up in mount namespaces."""

import shutil
from pathlib import Path

import pytest

from support.farm import needs_root, needs_tools
from support.workload import QUICK

pytestmark = [needs_root, needs_tools("unshare", "mount", "setpriv")]

NVIDIA, AMD, INTEL, ASPEED, MATROX, VIRTIO = 0x10de, 0x1002, 0x8086, 0x1a03, 0x102b, 0x1af4
VGA, ACCELERATOR, AUDIO = 0x030000, 0x120000, 0x040300
ADDRESS, RENDER_NODE = "0000:01:00.0", "dri/renderD128"

# Without its privileges, root is held to the modes of files.
ENTER = """cd "$0" && mount --bind /dev/null dev/null && mount --bind /dev/urandom dev/urandom &&
    mount --rbind dev /dev && mount --bind pci /sys/bus/pci/devices && mount --bind class /sys/class &&
    cd - >/dev/null && exec setpriv --bounding-set -all "$@" """


def machine(folder, vendor=None, module=None, nodes=(), closed=(), kind=VGA, model=1, icd=None, env=()):
    """The arguments of Sheaf.run for a machine with PoCL, one PCI device and some files in /dev."""
    for name in "pci", "class/drm", "dev/dri", "vendors":
        (folder / name).mkdir(parents=True)
    for name in "null", "urandom", *nodes, *closed:
        (folder / "dev" / name).touch(0 if name in closed else 0o666)
    if vendor:
        card = folder / "pci" / ADDRESS
        card.mkdir()
        for name, value in ("vendor", vendor), ("class", kind), ("device", model):
            (card / name).write_text(f"{value:#x}\n")
        if module:
            (card / "driver").symlink_to(f"../../bus/pci/drivers/{module}")
            (card / "drm/renderD128").mkdir(parents=True)
            (folder / "class/drm/renderD128").mkdir()
            (folder / "class/drm/renderD128/device").symlink_to(card)
    shutil.copy(Path("/etc/OpenCL/vendors/pocl.icd"), folder / "vendors")
    if icd:
        (folder / "vendors" / icd[0]).write_text(icd[1] + "\n")
    return {"prefix": ("unshare", "--mount", "sh", "-c", ENTER, folder),
            "env": {"OCL_ICD_VENDORS": str(folder / "vendors"), **dict(env)}}


MISSING = {
    "no kernel driver": (dict(vendor=NVIDIA), ["NVIDIA", ADDRESS, "kernel driver is missing"]),
    "the wrong kernel driver": (dict(vendor=NVIDIA, module="nouveau"), ["nouveau, not nvidia"]),
    "a library that does not load": (dict(vendor=NVIDIA, module="nvidia", nodes=["nvidiactl"],
                                          icd=("nvidia.icd", "libgone.so.1")),
                                     ["NVIDIA", "libgone.so.1", "reinstall"]),
    "a driver that offers nothing": (dict(nodes=["nvidiactl"], icd=("nvidia.icd", "libm.so.6")),
                                     ["/dev/nvidiactl", "offers no device", "restart"]),
    "a mask": (dict(vendor=AMD, module="amdgpu", nodes=["kfd", RENDER_NODE],
                    icd=("amdocl64.icd", "libm.so.6"), env={"ROCR_VISIBLE_DEVICES": "7"}),
               ["AMD", "ROCR_VISIBLE_DEVICES is '7'"]),
    "a container without the node": (dict(vendor=AMD, module="amdgpu", kind=ACCELERATOR, nodes=[RENDER_NODE]),
                                     ["AMD", "/dev/kfd is missing", "--device"]),
    "a user outside the group": (dict(vendor=INTEL, module="i915", closed=[RENDER_NODE]),
                                 ["Intel", "may not open /dev/dri/renderD128", "group"]),
    "no OpenCL driver": (dict(vendor=INTEL, module="xe", nodes=[RENDER_NODE]), ["install intel-opencl-icd"]),
    "another make": (dict(nodes=["dri/renderD129"]), ["/dev/dri/renderD129", "RUSTICL_ENABLE"]),
    "only a broken driver": (dict(icd=("other.icd", "libgone.so.1")), ["other.icd", "libgone.so.1"]),
}

NO_GPU = {
    "ASPEED": dict(vendor=ASPEED, module="ast"),
    "Matrox": dict(vendor=MATROX, module="mgag200"),
    "ATI ES1000": dict(vendor=AMD, module="radeon", model=0x515e),
    "virtual": dict(vendor=VIRTIO, module="virtio-pci", nodes=[RENDER_NODE]),
    "lent to a virtual machine": dict(vendor=NVIDIA, module="vfio-pci"),
    "sound": dict(vendor=INTEL, module="snd_hda_intel", kind=AUDIO),
}


@pytest.mark.parametrize("name", MISSING)
def test_what_was_found_is_said_with_the_cure(sheaf, tmp_path, name):
    parts, words = MISSING[name]
    said = sheaf.run("devices", **machine(tmp_path, **parts)).stderr
    assert [word for word in words if word not in said] == [], said


def test_a_limit_on_addresses_is_named_where_a_driver_offers_nothing(sheaf, tmp_path):
    options = machine(tmp_path, **MISSING["a driver that offers nothing"][0])
    options["prefix"] = ("prlimit", f"--as={8 << 30}", *options["prefix"])
    assert "`ulimit -v` is 8 GiB" in sheaf.run("devices", **options).stderr


@pytest.mark.parametrize("name", NO_GPU)
def test_a_display_chip_is_no_missing_gpu(sheaf, tmp_path, name):
    assert sheaf.run("devices", **machine(tmp_path, **NO_GPU[name])).stderr == ""


def test_nothing_falls_back_to_the_cpu_in_silence(farm, tmp_path, rolling_ball):
    broken = machine(tmp_path, vendor=NVIDIA, module="nouveau")
    command = "render", rolling_ball, *QUICK, "-o", "out.png"
    said = farm.run(*command, **broken).stderr
    assert "rendering on the CPU" in said and "nouveau" in said
    assert "nouveau" not in farm.run(*command, "--device", "cpu", **broken).stderr
    assert "nouveau" in farm.run(*command, "--device", "gpu", **broken, status=2).stderr
    farm.start_coordinator()
    farm.start("worker", "--farm", farm.worker_key, **broken).wait_for_log("nouveau")
