"""A falling liquid that is baked into a folder beside the file's own, and Cycles' picture of its frame 4.
Also replayed.blend, which has no cache. The bpy wheels cannot simulate fluids."""

from pathlib import Path

import bpy

import kit

FOLDER = Path(kit.OUTPUT).parent

scene = kit.empty_scene(16, 16)
scene.view_settings.view_transform, scene.cycles.samples = "Standard", 8
kit.camera("camera", (0, -5, 0), (0, 0, 0), type="ORTHO", ortho_scale=2)
water = kit.assign(kit.shape("cube", None, (0, 0, 0), size=1), {"hide_render": True})
kit.assign(water.modifiers.new("water", "FLUID"), {"fluid_type": "FLOW"}).flow_settings.flow_type = "LIQUID"
tank = kit.assign(kit.shape("cube", kit.simple("white", "Emission"), (0, 0, 0)), {"name": "tank"})
domain = kit.assign(tank.modifiers.new("liquid", "FLUID"), {"fluid_type": "DOMAIN"}).domain_settings
kit.assign(domain, {"domain_type": "LIQUID", "resolution_max": 8, "cache_frame_end": 8, "use_mesh": True,
                    "cache_directory": str(FOLDER / "replayed")})
bpy.ops.wm.save_as_mainfile(filepath=str(FOLDER / "replayed.blend"))
kit.assign(domain, {"cache_type": "ALL", "cache_data_format": "UNI",
                    "cache_directory": str(FOLDER.parent / "fluid")})
bpy.ops.fluid.bake_all()
scene.frame_set(4)
kit.save()
scene.render.image_settings.file_format = "OPEN_EXR"
scene.render.filepath = str(FOLDER / "cycles.exr")
bpy.ops.render.render(write_still=True)
