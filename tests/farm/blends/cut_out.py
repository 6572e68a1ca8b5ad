"""A tall picture on a transparent film, through the second of two cameras that markers choose, and focused on
a bone. Cycles renders the frame after the one that is saved."""

import bpy

import kit

scene = kit.empty_scene(36, 64)
scene.render.film_transparent = True
scene.cycles.pixel_filter_type = "BLACKMAN_HARRIS"
kit.shade(scene.world, lambda nodes: nodes("Background", {"Color": (1, 1, 1)}))
kit.shape("cube", kit.simple("near", "BsdfDiffuse", Color=(0.8, 0.3, 0.1)), (0, -4, 1), (0.7, 0.1, 0.7))
kit.shape("cube", kit.simple("far", "BsdfDiffuse", Color=(0.1, 0.3, 0.8)), (0.5, 6, -3), (2, 0.1, 2))
bpy.ops.object.armature_add(location=(0, 6, 0))
rig = bpy.context.object
rig.pose.bones[0].location = (0, 0, 10)  # Its own Z is the world's -Y.
view = kit.camera("view", (0, -10, 0), (0, 0, 0), sensor_fit="HORIZONTAL", lens=70)
kit.assign(view.data.dof, {"use_dof": True, "focus_object": rig, "focus_subtarget": "Bone",
                           "aperture_fstop": 0.05})
for frame, camera in (2, view), (1, kit.camera("away", (0, -10, 0), (0, -20, 0))):
    scene.timeline_markers.new(camera.name, frame=frame).camera = camera
kit.finish(2)
