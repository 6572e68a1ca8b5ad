"""An animation whose export can be held at a frame, with --allow-scripts.

Once the first frame has gone to the client, Blender waits at frame $HELD_FRAME until there is a file $GATE,
and crashes if that says so. $LIFT raises the cube from frame 2 on, which no file shows.
"""

import bpy

import kit

HANDLER = """
import os, pathlib, time
import bpy

def before_frame(scene, *_):
    bpy.data.objects["Cube"].delta_location.z = float(os.environ.get("LIFT", 0)) * (scene.frame_current > 1)
    if os.environ.get("HELD_FRAME") == str(scene.frame_current) and os.path.exists("early-report.json"):
        gate = pathlib.Path(os.environ["GATE"])
        while not gate.exists():
            time.sleep(0.02)
        if gate.read_text() == "crash":
            os.abort()

bpy.app.handlers.frame_change_pre.append(before_frame)
"""

scene = kit.empty_scene(16, 16)
scene.cycles.samples, scene.frame_end = 2, 6
kit.camera("eye", (0, -8, 2), (0, 0, 0))
cube = kit.shape("cube", None, (0, 0, 0))
bend = kit.assign(cube.modifiers.new("twist", "SIMPLE_DEFORM"), {"angle": 0})
# Frames 5 and 6 are one scene, so the last brings no asset.
for frame, x, angle in (1, -2, 0), (5, 2, 1.5):
    cube.location.x, bend.angle = x, angle
    cube.keyframe_insert("location", frame=frame)
    bend.keyframe_insert("angle", frame=frame)
script = bpy.data.texts.new("hold.py")
script.write(HANDLER)
script.use_module = True
kit.save()
