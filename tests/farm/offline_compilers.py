"""Every kernel builds for an AMD and an Intel GPU, with the source and the options that their drivers would
be handed. `make test-compilers` runs this."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from support.kernels import run_program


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


@pytest.mark.parametrize("variant", [
    pytest.param((), id="split"),
    pytest.param(("--megakernel", "--precise-maths", "--many-pages"),
                 id="precise megakernel in many buffers"),
    pytest.param(("--graphs",), id="graphs", marks=pytest.mark.skipif(
        "BUILD_GRAPHS" not in os.environ, reason="takes many minutes: set BUILD_GRAPHS"))])
@pytest.mark.parametrize("compiler", [for_amd, for_intel])
def test_every_kernel_builds(sheaf, compiler, variant):
    for source, options, names in programs_of(sheaf, *variant):
        command, output = compiler(source, options)
        result = subprocess.run(command, capture_output=True, text=True, cwd=sheaf.folder)
        assert result.returncode == 0, f"{names} with {options}:\n{result.stdout}{result.stderr}"
        binary = output.read_bytes()
        assert binary.startswith(b"\x7fELF") and all(name.encode() in binary for name in names)
