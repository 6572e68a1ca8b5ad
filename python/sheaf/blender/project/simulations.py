"""Simulations that are not baked.

Blender works such a simulation out as it plays, so a frame depends on which frames that Blender saw before. A
still is the same everywhere. For more frames the simulation is baked here, into the mirror and into a copy of
the .blend that travels in its place.
"""

import glob
import os
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import bpy

from ..errors import BadScene
from .needs import number_in
from .references import point_caches
from .usage import Usage, is_enabled

# Motion blur looks into the next frame, and a cache interpolates towards the one after.
FRAMES_AHEAD = 2


class Simulation(NamedTuple):
    owner: Any  # an object or a scene
    name: str
    store: Any  # its point cache, or its bake of geometry nodes
    modifier: Any = None

    def refusal(self, why: str) -> BadScene:
        return BadScene(f'the simulation "{self.name}" of "{self.owner.name}" is not baked, so frames from '
                        f"different machines would not agree, and {why}: bake it in Blender, and save")


def enabled_modifiers(usage: Usage) -> Iterator[tuple[Any, Any]]:
    return ((member, modifier) for member in usage.of_type(bpy.types.Object) for modifier in member.modifiers
            if is_enabled(modifier))


def has_begun(modifier: Any, cache: Any, frame: int) -> bool:
    if modifier.type != "PARTICLE_SYSTEM":
        return bool(frame > cache.frame_start)
    settings = modifier.particle_system.settings
    if settings.type == "HAIR":
        return bool(modifier.particle_system.use_hair_dynamics and frame > cache.frame_start)
    return settings.physics_type not in ("NO", "KEYED") and frame >= settings.frame_start


def unbaked_point_caches(usage: Usage, last: int) -> list[Simulation]:
    found = [Simulation(member, modifier.name, cache, modifier)
             for member, modifier in enabled_modifiers(usage)
             for cache in point_caches(modifier) if has_begun(modifier, cache, last)]
    for scene in usage.of_type(bpy.types.Scene):
        world = scene.rigidbody_world
        bodies = world.collection.all_objects if world and world.enabled and world.collection else ()
        if any(body.rigid_body and body.rigid_body.type == "ACTIVE" for body in bodies) and \
                last > world.point_cache.frame_start:
            found.append(Simulation(scene, "Rigid Body World", world.point_cache))
    return [each for each in found if not (each.store.is_baked or each.store.use_external)]


def in_folder(path: str, owner: Any, pattern: str) -> list[str]:
    folder = bpy.path.abspath(path.replace("\\", "/"), library=owner.library)
    return glob.glob(f"{glob.escape(folder)}/{pattern}") if path else []


def address(simulation: Simulation) -> dict[str, Any]:
    return {"session_uid": simulation.owner.session_uid, "modifier_name": simulation.modifier.name,
            "bake_id": simulation.store.bake_id}


def zone_is_baked(simulation: Simulation) -> bool:
    """Nothing tells whether a bake is packed, short of unpacking it, which writes only to the mirror."""
    bake, owner = simulation.store, simulation.owner
    if in_folder(bake.directory, owner, "meta/*.json") if bake.use_custom_path else in_folder(
            simulation.modifier.bake_directory, owner, f"{bake.bake_id}/meta/*.json"):
        return True
    return bpy.app.version >= (4, 3) and "FINISHED" in bpy.ops.object.geometry_node_bake_unpack_single(
        method="WRITE_LOCAL", **address(simulation))


def zone_range(bake: Any, scene: Any) -> tuple[int, int]:
    if bake.use_custom_simulation_frame_range:
        return bake.frame_start, bake.frame_end
    if scene.use_custom_simulation_range:
        return scene.simulation_frame_start, scene.simulation_frame_end
    return scene.frame_start, scene.frame_end


def holds(tree: Any, nodes: set[Any]) -> bool:
    return bool(tree) and any(node in nodes or holds(getattr(node, "node_tree", None), nodes)
                              for node in tree.nodes)


def unbaked_zones(usage: Usage, scene: Any, last: int) -> Iterator[Simulation]:
    """Of geometry nodes. Before Blender 4.1 a script cannot bake one zone by itself."""
    outputs = {node for node in usage.nodes if node.type == "SIMULATION_OUTPUT"}
    for member, modifier in enabled_modifiers(usage):
        if modifier.type != "NODES" or not outputs:
            continue
        if bpy.app.version >= (4, 1):
            zones = (Simulation(member, modifier.name, bake, modifier) for bake in modifier.bakes
                     if bake.node in outputs and last > zone_range(bake, scene)[0])
            yield from (zone for zone in zones if not zone_is_baked(zone))
        elif holds(modifier.node_group, outputs) and not in_folder(modifier.simulation_bake_directory, member,
                                                                   "**/*.json"):
            raise Simulation(member, modifier.name, None).refusal("Sheaf bakes it only from Blender 4.1")


def check_fluids(usage: Usage, frames: Sequence[int]) -> None:
    """A domain that is set to replay simulates the frames that its cache lacks. The others never simulate."""
    for member, modifier in enabled_modifiers(usage):
        if modifier.type != "FLUID" or modifier.fluid_type != "DOMAIN":
            continue
        domain = modifier.domain_settings
        cached = in_folder(domain.cache_directory, member, "data/*")
        lacking = set(frames) - {number_in(os.path.basename(path)) for path in cached}
        if domain.cache_type == "REPLAY" and any(
                domain.cache_frame_start <= frame <= domain.cache_frame_end for frame in lacking):
            raise Simulation(member, modifier.name, None).refusal("a fluid can take hours")


def evaluate_as_in_a_render(usage: Usage) -> None:
    """A bake goes by the viewport's settings."""
    for collection in usage.collections:
        collection.hide_viewport = False
    for member in usage.of_type(bpy.types.Object):
        member.hide_viewport = False
        takes_part = any(point_caches(each) or each.type == "COLLISION" for each in member.modifiers)
        for modifier in member.modifiers:
            modifier.show_viewport = modifier.show_render
            if takes_part and modifier.type in ("SUBSURF", "MULTIRES"):
                modifier.levels = modifier.render_levels
        for system in member.particle_systems:
            system.settings.display_percentage = 100


def bake_point_caches(simulations: list[Simulation], scene: Any, end: int) -> None:
    for simulation in simulations:
        if simulation.store.use_disk_cache:  # Blender moves the cache on any assignment.
            simulation.store.use_disk_cache = False
        simulation.store.frame_end = min(simulation.store.frame_end, end)
    start, own_end = scene.frame_start, scene.frame_end
    scene.frame_end = min(own_end, end)  # Particles take their end from the scene.
    bpy.ops.ptcache.bake_all(bake=True)
    scene.frame_end, scene.frame_start = own_end, start
    for simulation in simulations:
        if not simulation.store.is_baked:
            raise simulation.refusal("Blender does not bake it from this scene")


def bake_zone(zone: Simulation, number: int, scene: Any, end: int) -> None:
    bake = zone.store
    first, last = zone_range(bake, scene)
    bake.use_custom_simulation_frame_range, bake.frame_start, bake.frame_end = True, first, min(last, end)
    bake.use_custom_path, bake.directory = True, f"//sheaf-bakes/{number}"
    if bpy.app.version >= (4, 3):
        bake.bake_target = "DISK"
    bpy.ops.object.geometry_node_bake_single(**address(zone))
    if not zone_is_baked(zone):
        raise zone.refusal("Blender does not bake it from this scene")


def bake_simulations(scene: Any, usage: Usage, frames: Sequence[int]) -> list[str]:
    """Gives the names of what it has baked. The scene must be the current one."""
    if len(frames) < 2:
        return []
    check_fluids(usage, frames)
    caches, zones = unbaked_point_caches(usage, max(frames)), list(unbaked_zones(usage, scene, max(frames)))
    for simulation in caches + zones:
        if simulation.owner.library or simulation.owner.override_library:
            raise simulation.refusal("it is linked from another file")
    if caches or zones:
        evaluate_as_in_a_render(usage)
    current, end = scene.frame_current, max(frames) + FRAMES_AHEAD
    if caches:
        bake_point_caches(caches, scene, end)
    for number, zone in enumerate(zones):
        bake_zone(zone, number, scene, end)
    if scene.frame_current != current:
        scene.frame_current = current
    return [f'"{simulation.name}" of "{simulation.owner.name}"' for simulation in caches + zones]
