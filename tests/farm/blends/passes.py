"""A scene with every pass that Sheaf's engine renders. The arguments are tests/kernels/render_host, and the
film's rows in their order.

Beside the file go Cycles' layers, as "opaque.exr", and Sheaf's, as "opaque-ours.exr". With a transparent
film, other mist and no perspective, the same is "clear"."""

import json
import subprocess
from pathlib import Path

import bpy

import kit
from sheaf.blender.export.film import read_sampling
from sheaf.blender.render import exr
from sheaf.blender.render.compositor import RawFilm
from sheaf.blender.render.passes import PASSES
from sheaf.blender.render.result import use_exr
from sheaf.blender.render.window import Rect

FOLDER = Path(kit.OUTPUT).parent
ROWS = kit.ARGUMENTS[1].split(",")

scene = kit.empty_scene(48, 32)
kit.assign(scene.cycles, {"samples": 768, "sample_clamp_indirect": 0, "film_exposure": 1.5})
layer = scene.view_layers[0]
layer.pass_alpha_threshold = 0.4
for each in PASSES:
    setattr(layer.cycles if "." in each.switch else layer, each.switch.rpartition(".")[2], True)
kit.assign(scene.world.mist_settings, {"start": 4, "depth": 9})
kit.shade(scene.world, lambda nodes: nodes("Background", {"Color": (0.3, 0.4, 0.6)}))

surfaces = [
    kit.simple("paint", "BsdfPrincipled", Base_Color=(0.7, 0.3, 0.1), Roughness=0.4),
    kit.simple("gold", "BsdfPrincipled", Base_Color=(0.9, 0.7, 0.3), Metallic=1, Roughness=0.3),
    kit.simple("glass", "BsdfGlass", Color=(0.7, 0.9, 0.8), Roughness=0),
    kit.simple("frost", "BsdfPrincipled", Base_Color=(0.6, 0.7, 0.9), Transmission=1, Roughness=0.5),
    kit.simple("gauze", "BsdfPrincipled", Base_Color=(0.2, 0.8, 0.3), Alpha=0.45),
    kit.simple("glow", "BsdfPrincipled", Emission=(1, 0.5, 0.2), Emission_Strength=2),
    kit.simple("leaf", "BsdfTranslucent", Color=(0.4, 0.7, 0.2)),
    kit.simple("haze", "BsdfPrincipled", Base_Color=(0.8, 0.2, 0.7), Alpha=0.3),
    kit.simple("cloth", "BsdfPrincipled", Base_Color=(0.1, 0.1, 0.5), Sheen_Weight=1, Coat_Weight=0.5,
               Diffuse_Roughness=1),
    kit.material("velvet", lambda nodes: nodes("BsdfSheen", {"Roughness": 0.7}, distribution="ASHIKHMIN")),
    kit.simple("toon", "BsdfToon", Color=(0.8, 0, 0.4)),
    kit.simple("lens", "BsdfRefraction", Color=(0.9, 0.8, 0.5), Roughness=0.3),
    kit.simple("skin", "SubsurfaceScattering", Color=(0.8, 0.5, 0.4), Scale=0.2),
]
for index, surface in enumerate(surfaces):
    surface.pass_index = 20 + index
    row, column = divmod(index, 4)
    place = (column * 2 - 3.6, row, row * 1.8) if row < 3 else (3.9, -1.5, 0)
    ball = kit.shape("uv_sphere", surface, place, (0.9,) * 3, segments=12, ring_count=8)
    ball.pass_index = 1 + index
    ball.data.shade_smooth()
    for frame, height in (0, 0), (1, 0), (2, 0.4):
        ball.delta_location = (frame * 0.1 * (index % 3 - 1), 0, height)
        ball.keyframe_insert("delta_location", frame=frame)
kit.shape("plane", kit.simple("floor", "BsdfDiffuse", Color=(0.6, 0.5, 0.4)), (0, 0, -1), size=10)
pane = kit.shape("plane", surfaces[3], (4.2, 1, 2.6), (0.7, 1.6, 1), rotation=(1.4, 0, 0))
pane.pass_index = 14
kit.light("AREA", (2, -3, 5), (0, 0, 0), energy=300, size=4)
camera = kit.camera("view", (0, -9, 3), (0, 0, 1.3), lens=34)
for frame in 0, 2:
    camera.delta_location.x = 0.1 * frame
    camera.keyframe_insert("delta_location", frame=frame)
scene.frame_set(1)


def render(name):
    kit.export([1])
    options = {"size": "48x32", "samples": 256, "passes": ",".join(ROWS), **read_sampling(scene)}
    words = [str(word) for option, value in options.items() for word in (f"--{option}", value)]
    told = subprocess.check_output([kit.ARGUMENTS[0], Path(kit.OUTPUT).with_suffix(".sheaf"), *words,
                                    *["--transparent"] * scene.render.film_transparent])
    layers = RawFilm(layer, [], ROWS).take(told[12:], Rect(0, 0, 48, 32))
    (FOLDER / f"{name}-ours.exr").write_bytes(exr.encode(layers))
    use_exr(scene.render.image_settings, multilayer=True)
    scene.render.filepath = str(FOLDER / f"{name}.exr")
    bpy.ops.render.render(write_still=True)


kit.save()
Path(kit.OUTPUT).with_suffix(".json").write_text(json.dumps(kit.survey([1])))
render("opaque")
scene.render.film_transparent = True
scene.world.mist_settings.falloff = "INVERSE_QUADRATIC"
kit.assign(camera.data, {"type": "ORTHO", "ortho_scale": 10})
for frame in 0, 2:
    camera.delta_rotation_euler.z = 0.01 * frame
    camera.keyframe_insert("delta_rotation_euler", frame=frame)
render("clear")
