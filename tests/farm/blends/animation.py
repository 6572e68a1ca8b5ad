"""Exports frames in which one thing after another changes. Beside the file goes, for each frame, every node
in the scene's lists: its name, whether it is marked as varying, and whether it was made anew."""

import json
from pathlib import Path

import bpy

import kit
import sheaf
from sheaf.blender.export import export_frames


def keyed(owner, path, **values):
    for frame, value in values.items():
        setattr(owner, path, value)
        owner.keyframe_insert(path, frame=int(frame.removeprefix("at")))


def named(name, kind, surface=None, **options):
    member = kit.shape(kind, surface, (0, 0, 0), **options)
    member.name = member.data.name = name
    return member


def add(snapshot, frame):
    file.add(snapshot, frame)
    notes[frame] = {kind: [{"name": node.name, "new": node not in seen, "marked": sheaf.fields.varies(node)}
                           for node in getattr(snapshot, kind)] for kind in LISTS}
    notes[frame]["files"] = [image.file.hex() for image in snapshot.images]
    notes[frame]["copies"] = {node.name: len(node.instances[0].matrices)
                              for node in snapshot.objects if node.instances}
    seen.update(node for kind in LISTS for node in getattr(snapshot, kind))


LISTS = "objects", "meshes", "shaders", "images", "lamps"
scene = kit.empty_scene(8, 8)
keyed(named("ball", "ico_sphere"), "location", at1=(0, 0, 0), at4=(3, 0, 0))
keyed(named("flag", "grid").modifiers.new("bend", "SIMPLE_DEFORM"), "angle", at1=0, at4=1)
keyed(named("ghost", "cone"), "hide_render", at1=True, at3=False, at4=True)
terrain = named("terrain", "grid", kit.simple("soil", "BsdfDiffuse"), x_subdivisions=200, y_subdivisions=200)
twin = kit.place(terrain.data, "twin", (0, 0, 1), (0, 0, 0))
named("tree", "cone").parent = kit.assign(named("forest", "grid"), {"instance_type": "VERTS"})
pulse = kit.simple("pulse", "Emission")
keyed(pulse.node_tree.nodes["Emission"].inputs["Strength"], "default_value", at1=1, at4=4)
named("sign", "plane", pulse)
for number in 1, 2:
    film = kit.saved_image(f"film_{number}.png", number / 4)
film.source = "SEQUENCE"
screen = kit.material("film", lambda nodes: nodes("Emission", {0: nodes("TexImage", image=film)}))
screen.node_tree.nodes["Image Texture"].image_user.frame_duration = 2
named("screen", "plane", screen)
keyed(kit.camera("view", (0, -9, 0), (0, 0, 0)), "location", at1=(0, -9, 0), at4=(3, -9, 0))

notes, seen = {}, set()
with sheaf.SceneFile(Path(kit.OUTPUT).with_suffix(".sheaf")) as file:
    export_frames(scene, bpy.context.view_layer, [1, 2, 3, 4], add)
Path(kit.OUTPUT).with_suffix(".json").write_text(json.dumps(notes))
