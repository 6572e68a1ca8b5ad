"""Clamps that cut the light of an emitter near to what it lights."""

import math

import bpy

import cases
import kit


def room(emitter, direct=0, indirect=10, sky=0):
    def build():
        scene = kit.empty_scene(32, 24)
        kit.assign(scene.cycles, {"samples": 512, "max_bounces": 2, "sample_clamp_direct": direct,
                                  "sample_clamp_indirect": indirect})
        kit.shade(scene.world, lambda nodes: nodes("Background", {"Color": (1, 1, 1), "Strength": sky}))
        kit.camera("view", (0, -4, 2), (0, 0, 0.5), lens=40)
        matt = kit.simple("matt", "BsdfDiffuse", Color=(0.8, 0.8, 0.8))
        kit.shape("plane", matt, (0, 0, 0), (4, 4, 1))
        kit.shape("plane", matt, (0, 1, 0), (4, 4, 1), rotation=(math.pi / 2, 0, 0))
        emitter()
        bpy.context.object.visible_camera = False
    return build


def glowing(kind, strength, location, scale, **options):
    return lambda: kit.shape(kind, kit.simple("glow", "Emission", Color=(1, 1, 1), Strength=strength),
                             location, scale, **options)


def lamp():
    bpy.context.view_layer.objects.active = kit.light("AREA", (0, 0, 0.3), (0, 0, 0), size=2, energy=400)


PANEL = glowing("plane", 30, (0, 0, 0.3), (1, 0.8, 1))
TUBE = glowing("cylinder", 150, (0, 0.85, 0.3), (0.03, 0.03, 1.5), rotation=(0, math.pi / 2, 0), vertices=8)
BOX = glowing("cube", 60, (0, 0.4, 0.5), (0.4, 0.4, 0.4))
BULB = glowing("ico_sphere", 300, (0, 0.7, 0.3), (0.15, 0.15, 0.15))

cases.finish({
    f"{name} {label}": room(emitter, **clamps)
    for name, emitter in {"panel": PANEL, "tube": TUBE, "box": BOX, "bulb": BULB, "lamp": lamp}.items()
    for label, clamps in {"default": {}, "strong": {"indirect": 2}, "direct": {"direct": 10}}.items()}, {})
