"""No output replaces a file that its job was made from, and saving one during a submit spoils nothing."""

import json
import os
import signal

import numpy as np
import OpenImageIO as oiio
import pytest

from support.farm import PATIENCE
from support.gltf import Gltf, png, quad, sphere
from support.workload import QUICK

IMAGES = ("chair.png", "spare.png", "seat.raw.png", "sky.exr", "textures/wood.jpg", "textures/mask.png",
          "textures/ambient.png")
MATERIALS = {
    "chair": "map_Kd chair.png",
    "masked": "map_Kd C:\\art\\WOOD.JPG\nmap_d textures/mask.png\nmap_Ka textures/ambient.png",
}


@pytest.fixture
def folder(farm):
    """Scenes, and images that all differ."""
    home, scene = farm.folder, Gltf()
    scene.add(quad(), scene.unlit(baseColorTexture=scene.texture([[(255, 0, 0)]])))
    document = json.loads(scene.save(home / "chair.gltf").read_text())
    images = [{"uri": name} for name in IMAGES[:3]]
    (home / "chair.gltf").write_text(json.dumps({**document, "images": images}))
    for name, maps in MATERIALS.items():
        obj = f"mtllib {name}.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl m\nf 1 2 3\n"
        (home / f"{name}.obj").write_text(obj)
        (home / f"{name}.mtl").write_text(f"newmtl m\n{maps}\n")
    (home / "views.json").write_text('{"front": {"eye": [0, 0, 3]}}')
    (home / "textures").mkdir()
    for number, name in enumerate(IMAGES):
        oiio.ImageBuf(np.full((2, 4, 3), 1 - number / 10, np.float32)).write(str(home / name))
    return home


@pytest.mark.parametrize("victim, job, output", [
    ("chair.png", "chair.gltf", "-o {scene}.png"),
    ("spare.png", "chair.gltf", "-o spare.png"),
    ("seat.raw.png", "chair.gltf --denoise", "--keep-raw -o seat.png"),
    ("chair.png", "chair.obj", "-o ./chair.png"),
    ("wood.jpg", "masked.obj", "-o textures/wood.jpg"),
    ("mask.png", "masked.obj", "-o textures/mask.png"),
    ("ambient.png", "masked.obj", "-o textures/ambient.png"),
    ("sky.exr", "chair.gltf --env sky.exr", "-o sky.exr"),
    ("views.json", "chair.gltf --views views.json", "--metadata -o views.png"),
])
def test_no_input_is_overwritten(farm, folder, victim, job, output):
    job, output = [*job.split(), *QUICK], output.split()
    farm.start_coordinator()
    commands = [("submit", *job), ("fetch", farm.submit(*job)), ("fetch", "last", "--partial")]
    if "--denoise" not in job:
        commands.append(("render", *job))
    [path] = folder.glob(f"**/{victim}")
    before = path.read_bytes()
    for command in commands:
        assert f"{victim} is one of this job's inputs" in farm.run(*command, *output, status=2).stderr
    assert path.read_bytes() == before


def test_an_earlier_picture_is_replaced_though_a_texture_has_its_name(farm, folder):
    pictures = []
    for colour in ("1,0,0", "0,1,0"):
        farm.run("render", "masked.obj", *QUICK, "--env", colour, "-o", "mask.png")
        pictures.append((folder / "mask.png").read_bytes())
    assert pictures[0] != pictures[1]


def emptied(path):
    path.write_bytes(b"")


def overwritten(path):
    """With the same size and the same date, as a coarse clock would leave it."""
    before = path.stat()
    path.write_bytes(bytes(reversed(path.read_bytes())))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("save", [emptied, overwritten])
@pytest.mark.parametrize("job, victim", [
    ("card.gltf", "card-0.png"), ("card.gltf", "card.bin"), ("card.glb", "card.glb"),
    ("card.glb --env sky.exr", "sky.exr"), ("card.glb chair.obj", "chair.png"),
])
def test_a_file_that_is_saved_before_it_is_sent_is_named(farm, folder, job, victim, save):
    scene = Gltf()
    noise = np.random.default_rng(1).integers(0, 256, (64, 64, 3))
    scene.add(quad(), scene.unlit(baseColorTexture=scene.texture(png(noise))))
    scene.add(sphere(rings=100))  # only large arrays are sent from the file; small ones have been copied
    for name in ("card.gltf", "card.glb"):
        scene.save(folder / name)
    farm.start_coordinator().send_signal(signal.SIGSTOP)
    # The warning about --elevation comes once every scene has been read.
    submit = farm.start("submit", *job.split(), *QUICK, "--eye", "0,0,3", "--elevation", 10)
    submit.wait_for_log("--elevation")
    save(folder / victim)
    farm.coordinator.send_signal(signal.SIGCONT)
    assert submit.wait(PATIENCE) == 2
    assert f"{victim} changed" in submit.log
    assert farm.status()["jobs"] == []
