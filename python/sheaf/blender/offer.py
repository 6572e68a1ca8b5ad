"""Says what this Blender can do on this machine.

    offer                 what is known without rendering
    offer eevee           also tries to draw, as EEVEE does
    offer warm DEVICE_ID  only renders a small scene with Cycles, so that the driver's cache holds its kernels

Among whatever Blender prints, one line of standard output begins with "SHEAF_OFFER " and goes on as JSON:

    {"version": "5.2", "full_version": "5.2.3", "eevee": whether it has drawn,
     "denoiser": the path of the Open Image Denoise library that this Blender uses, or null,
     "devices": [{"id": for serve.py, "name", "backend": "CPU" | "OPTIX" | "CUDA" | ...,
                  "pci": "0000:3b:00", which is domain, bus and device, or null}]}

The CPU is first, with the id "CPU". Each GPU is listed once, with the best backend that drives it. A Blender
that cannot draw aborts when it is asked to, so the line is first printed with "eevee" false, and again if
it has drawn: the last line counts, whatever the exit status.
"""

import json
import re
from pathlib import Path
from typing import Any

import bpy

from sheaf.blender.render import devices
from sheaf.blender.render.channel import Json
from sheaf.blender.render.result import run_render
from sheaf.blender.render.window import window_of


def denoiser_library() -> str | None:
    found = re.search(r"/.*/libOpenImageDenoise\.so[.\d]*$", Path("/proc/self/maps").read_text(), re.M)
    return found[0] if found else None


def announce(offer: Json) -> None:
    print("\nSHEAF_OFFER", json.dumps(offer), flush=True)


def small_scene() -> Any:
    """Blender's start-up scene, with its cube, lamp and camera."""
    scene = bpy.context.scene
    window_of(16, 16).apply(scene.render)
    return scene


def draw() -> None:
    """Workbench needs the same driver as EEVEE, whose own shaders can take half a minute to build."""
    scene = small_scene()
    scene.render.engine, scene.display.render_aa = "BLENDER_WORKBENCH", "OFF"
    bpy.data.batch_remove([member for member in scene.objects if member != scene.camera])
    run_render(scene)


def warm(device: str) -> None:
    scene = small_scene()
    scene.cycles.samples, scene.cycles.use_denoising = 1, devices.has_denoiser()
    devices.use_engine(scene, "cycles")
    devices.use_device(device, threads=0)
    run_render(scene)
    # OptiX has other kernels for scenes whose shaders trace rays.
    tree = bpy.data.materials["Material"].node_tree
    occlusion = tree.nodes.new("ShaderNodeAmbientOcclusion")
    tree.links.new(occlusion.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])
    run_render(scene)


def main(arguments: list[str]) -> None:
    if arguments[:1] == ["warm"]:
        warm(arguments[1])
        return
    major, minor, patch = bpy.app.version
    offer = {"version": f"{major}.{minor}", "full_version": f"{major}.{minor}.{patch}", "eevee": False,
             "denoiser": denoiser_library(), "devices": devices.find_devices()}
    announce(offer)
    if arguments == ["eevee"]:
        draw()
        announce({**offer, "eevee": True})
