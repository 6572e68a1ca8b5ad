"""Measures the import of 10 million triangles on two cores, and of a tenth. It exits with 1 on a miss.

    bench_import.py                     every kind of file
    bench_import.py obj --scale 0.1     a short trial

An import is a whole `sheaf info`, which reads the file, writes the scene and checks it. Memory is the peak
resident size of the larger of its two processes, of which only one is at work at a time. On a busy machine,
add --processor-time.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, BinaryIO, Callable, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bench_farm_rig import SHEAF, words
from bench_table import Row, Rows, report

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "farm"))

from support.fbx import Fbx, doubles, integers, layer  # noqa: E402

TRIANGLES = 10_000_000
MAX_BYTES_EACH, MAX_GROWTH = 250, 12


class Terrain(NamedTuple):
    """One mesh with shared vertices, as a scan has."""

    positions: NDArray[np.float32]
    normals: NDArray[np.float32]
    uvs: NDArray[np.float32]
    triangles: NDArray[np.int32]


def terrain(triangles: int) -> Terrain:
    side = math.ceil(math.sqrt(triangles / 2))
    z, x = np.mgrid[0:side + 1, 0:side + 1].reshape(2, -1).astype(np.float32) / side
    random = np.random.default_rng(1)
    height = np.sin(9 * x) * np.cos(7 * z) / 20 + random.random(len(x), np.float32) / side
    corners = np.arange(side, dtype=np.int32)[:, None] * (side + 1) + np.arange(side, dtype=np.int32)
    offsets = np.array([0, side + 1, 1, 1, side + 1, side + 2], np.int32)
    return Terrain(np.stack([x, height, z], axis=1), random.random((len(x), 3), np.float32),
                   np.stack([x, z], axis=1), (corners.reshape(-1, 1) + offsets).reshape(-1, 3))


def write_rows(file: BinaryIO, *columns: NDArray[Any]) -> None:
    """Each column has a row of numbers for each row of the file."""
    np.hstack([np.ascontiguousarray(column).view(np.uint8) for column in columns]).tofile(file)


def write_lines(file: BinaryIO, line: str, rows: NDArray[Any]) -> None:
    for some in np.array_split(rows, 100):
        file.write((line * len(some) % tuple(some.ravel().tolist())).encode())


def write_ply(file: BinaryIO, mesh: Terrain) -> None:
    """With normals and colours."""
    properties = [f"float {name}" for name in ("x", "y", "z", "nx", "ny", "nz")]
    properties += [f"uchar {name}" for name in ("red", "green", "blue")]
    file.write("\n".join(["ply", "format binary_little_endian 1.0", f"element vertex {len(mesh.positions)}",
                          *(f"property {each}" for each in properties), f"element face {len(mesh.triangles)}",
                          "property list uchar int vertex_indices", "end_header\n"]).encode())
    write_rows(file, mesh.positions, mesh.normals, (mesh.normals * 255).astype(np.uint8))
    write_rows(file, np.full((len(mesh.triangles), 1), 3, np.uint8), mesh.triangles)


def write_facets(file: BinaryIO, corners: NDArray[np.float32]) -> None:
    count = len(corners)
    file.write(bytes(80) + count.to_bytes(4, "little"))
    write_rows(file, np.zeros((count, 12), np.uint8), corners.reshape(count, 9),
               np.zeros((count, 2), np.uint8))


def write_stl(file: BinaryIO, mesh: Terrain) -> None:
    write_facets(file, mesh.positions[mesh.triangles])


def write_loose_stl(file: BinaryIO, mesh: Terrain) -> None:
    """No two triangles share a vertex."""
    write_facets(file, np.random.default_rng(1).random((len(mesh.triangles), 3, 3), np.float32))


def write_obj(file: BinaryIO, mesh: Terrain) -> None:
    """With normals, UVs and a texture, in Blender's precision."""
    folder = Path(file.name).parent
    (folder / "a.ppm").write_bytes(b"P6 1 1 255\nabc")
    (folder / "a.mtl").write_text("newmtl ground\nmap_Kd a.ppm\n")
    file.write(b"mtllib a.mtl\nusemtl ground\n")
    write_lines(file, "v %.6f %.6f %.6f\n", mesh.positions)
    write_lines(file, "vn %.4f %.4f %.4f\n", mesh.normals)
    write_lines(file, "vt %.6f %.6f\n", mesh.uvs)
    write_lines(file, "f %d/%d/%d %d/%d/%d %d/%d/%d\n", np.repeat(mesh.triangles + 1, 3, axis=1))


def write_fbx_with(file: BinaryIO, mesh: Terrain, normals: NDArray[np.float32]) -> None:
    """Compressed, with UVs, a texture and a normal at each corner, as Maya and 3ds Max write it."""
    (Path(file.name).parent / "a.ppm").write_bytes(b"P6 1 1 255\nabc")
    scene = Fbx()
    material = scene.material()
    scene.texture(material, "DiffuseColor", "a.ppm")
    scene.node(material, scene.mesh(mesh.positions, mesh.triangles, [
        layer("Normal", "ByPolygonVertex", Normals=doubles(normals)),
        layer("UV", "ByPolygonVertex", UV=doubles(mesh.uvs), UVIndex=integers(mesh.triangles))]))
    file.write(scene.binary())


def write_fbx(file: BinaryIO, mesh: Terrain) -> None:
    write_fbx_with(file, mesh, mesh.normals[mesh.triangles])


def write_faceted_fbx(file: BinaryIO, mesh: Terrain) -> None:
    a, b, c = mesh.positions[mesh.triangles.T]
    normals = np.cross(b - a, c - a)
    write_fbx_with(file, mesh, (normals / np.linalg.norm(normals, axis=1, keepdims=True)).repeat(3, axis=0))


class Kind(NamedTuple):
    title: str
    suffix: str
    write: Callable[[BinaryIO, Terrain], None]
    max_seconds: float


KINDS = {
    "ply": Kind("Binary PLY", ".ply", write_ply, 15),
    "stl": Kind("Binary STL", ".stl", write_stl, 15),
    "loose-stl": Kind("Binary STL of loose triangles", ".stl", write_loose_stl, 15),
    "fbx": Kind("Binary FBX", ".fbx", write_fbx, 15),
    "faceted-fbx": Kind("Binary FBX, shaded flat", ".fbx", write_faceted_fbx, 15),
    "obj": Kind("OBJ", ".obj", write_obj, 25),
}


class Cost(NamedTuple):
    seconds: float
    bytes: int


def run_import(path: Path, triangles: int, by_processor: bool) -> Cost:
    """GNU time is small, so the peak that it reports is Sheaf's own."""
    cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
    command = words("taskset", "-c", cores, "time", "-f", "%e %U %S %M", SHEAF, "info", path, "--json")
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode or json.loads(result.stdout)["triangles"] != triangles:
        sys.exit(result.stderr + result.stdout)
    elapsed, user, system, kibibytes = map(float, result.stderr.split()[-4:])
    return Cost(user + system if by_processor else elapsed, int(kibibytes) * 1024)


def measure(kind: Kind, triangles: int, options: argparse.Namespace) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        path, mesh = Path(folder) / f"terrain{kind.suffix}", terrain(triangles)
        with path.open("wb") as file:
            kind.write(file, mesh)
        return min(run_import(path, len(mesh.triangles), options.processor_time) for _ in range(options.runs))


def rows(options: argparse.Namespace) -> Rows:
    count = round(TRIANGLES * options.scale)
    for kind in (KINDS[name] for name in options.kinds or KINDS):
        small, large = (measure(kind, triangles, options) for triangles in (count // 10, count))
        each, growths = large.bytes / count, (large.seconds / small.seconds, large.bytes / small.bytes)
        yield Row(f"{kind.title}, {count:,} triangles", f"{large.seconds:.1f} s",
                  f"under {kind.max_seconds} s", large.seconds < kind.max_seconds)
        yield Row("Memory for each", f"{each:.0f} bytes", f"at most {MAX_BYTES_EACH}", each <= MAX_BYTES_EACH)
        yield Row("Time and memory, over those of a tenth", "{:.1f} and {:.1f}".format(*growths),
                  f"at most {MAX_GROWTH}", max(growths) <= MAX_GROWTH)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kinds", nargs="*", choices=[[], *KINDS], metavar="|".join(KINDS))
    parser.add_argument("--scale", type=float, default=1, help="of the count of triangles")
    parser.add_argument("--runs", type=int, default=5, help="the fastest counts")
    parser.add_argument("--processor-time", action="store_true", help="in place of the time that passes")
    report(rows(parser.parse_args()))


if __name__ == "__main__":
    main()
