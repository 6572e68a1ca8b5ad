"""Clamps that cut the light of an emitter near to what it lights."""

import math

import bpy

import cases
import kit


def room(emitter, direct=0, indirect=10):
    def build():
        scene = kit.empty_scene(32, 24)
        kit.assign(scene.cycles, {"samples": 128, "max_bounces": 2, "sample_clamp_direct": direct,
                                  "sample_clamp_indirect": indirect})
        kit.shade(scene.world, lambda nodes: nodes("Background", {"Strength": 0}))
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

cases.finish({"default": room(PANEL), "strong": room(PANEL, indirect=2)},
             {"direct": room(PANEL, direct=10), "lamp": room(lamp, direct=10)})
