"""Sampling that is not Blender's default, a cropped render region and a material override, with Cycles'
render. The compositor is on, but only passes the picture through."""

import bpy

import kit

scene = kit.empty_scene(64, 36)
kit.assign(scene.render, {"use_border": True, "use_crop_to_border": True, "border_min_x": 0.25,
                          "border_max_x": 0.75, "border_min_y": 0.5, "border_max_y": 1})
kit.assign(scene.cycles, {"max_bounces": 5, "diffuse_bounces": 1, "glossy_bounces": 2,
                          "transmission_bounces": 3, "sample_clamp_direct": 20, "sample_clamp_indirect": 4,
                          "pixel_filter_type": "GAUSSIAN", "filter_width": 2})
scene.use_nodes = True
bpy.context.view_layer.material_override = kit.simple("clay", "Emission", Color=(0, 1, 0))
kit.shape("cube", kit.simple("paint", "Emission", Color=(1, 0, 0)), (-1, 0, 1), (0.5, 0.5, 0.5))
kit.shape("cube", None, (1, 0, 0.3), (0.5, 0.5, 0.5))
kit.camera("view", (0, -10, 0), (0, 0, 0), shift_x=0.05)
kit.save()
kit.render(64)
