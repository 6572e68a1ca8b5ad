"""Devices that are wrong or short of memory, and a scene that is slow on any."""

import shutil

import numpy as np

from support.farm import preload
from support.gltf import Gltf, quad, rotation


class OddDriver:
    """Steers shims/odd_driver.c. `cache` is a worker's, in which no device has passed the known answer."""

    FAST_GAIN, PRECISE_GAIN, POOL_PATHS, FILMS_READ = range(4)

    def __init__(self, sheaf, fast_gain=1, precise_gain=1, pool_paths=np.inf):
        path = sheaf.folder / sheaf.unique("driver")
        self.control = np.memmap(path, np.float64, "w+", shape=4)
        self.control[:] = fast_gain, precise_gain, pool_paths, 0
        self.env = preload("odd_driver", ODD_DRIVER=str(path))
        self.cache = sheaf.folder / sheaf.unique("cache")
        shutil.copytree(sheaf.shared_cache / "programs", self.cache / "programs",
                        ignore=lambda _, names: [name for name in names if not name.endswith(".bin")])


def save_stack(path, copies):
    """A tilted square in the sun, of which so many copies coincide that every ray meets them all."""
    scene, square = Gltf(), quad(8)
    square["indices"] = np.tile(square["indices"], copies)
    scene.add(square, scene.matte(0.5), rotation=rotation((1, 1, 0), 30))
    scene.light("directional", 3, direction=(0.2, -0.1, -1))
    scene.camera(eye=(0, 0, 2))
    return scene.save(path)


def launches(report, stage):
    """From `render --profile --json`."""
    [device] = report["profile"]
    return next(each["launches"] for each in device["stages"] if each["name"] == stage)
