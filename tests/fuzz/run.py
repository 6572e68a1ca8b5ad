"""Runs libFuzzer targets in turn. Corpora and findings stay in the build folder, for the next run."""

import argparse
import base64
import json
import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

HERE = Path(__file__).resolve().parent
SAMPLE_MODELS = HERE.parents[2] / "shared" / "scenes" / "khronos"
LONGEST_INPUT = {"frame_list": 256, "key_file": 1024, "message": 4096, "gltf": 40000, "scene": 40000,
                 "image": 8192, "texture": 8192, "meshopt": 8192,
                 "obj": 2048, "mtl": 2048, "ply": 2048, "stl": 1024}
IN_PYTHON = ["collada", "slicers"]


def seed_gltf(corpus):
    """The seed here, and any small sample model, each as one file."""
    for number, path in enumerate([HERE / "seed.gltf", *sorted(SAMPLE_MODELS.rglob("*.gltf"))]):
        document = json.loads(path.read_bytes())
        for item in document.get("buffers", []) + document.get("images", []):
            if not item.get("uri", "data:").startswith("data:"):
                data = (path.parent / unquote(item["uri"])).read_bytes()
                item["uri"] = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
        text = json.dumps(document, separators=(",", ":")).encode()
        if len(text) < LONGEST_INPUT["gltf"]:
            (corpus / f"seed-{number}").write_bytes(text)
        if number == 0:
            text += b" " * (-len(text) % 4)
            words = [b"glTF", *(n.to_bytes(4, "little") for n in (2, len(text) + 32, len(text))), b"JSON"]
            (corpus / "seed-binary").write_bytes(b"".join(words) + text + b"\4\0\0\0BIN\0\0\0\0\0")


def fuzz(build, target, seconds):
    if target in IN_PYTHON:
        print(f"{target}:", end="\n    ", flush=True)
        return subprocess.call([sys.executable, HERE / f"{target}.py", f"--seconds={seconds}"]) == 0
    corpus = build / "corpus" / target
    corpus.mkdir(parents=True, exist_ok=True)
    gltf_corpus = corpus.with_name("gltf")
    if target in ("gltf", "scene"):
        gltf_corpus.mkdir(exist_ok=True)
        seed_gltf(gltf_corpus)
    log = build / f"{target}.log"
    with log.open("w") as output:
        status = subprocess.call(
            [build / "tests/fuzz" / target, corpus, f"-max_total_time={seconds}", "-timeout=30",
             f"-max_len={LONGEST_INPUT[target]}", "-rss_limit_mb=4096",
             f"-artifact_prefix={build}/{target}-"],
            stderr=output,
            env={**os.environ, "FUZZ_CORPUS": str(corpus), "FUZZ_GLTF": str(gltf_corpus / "seed-*")})
    lines = log.read_text(errors="replace").splitlines()
    last_progress = max((i for i, line in enumerate(lines) if " cov: " in line), default=0)
    ending = lines[last_progress:] if status else [lines[last_progress], lines[-1]]
    print(f"{target}:", *ending, sep="\n    ", flush=True)
    return status == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("targets", nargs="*", default=[*LONGEST_INPUT, *IN_PYTHON])
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    arguments = parser.parse_intermixed_args()
    sys.exit(not all([fuzz(arguments.build, target, arguments.seconds) for target in arguments.targets]))


if __name__ == "__main__":
    main()
