"""Every path that the open file and its libraries hold, other than those of the libraries themselves."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bpy

from .nodes import node_trees, string_sources


@dataclass
class Reference:
    owner: Any  # the data-block
    holder: Any  # that, or the part of it that has the path: a node, a modifier or a strip, say
    attribute: str  # a property's name, or a custom property's within brackets
    library: Any  # from whose file a relative path starts; None for the open file
    part: Any = None  # the node, modifier or strip that reads the file

    def __post_init__(self) -> None:
        self.stored: str = self.holder.path_resolve(self.attribute)

    def store(self, path: str) -> None:
        if self.attribute.startswith("["):
            self.holder[self.attribute[2:-2]] = path
        else:
            setattr(self.holder, self.attribute, path)


def held(owner: Any, holder: Any, attribute: str, part: Any = None) -> Iterator[Reference]:
    """Nothing where the path is empty, or where this version of Blender has no such property."""
    if getattr(holder, attribute, ""):
        yield Reference(owner, holder, attribute, owner.library, part)


def strips_of(scene: Any) -> list[Any]:
    editor = scene.sequence_editor
    if not editor:
        return []
    return list(editor.strips_all if bpy.app.version >= (4, 4) else editor.sequences_all)


def point_caches(modifier: Any) -> list[Any]:
    if modifier.type in ("CLOTH", "SOFT_BODY"):
        return [modifier.point_cache]
    if modifier.type == "PARTICLE_SYSTEM":
        return [modifier.particle_system.point_cache]
    if modifier.type == "DYNAMIC_PAINT" and modifier.canvas_settings:
        return [surface.point_cache for surface in modifier.canvas_settings.canvas_surfaces
                if surface.surface_format == "VERTEX" and surface.is_active]
    return []


def data_references() -> Iterator[Reference]:
    data = bpy.data
    for image in data.images:
        if image.source not in ("GENERATED", "VIEWER") and not image.packed_file:
            yield from held(image, image, "filepath_raw")  # Setting `filepath` would seek its tiles anew.
    for block in *data.fonts, *data.volumes, *data.sounds, *data.movieclips, *data.cache_files, *data.texts:
        if not getattr(block, "packed_file", None) and block.filepath != "<builtin>":
            yield from held(block, block, "filepath")
    for cache in data.cache_files:
        for layer in cache.layers:
            yield from held(cache, layer, "filepath")
    for camera in data.cameras:
        yield from held(camera, camera, "custom_filepath")
    for brush in data.brushes:
        yield from held(brush, brush, "icon_filepath")


def modifier_references(member: Any, modifier: Any) -> Iterator[Reference]:
    if modifier.type in ("MESH_CACHE", "OCEAN", "MULTIRES"):
        yield from held(member, modifier, "filepath", modifier)
    elif modifier.type == "FLUID" and modifier.domain_settings:
        yield from held(member, modifier.domain_settings, "cache_directory", modifier)
    elif modifier.type == "NODES":
        yield from held(member, modifier, "bake_directory", modifier)
        yield from held(member, modifier, "simulation_bake_directory", modifier)  # Blender 3.6 and 4.0
        for bake in getattr(modifier, "bakes", ()):
            yield from held(member, bake, "directory", modifier)
    for cache in point_caches(modifier):
        yield from held(member, cache, "filepath", modifier)


def node_references() -> Iterator[Reference]:
    seen = set()
    for owner, tree in node_trees():
        for node in tree.nodes:
            if node.type in ("TEX_IES", "SCRIPT"):
                yield from held(owner, node, "filepath", node)
            for holder, attribute in filter(None, string_sources(tree, node)):
                if holder.path_resolve(attribute) and (holder, attribute) not in seen:
                    seen.add((holder, attribute))
                    yield Reference(owner, holder, attribute, owner.library, node)


def references() -> list[Reference]:
    found = [*data_references(), *node_references()]
    for member in bpy.data.objects:
        for modifier in member.modifiers:
            found += modifier_references(member, modifier)
    for scene in bpy.data.scenes:
        for strip in strips_of(scene):
            found += held(scene, strip, "directory" if strip.type == "IMAGE" else "filepath", strip)
    return found
