"""Every kernel builds for an NVIDIA, an AMD and an Intel GPU, with the source and the options that their
drivers would be handed. `make test-compilers` runs this."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.kernels import run_program, slow_build


def for_nvidia(source, options):
    """An H100, as far as PTX. NVVM_ROOT names the folder that .ci/install-nvidia has filled."""
    [library] = Path(os.environ.get("NVVM_ROOT", "/")).glob("usr/lib/*/nvidia/current/libnvidia-nvvm.so.*.*")
    output = source.with_suffix(".ptx")
    return [sys.executable, Path(__file__).parent / "support/nvidia_compiler.py", library, source, output,
            *options.split(), "-cl-nv-cstd=CL1.2", "-nv-m64", "-cl-nv-arch", "sm_90"], output


def for_amd(source, options):
    """An RX 6800, through the compiler and the libraries that ROCm's driver is made of."""
    [libraries] = Path("/usr/lib").glob("*/amdgcn/bitcode")
    output = source.with_suffix(".hsaco")
    return ["clang-15", "-x", "cl", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx1030", "-O3", "-c",
            "-D__OPENCL_VERSION__=120", f"--rocm-device-lib-path={libraries}", *options.split(),
            "-o", output, source], output


def for_intel(source, options):
    """An Arc A770. OCLOC_ROOT names a folder that ocloc's package was unpacked in."""
    root = Path(os.environ.get("OCLOC_ROOT", "/"))
    [library] = root.glob("usr/lib/*/libocloc.so")
    return ["env", f"LD_LIBRARY_PATH={library.parent}", root / "usr/bin/ocloc", "compile", "-q",
            "-device", "dg2-g10", "-file", source, "-options", options,
            "-output", source.stem, "-output_no_suffix"], source.with_suffix("")


def programs_of(sheaf, *variant):
    """Each one's file, its options and its kernels' names."""
    programs = {}
    for kernel in json.loads(run_program(sheaf, "kernels/programs", *variant).stdout):
        programs.setdefault((kernel["source"], kernel["options"]), []).append(kernel["name"])
    assert len(programs) >= 2
    for number, ((text, options), names) in enumerate(programs.items()):
        source = sheaf.folder / f"program{number}.cl"
        source.write_text(text)
        yield source, options, names


def test_the_kernels_of_shader_graphs_pass_amds_front_end(sheaf):
    for source, options, names in programs_of(sheaf, "--graphs"):
        command, _ = for_amd(source, options)
        result = subprocess.run([*command, "-fsyntax-only"], capture_output=True, text=True)
        assert result.returncode == 0, f"{names} with {options}:\n{result.stderr}"


def test_the_kernels_of_shader_graphs_pass_nvidias_front_end(sheaf):
    """It cannot be told to stop there, but it checks a function that nothing calls, and then drops it. Only a
    kernel may declare local memory, so the small program that does is built whole."""
    programs = {source.read_text(): (source, options) for source, options, _ in
                programs_of(sheaf, "--graphs", "--nvidia")}
    for text, (source, options) in programs.items():
        source.write_text(text if "__local" in text else
                          text.replace("KERNEL __kernel void", "KERNEL static void"))
        result = subprocess.run(for_nvidia(source, options)[0], capture_output=True, text=True)
        assert result.returncode == 0, f"with {options}:\n{result.stderr}"


VARIANTS = {"split": (), "graphs": ("--graphs",),
            "precise megakernel in many buffers": ("--megakernel", "--precise-maths", "--many-pages")}


def is_slow(compiler, variant):
    return "--graphs" in variant or (compiler is for_intel and "--megakernel" in variant)


@pytest.mark.parametrize("compiler, variant", [
    pytest.param(compiler, variant, id=f"{compiler.__name__}-{name}",
                 marks=[slow_build] * is_slow(compiler, variant))
    for compiler in (for_intel, for_amd, for_nvidia) for name, variant in VARIANTS.items()])
def test_every_kernel_builds(sheaf, compiler, variant):
    is_nvidia = compiler is for_nvidia
    for source, options, names in programs_of(sheaf, *variant, *["--nvidia"] * is_nvidia):
        command, output = compiler(source, options)
        result = subprocess.run(command, capture_output=True, text=True, cwd=sheaf.folder)
        assert result.returncode == 0, f"{names} with {options}:\n{result.stdout}{result.stderr}"
        binary = output.read_bytes()
        assert b".target sm_90" in binary if is_nvidia else binary.startswith(b"\x7fELF")
        assert all(name.encode() in binary for name in names)
