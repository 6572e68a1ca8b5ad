"""Makes the exporter, which goes by the viewport, see the objects that a render would."""

import functools
from collections.abc import Iterator
from typing import Any

import bpy

from sheaf_common import Losses, is_animated, keyed_curves

UNSUPPORTED_TYPES = {"VOLUME": "volumes", "GPENCIL": "grease pencil", "GREASEPENCIL": "grease pencil",
                     "CURVES": "hair", "POINTCLOUD": "point clouds"}
SHAPES = ("MESH", "CURVE", "SURFACE", "FONT", "META")
RAYS_OF_LIGHTS = ("diffuse", "glossy", "transmission")
RAYS = (*RAYS_OF_LIGHTS, "camera", "shadow")


def rendered_objects(layer: Any) -> Iterator[Any]:
    if layer.exclude or layer.collection.hide_render:
        return
    layer.hide_viewport = False
    if not layer.collection.is_embedded_data:
        layer.collection.hide_viewport = False
    yield from (member for member in layer.collection.objects if not member.hide_render)
    for child in layer.children:
        yield from rendered_objects(child)


def with_instanced_collections(objects: list[Any]) -> list[Any]:
    found = dict.fromkeys(objects)
    pending = list(found)
    while pending:
        owner = pending.pop()
        if owner.instance_type == "COLLECTION" and owner.instance_collection:
            members = [member for member in owner.instance_collection.all_objects
                       if not member.hide_render and member not in found]
            found.update(dict.fromkeys(members))
            pending += members
    return list(found)


def use_render_detail(member: Any) -> None:
    member.hide_viewport = False
    for modifier in member.modifiers:
        modifier.show_viewport = modifier.show_render
        if modifier.type in ("SUBSURF", "MULTIRES"):
            modifier.levels = modifier.render_levels
    if member.type == "META":
        member.data.resolution = member.data.render_resolution
    for system in member.particle_systems:
        system.settings.display_percentage = 100


def note_losses(member: Any, losses: Losses) -> None:
    if member.type in UNSUPPORTED_TYPES:
        losses.add(f"left out: {UNSUPPORTED_TYPES[member.type]}", member.name)
    if any(system.settings.render_type == "PATH" for system in member.particle_systems):
        losses.add("left out: hair", member.name)
    if member.type in SHAPES and (member.is_holdout or member.is_shadow_catcher or member.holdout_get()):
        losses.add("holdouts and shadow catchers are ordinary objects (see --ground)", member.name)
    rays = RAYS_OF_LIGHTS if member.type == "LIGHT" else RAYS if member.type in SHAPES else ()
    if not all(getattr(member, f"visible_{ray}") for ray in rays):
        losses.add("ray visibility is ignored", member.name)
    linking = getattr(member, "light_linking", None)
    if linking and (linking.receiver_collection or linking.blocker_collection):
        losses.add("light linking is ignored", member.name)
    if any(curve.data_path.startswith("modifiers") for curve in keyed_curves(member)):
        losses.add("modifiers keep their settings of the current frame", member.name)
    if member.type in SHAPES and member.indirect_only_get():
        losses.add("collections that are indirect only are seen by the camera", member.name)
    if any(modifier.type in ("CLOTH", "SOFT_BODY", "FLUID", "OCEAN", "WAVE")
           for modifier in member.modifiers):
        losses.add("simulations stand still at the current frame", member.name)


def add_follower(scene: Any, name: str, mesh: Any, matrix: Any, owner: Any) -> Any:
    """By a constraint, as a real child could be instanced in its turn."""
    follower = bpy.data.objects.new(name, mesh)
    if matrix == owner.matrix_world:
        follower.constraints.new("COPY_TRANSFORMS").target = owner
    else:
        follower.matrix_world = matrix
        tie = follower.constraints.new("CHILD_OF")
        tie.target, tie.inverse_matrix = owner, owner.matrix_world.inverted_safe()
        tie.set_inverse_pending = False
    scene.collection.objects.link(follower)
    return follower


def realise_instances(scene: Any, blinking: dict[Any, Any], losses: Losses) -> list[Any]:
    """Objects for the surfaces of curves and text, and for what particles, geometry nodes and faces scatter.
    The exporter is left the meshes of instanced collections."""
    graph = bpy.context.evaluated_depsgraph_get()
    collected = functools.cache(lambda owner: set(with_instanced_collections([owner])) - {owner})
    meshes: dict[int, Any] = {}
    placed = []
    for instance in graph.object_instances:
        if instance.is_instance and instance.object.type in UNSUPPORTED_TYPES:
            losses.add(f"left out: {UNSUPPORTED_TYPES[instance.object.type]}", instance.parent.name)
        if not instance.is_instance or instance.object.type != "MESH":
            continue
        owner, source, data = instance.parent.original, instance.object.original, instance.object.data
        whole = data == source.evaluated_get(graph).data
        if whole and source in collected(owner) and not instance.particle_system:
            continue
        if data.as_pointer() not in meshes:
            meshes[data.as_pointer()] = bpy.data.meshes.new_from_object(instance.object)
        placed.append((meshes[data.as_pointer()], instance.matrix_world.copy(), owner, source))
    followers: list[Any] = []
    for mesh, matrix, owner, source in placed:
        followers.append(add_follower(scene, f"instance {len(followers)}", mesh, matrix, owner))
        if owner in blinking:
            blinking[followers[-1]] = blinking[owner]
        if source.type != "MESH":
            source.hide_render = True
        if bpy.data.actions and owner.modifiers:
            losses.add("scattered instances move only with their owner", owner.name)
    return followers


def apply_modifiers(objects: list[Any], losses: Losses) -> None:
    """All but armatures. The exporter's own way would cost a skinned mesh its shape keys."""
    skins = [modifier for member in objects for modifier in member.modifiers
             if modifier.type == "ARMATURE" and modifier.show_viewport]
    for skin in skins:
        skin.show_viewport = False
    graph = bpy.context.evaluated_depsgraph_get()
    meshes = {member: bpy.data.meshes.new_from_object(member.evaluated_get(graph), depsgraph=graph,
                                                      preserve_all_data_layers=True)
              for member in objects
              if member.type == "MESH" and any(modifier.show_viewport for modifier in member.modifiers)}
    for member, mesh in meshes.items():
        if is_animated(member.data.shape_keys):
            losses.add("shape keys under a modifier stand still at the current frame", member.name)
        member.data = mesh
        for slot in member.material_slots:
            slot.link = "DATA"
    for member in (member for member in objects if member.type == "MESH"):
        for modifier in [modifier for modifier in member.modifiers if modifier not in skins]:
            member.modifiers.remove(modifier)
    for skin in skins:
        skin.show_viewport = True


def show_rigs(scene: Any, objects: list[Any]) -> None:
    """Armatures are often put away in a hidden collection, where the exporter would not find them."""
    rigs = {modifier.object for member in objects for modifier in member.modifiers
            if modifier.type == "ARMATURE" and modifier.object}
    for rig in rigs.difference(objects):
        rig.hide_render = rig.hide_viewport = False
        if rig.name not in scene.collection.objects:
            scene.collection.objects.link(rig)


def take_visibility_keys(scene: Any, losses: Losses) -> dict[Any, Any]:
    """Shows for good the shapes that appear or vanish, and gives the curve that hid each."""
    curves = {}
    for member in scene.objects:
        curve = next((curve for curve in keyed_curves(member) if curve.data_path == "hide_render"), None)
        if not curve:
            continue
        curve.mute = True
        if member.type in ("MESH", "CURVE", "FONT") and not member.find_armature():
            curves[member], member.hide_render = curve, False
        else:
            losses.add("visibility stays as at the current frame", member.name)
    return curves


def prepare(scene: Any, blinking: dict[Any, Any], losses: Losses) -> list[Any]:
    """Gives the objects that are rendered."""
    objects = with_instanced_collections(list(rendered_objects(bpy.context.view_layer.layer_collection)))
    rendered = set(objects)
    for member in scene.objects:
        if member not in rendered:
            member.hide_render = True
    for member in objects:
        use_render_detail(member)
        note_losses(member, losses)
    show_rigs(scene, objects)
    copies = realise_instances(scene, blinking, losses)
    apply_modifiers(objects, losses)
    for member in objects:
        if member.type == "MESH" and member.is_instancer and not member.show_instancer_for_render:
            member.hide_render = True
        if member.type == "MESH" and member.parent and member.parent.instance_type in ("VERTS", "FACES"):
            member.hide_render = True  # it is only the pattern for its parent's instances
    return [member for member in objects if not member.hide_render] + copies
