"""Saves a copy of a .blend that only samples: Cycles, with no compositor, denoiser or adaptive sampling.

It runs in Blender, with the arguments FILE.blend COPY.blend.
"""

import os
import sys

import bpy

source, copy = sys.argv[sys.argv.index("--") + 1:]
bpy.ops.wm.open_mainfile(filepath=source)
scene = bpy.context.scene
scene.render.engine = "CYCLES"
scene.render.use_compositing = scene.render.use_sequencer = False
scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
bpy.ops.wm.save_as_mainfile(filepath=copy)
os._exit(0)  # The bpy module can crash as it frees a scene.
