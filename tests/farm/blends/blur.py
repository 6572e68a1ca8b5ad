"""Small scenes in which something moves while the shutter is open. Each is exported beside the file under its
name, with Cycles' renders with and without blur. Arguments name the only ones to make."""

import json
import math
from pathlib import Path

import bpy

import kit
import sheaf
from sheaf.blender.export import export_frames
from sheaf.blender.export.film import read_sampling

FILE = Path(kit.OUTPUT)
FRAME = 2
SKY = 0.2
CASES = {}
# These are also exported as the second frame of an animation.
ALSO_SECOND = ("centred", "after_a_cut", "shape_key", "particles", "collection", "instanced_by_nodes")


def cases(build, **variants):
    CASES.update({name: (build, settings) for name, settings in variants.items()})


def begin(**render):
    """A scene that is seen from above."""
    scene = kit.empty_scene(16, 12)
    bpy.context.preferences.edit.keyframe_new_interpolation_type = "LINEAR"
    scene.cycles.samples, scene.frame_current = 128, FRAME
    kit.assign(scene.render, {"use_motion_blur": True, "motion_blur_shutter": 1, **render})
    kit.shade(scene.world, lambda nodes: nodes("Background", {"Color": (SKY, SKY, SKY)}))
    kit.overhead_camera(0, 0, 4)
    return scene


def animate(owner, name, *values):
    """At the frames before and after, and if there are three values at the frame itself."""
    for step, value in enumerate(values):
        setattr(owner, name, value)
        owner.keyframe_insert(name, frame=FRAME - 1 + 2 * step / (len(values) - 1))
    return owner


def painted(output="Object"):
    """Its colour tells the place on it, or its normal."""
    return kit.material("paint", lambda nodes: nodes("Emission", {"Color": nodes("VectorMath", {
        0: nodes("TexCoord").outputs[output], 1: (0.25, 0.25, 0.25), 2: (0.5, 0.5, 0.5)},
        operation="MULTIPLY_ADD")}))


def swerve(member):
    return animate(member, "location", (-2, -1, 0), (0, 0.8, 0), (2.5, -1, 0))


def flight(curve=(), layer={}, cycles={}, **render):
    """A card on a bent path."""
    scene = begin(**render)
    card = swerve(kit.shape("plane", painted(), (0, 0, 0), (0.6, 0.5, 1)))
    kit.assign(card.cycles, cycles)
    kit.assign(bpy.context.view_layer, layer)
    mapping = scene.render.motion_blur_shutter_curve
    for point, height in zip(mapping.curves[0].points, curve):
        point.location.y = height
    mapping.update()


cases(flight, centred={}, short=dict(motion_blur_shutter=0.5), shutter_curve=dict(curve=(0, 0.1, 1)),
      from_the_frame=dict(motion_blur_position="START"), up_to_the_frame=dict(motion_blur_position="END"),
      sharp_object=dict(cycles={"use_motion_blur": False}),
      sharp_layer=dict(layer={"use_motion_blur": False}))


def orbit(steps=1, mirror=1, growth=(1, 1, 1)):
    """A card far from its own origin, on a parent that turns, and stretches it out of square."""
    begin()
    card = kit.shape("plane", painted(), (0.4, 0, 0), (0.5 * mirror, 0.3, 1), rotation=(0, 0, 0.7))
    for vertex in card.data.vertices:
        vertex.co.x += 1.5
    card.parent = kit.place(None, "hub", (0, 0, 0), (0, 0, -1))
    card.cycles.motion_steps = steps
    animate(card.parent, "rotation_euler", (0, 0, -4), (0, 0, 4))
    animate(card.parent, "scale", (1, 1, 1), growth)


cases(orbit, turning={}, many_steps=dict(steps=3), mirrored=dict(mirror=-1),
      sheared=dict(growth=(0.3, 2, 1)))


def growing():
    """From nothing, as the shutter opens."""
    begin(motion_blur_shutter=2)
    animate(kit.shape("plane", painted(), (0.2, 0, 0)), "scale", (0, 0, 0), (2, 1.5, 1))


cases(growing, out_of_nothing={})


def shot(zoom=(30, 30), turn=0, steps=1, blurs=True, **lens):
    """From within a chequered box."""
    begin()
    kit.shape("cube", kit.material("chequer", lambda nodes: nodes("Emission", {
        "Color": nodes("TexChecker", {"Scale": 5, "Color1": (1, 0.5, 0), "Color2": (0, 0.2, 1)})})),
        (0, 0, 0), (3, 3, 3))
    camera = kit.camera("view", (0, 0, 0), (0, 3, 0), **lens)
    kit.assign(camera.cycles, {"motion_steps": steps, "use_motion_blur": blurs})
    animate(camera.data, "lens", *zoom)
    if turn:
        animate(camera, "rotation_euler", (1.3, 0, -turn), (math.pi / 2, 0.2, 0), (1.2, 0, turn))
        animate(camera, "location", (-0.5, 0, 0), (0.6, 1, 0))


cases(shot, pan=dict(turn=0.6, steps=2, clip_end=3), zoom=dict(zoom=(10, 25, 80), shift_x=0.2, steps=2),
      zoom_of_a_sharp_camera=dict(zoom=(10, 25, 80), turn=0.6, blurs=False),
      moving_panorama=dict(turn=0.6, type="PANO", panorama_type="FISHEYE_EQUIDISTANT", fisheye_fov=1.5))


def cut():
    """The markers switch to a panning camera at the very frame, and the shutter's length is animated."""
    shot(turn=0.6)
    scene = bpy.context.scene
    scene.render.motion_blur_position = "END"
    animate(scene.render, "motion_blur_shutter", 0.1, 1.5)
    scene.camera.data.animation_data_clear()
    for frame, camera in (FRAME, scene.camera), (0, kit.camera("before", (0, 0, 0), (3, 0, 0))):
        scene.timeline_markers.new("cut", frame=frame).camera = camera
    scene.frame_set(FRAME)


cases(cut, after_a_cut={})


def ball(surface):
    member = kit.shape("uv_sphere", surface, (0, 0, 0), segments=12, ring_count=6, radius=0.8)
    member.data.shade_smooth()
    return member


def morph(travels=False, **cycles):
    """A ball that is sheared and moved by a shape key."""
    begin()
    member = ball(painted("Normal"))
    member.shape_key_add()
    key = member.shape_key_add()
    for point in key.data:
        point.co.x += 2 * point.co.z + point.co.y + 0.5
    key.slider_min = -1
    animate(key, "value", -1, 0.3, 1)
    kit.assign(member.cycles, cycles)
    if travels:
        swerve(member)


cases(morph, shape_key={}, shape_key_in_steps=dict(motion_steps=2, travels=True),
      rigid=dict(use_deform_motion=False, travels=True))


def flow(**cycles):
    begin(fps=12, motion_blur_shutter=0.8)
    member = ball(painted())
    kit.assign(member.cycles, cycles)
    for vertex, value in zip(member.data.vertices, member.data.attributes.new("velocity", "FLOAT_VECTOR",
                                                                              "POINT").data):
        value.vector = (30 + 20 * vertex.co.y, 5, 0)


cases(flow, velocity={}, unused_velocity=dict(use_deform_motion=False))


def swarm():
    """Particles, of which some are born while the shutter is open."""
    begin()
    emitter = kit.shape("plane", None, (0, 0, 0))
    emitter.show_instancer_for_render = False
    card = kit.shape("plane", painted(), (9, 0, 0))
    emitter.modifiers.new("swarm", "PARTICLE_SYSTEM")
    kit.assign(emitter.particle_systems[0].settings, {
        "count": 6, "frame_start": 0, "frame_end": 2.4, "render_type": "OBJECT", "instance_object": card,
        "particle_size": 0.4, "normal_factor": 10, "factor_random": 25, "use_rotation_instance": True})
    bpy.context.scene.frame_end = emitter.particle_systems[0].point_cache.frame_end = FRAME + 2
    bpy.ops.ptcache.bake_all()
    bpy.context.scene.frame_set(FRAME)


def copies():
    """Two instances of a collection in which a card turns, of which one travels."""
    begin()
    card = kit.shape("plane", painted(), (0, 0, 0), (0.9, 0.2, 1))
    animate(card, "rotation_euler", (0, 0, -1), (0, 0, 2))
    group = bpy.data.collections.new("group")
    card.users_collection[0].objects.unlink(card)
    group.objects.link(card)
    makers = [kit.assign(kit.place(None, "maker", (1, -0.7, z), (1, -0.7, -9)),
                         {"instance_type": "COLLECTION", "instance_collection": group}) for z in (0, -1)]
    swerve(makers[0]).cycles.motion_steps = 2


def generated(instanced):
    """Geometry nodes make a cube whose size is animated, and may put it on the corners of a turning card."""
    begin()
    member = kit.shape("plane", None, (0, 0, 0))
    tree = bpy.data.node_groups.new("nodes", "GeometryNodeTree")
    member.modifiers.new("nodes", "NODES").node_group = tree
    for side in "INPUT", "OUTPUT":
        kit.add_socket(tree, side, "Geometry")

    def node(kind, **inputs):
        made = tree.nodes.new(kind)
        for name, value in inputs.items():
            kit.feed(tree, made.inputs[name], value)
        return made

    cube = node("GeometryNodeMeshCube")
    animate(cube.inputs["Size"], "default_value", (0.1, 0.1, 0.5),
            (1.5, 1.5, 0.5) if instanced else (6, 4, 0.5))
    shown = node("GeometryNodeSetMaterial", Geometry=cube, Material=painted())
    if instanced:
        card = node("GeometryNodeTransform", Geometry=node("NodeGroupInput"))
        animate(card.inputs["Rotation"], "default_value", (0, 0, -0.7), (0, 0, 0.9))
        shown = node("GeometryNodeInstanceOnPoints", Points=card, Instance=shown)
    node("NodeGroupOutput", Geometry=shown)


cases(swarm, particles={})
cases(copies, collection={})
cases(generated, made_by_nodes=dict(instanced=False), instanced_by_nodes=dict(instanced=True))


def tuft():
    """Thick strands that keep their shape."""
    begin()
    curves = bpy.data.hair_curves.new("tuft")
    curves.add_curves([3, 3])
    curves.attributes["position"].data.foreach_set(
        "vector", [number for x in (-0.5, 0.5) for y in (-1, 0, 1) for number in (x + y * y / 3, y, 0)])
    curves.attributes.new("radius", "FLOAT", "POINT").data.foreach_set("value", [0.25] * 6)
    curves.materials.append(painted())
    animate(swerve(kit.place(curves, "tuft", (0, 0, 0), (0, 0, -1))), "rotation_euler", (0, 0, -1), (0, 0, 1))


cases(tuft, strands={})


def mist(camera_sinks_by=0):
    """A ball of even, glowing fog, whose top is 4.2 below the camera."""
    begin()
    surface = kit.material("fog", lambda nodes: nodes("BsdfTransparent"))
    tree = surface.node_tree
    fog = kit.Nodes(tree)("VolumePrincipled", {"Color": (0, 0, 0), "Density": 0.5, "Emission Strength": 1})
    kit.feed(tree, tree.get_output_node("CYCLES").inputs["Volume"], fog)
    swerve(ball(surface))
    if camera_sinks_by:
        animate(bpy.context.scene.camera, "location", (0, 0, 5), (0, 0, 5), (0, 0, 5 - 2 * camera_sinks_by))


def findings_of_a_dive(depth):
    """Those that are for the blur."""
    mist(camera_sinks_by=depth)
    return [text for text in kit.survey([FRAME])["findings"] if "shutter" in text or "blur" in text]


cases(mist, fog={})


def lit_floor(source):
    """A floor, and over it something that moves."""
    begin()
    kit.shape("plane", kit.simple("matt", "BsdfDiffuse"), (0, 0, -1), (3, 3, 1))
    if source == "lamp":
        swerve(kit.light("POINT", (0, 0, 0), (0, 0, -1), energy=50))
    elif source == "emitter":
        card = swerve(kit.shape("plane", painted(), (0, 0, 0), (0.3, 0.3, 1)))
        animate(card, "rotation_euler", (0, -1, 0), (0, 2, 0)).visible_camera = False
        card.active_material.node_tree.nodes["Emission"].inputs["Strength"].default_value = 20
    else:
        swerve(ball(kit.simple("red", "BsdfDiffuse", Color=(0.8, 0.1, 0.1))))
        kit.light("SUN", (-3, 2, 4), (0, 0, 0), energy=3)


cases(lit_floor, sharp_lamp=dict(source="lamp"), emitter=dict(source="emitter"), shadow=dict(source="sun"))


def render(name):
    scene = bpy.context.scene
    kit.assign(scene.render.image_settings,
               {"file_format": "OPEN_EXR", "color_mode": "RGBA", "color_depth": "32"})
    scene.render.filepath = str(FILE.with_name(f"{name}.exr"))
    bpy.ops.render.render(write_still=True)


def export_after_the_frame_before(name):
    snapshots = {}
    export_frames(bpy.context.scene, bpy.context.view_layer, [FRAME - 1, FRAME],
                  lambda snapshot, frame: snapshots.update({frame: snapshot}))
    sheaf.save(FILE.with_name(f"{name} second.sheaf"), snapshots[FRAME])


def make(name):
    build, settings = CASES[name]
    build(**settings)
    scene = bpy.context.scene
    kit.OUTPUT = str(FILE.with_name(f"{name}.blend"))
    found = kit.survey([FRAME])
    kit.export([FRAME])
    if name in ALSO_SECOND:
        export_after_the_frame_before(name)
    render(name)
    options = {**read_sampling(scene), "samples": 2 * scene.cycles.samples, "env": f"{SKY},{SKY},{SKY}"}
    scene.render.use_motion_blur, scene.cycles.samples = False, 16
    render(f"{name} sharp")
    words = [word for option, value in options.items() for word in (f"--{option}", value)]
    return {**found, "options": words}


made = {name: make(name) for name in kit.ARGUMENTS or CASES}
FILE.with_suffix(".json").write_text(json.dumps({
    "also_second": ALSO_SECOND, "dives": [findings_of_a_dive(depth) for depth in (0, 3, 5)],
    "options": {name: notes["options"] for name, notes in made.items()},
    **{key: [item for notes in made.values() for item in notes[key]]
       for key in ("findings", "rows")}}))
