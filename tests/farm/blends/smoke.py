"""A small fire with coloured smoke, baked beside the file. The bpy wheels cannot simulate fluids."""

import contextlib
from pathlib import Path

import bpy

import kit

kit.empty_scene(8, 8)
fuel = kit.shape("ico_sphere", None, (0.4, -0.2, -0.3), radius=0.6)
box = kit.assign(kit.shape("cube", None, (0, 0, 0), scale=(1.5, 1.2, 1)), {"name": "domain"})
flow = kit.assign(fuel.modifiers.new("fuel", "FLUID"), {"fluid_type": "FLOW"}).flow_settings
kit.assign(flow, {"flow_type": "BOTH", "flow_behavior": "INFLOW", "smoke_color": (0.8, 0.4, 0.2)})
domain = kit.assign(box.modifiers.new("gas", "FLUID"), {"fluid_type": "DOMAIN"}).domain_settings
kit.assign(domain, {"resolution_max": 16, "cache_type": "ALL", "cache_frame_end": 3,
                    "cache_directory": str(Path(kit.OUTPUT).with_name("smoke"))})
with contextlib.suppress(SystemError):  # Blender 3.4 leaves an error behind when it first meets a gas.
    bpy.context.view_layer.update()
bpy.ops.fluid.bake_all()
kit.save()
