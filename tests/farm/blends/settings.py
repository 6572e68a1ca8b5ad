"""Sampling that is not Blender's default, a cropped render region and a view layer's overrides, with Cycles'
render. The compositor is on, but only passes the picture through."""

import bpy

import kit
from sheaf.blender.export.film import read_sampling

scene = kit.empty_scene(128, 72)
kit.assign(scene.render, {"use_border": True, "use_crop_to_border": True, "border_min_x": 0.25,
                          "border_max_x": 0.75, "border_min_y": 0.375, "border_max_y": 0.875})
kit.assign(scene.cycles, {"max_bounces": 5, "diffuse_bounces": 1, "glossy_bounces": 2,
                          "transmission_bounces": 3, "sample_clamp_direct": 20, "sample_clamp_indirect": 4,
                          "pixel_filter_type": "GAUSSIAN", "filter_width": 2})
tree, layers, sink = kit.compositor()
tree.links.new(layers.outputs[0], sink.inputs[0])
kit.assign(bpy.context.view_layer, {
    "material_override": kit.simple("clay", "Emission", Color=(0, 1, 0)),
    "world_override": kit.shade(bpy.data.worlds.new("dusk"),
                                lambda nodes: nodes("Background", {"Color": (0.3, 0.2, 0.4)}))})
kit.shape("cube", kit.simple("paint", "Emission", Color=(1, 0, 0)), (-1, 0, 1), (0.5, 0.5, 0.5))
kit.shape("cube", None, (1, 0, 0.3), (0.5, 0.5, 0.5))
kit.shape("cube", None, (0, -8, 0), (0.2, 0.2, 0.2))  # It is nearer than the camera sees.
kit.camera("view", (0, -10, 0), (0, 0, 0), shift_x=0.05, sensor_fit="VERTICAL", sensor_height=20,
           clip_start=3, clip_end=50)
kit.finish(sampling=read_sampling(scene))
