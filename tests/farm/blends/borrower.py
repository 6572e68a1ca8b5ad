"""A plane whose image, and a text whose font, are the files that the arguments name. Also as an FBX."""

import sys

import bpy

import kit

image_path, font_path = sys.argv[-2:]
scene = kit.empty_scene(8, 8)
image = kit.assign(bpy.data.images.new("paint", 1, 1), {"source": "FILE", "filepath": image_path})
kit.shape("plane", kit.material("worn", lambda nodes: nodes("BsdfPrincipled", {
    "Base Color": nodes("TexImage", image=image)})), (0, 0, 0))
bpy.ops.object.text_add()
bpy.context.object.data.font = bpy.data.fonts.load(font_path)
kit.save()
bpy.ops.export_scene.fbx(filepath=kit.OUTPUT.removesuffix(".blend") + ".fbx", path_mode="ABSOLUTE")
