"""Which files a stored path stands for in a job's frames."""

import glob
import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import bpy

from ..errors import BadScene
from .nodes import imports_file
from .references import Reference
from .usage import Usage, is_animated, is_enabled, shown_strips

TYPES = bpy.types
FRAME_DIGITS = re.compile(r"\d+(?=\D*$)")

# The job's frames, or None where other frames of the scene may be evaluated for them.
Frames = Sequence[int] | None

# Gives the names of files that are in a folder. They may lie in its subfolders.
Lister = Callable[[str], Iterable[str]]


@dataclass
class Need:
    """Names start from the folder that the path names, or else from the one that holds what it names."""
    kind: str  # of client/import/file_kind.h
    required: Sequence[str] = ()
    others: Lister = lambda folder: ()  # these are taken where they are there
    is_folder: bool = False
    may_be_absent: bool = False  # otherwise there must be at least one file
    writable: bool = False  # Blender may write over them


def matching(*patterns: str) -> Lister:
    return lambda folder: [name for pattern in patterns for name in glob.glob(pattern, root_dir=folder)]


def number_in(name: str) -> int | None:
    digits = FRAME_DIGITS.search(os.path.splitext(name)[0])
    return int(digits[0]) if digits else None


def numbered(name: str, number: int | None) -> str:
    """The name of another file in a sequence, or for None a pattern for all of them."""
    stem, suffix = os.path.splitext(name)
    if number is None:
        return FRAME_DIGITS.sub("[0-9]*", glob.escape(stem)) + glob.escape(suffix)
    return FRAME_DIGITS.sub(lambda digits: str(number).zfill(len(digits[0])), stem) + suffix


def sequence(kind: str, name: str, numbers: set[int] | None) -> Need:
    if numbers is None:
        return Need(kind, others=matching(numbered(name, None)))
    return Need(kind, [numbered(name, number) for number in sorted(numbers)], matching(glob.escape(name)),
                may_be_absent=True)


def near(frames: Frames, first: int, last: int, lister: Lister) -> Lister:
    """Of a cache with files for each frame: the job's, their neighbours for motion blur, and its ends."""
    if frames is None:
        return lister
    numbers = {first, last, *(frame + step for frame in frames for step in (-1, 0, 1))}
    return lambda folder: [name for name in lister(folder) if number_in(name) in numbers]


def image_number(user: Any, frame: int) -> int:
    """Of the file that a sequence shows at a frame. Before its start, that is the one before its first."""
    played, length = frame - user.frame_start + 1, user.frame_duration
    if not length:
        return 0
    return int(user.frame_offset + ((played - 1) % length + 1 if user.use_cyclic else
                                    min(max(played, 0), length)))


def image_numbers(image: Any, usage: Usage, frames: Frames) -> set[int] | None:
    """A compositor's node is its own image user. Geometry nodes compute the frame that they read."""
    readers = [reader for reader in (*usage.nodes, *usage.of_type(TYPES.Texture))
               if getattr(reader, "image", None) == image]
    users = [getattr(reader, "image_user", reader) for reader in readers]
    in_geometry = any(image in usage.uses[data]
                      for data in usage.of_type(TYPES.Object) + usage.of_type(TYPES.GeometryNodeTree))
    if frames is None or in_geometry or not users or any(
            not hasattr(user, "frame_offset") or
            is_animated(user.id_data, "frame_offset", "frame_start", "frame_duration") for user in users):
        return None
    return {image_number(user, frame) for user in users for frame in frames}


def tile_name(name: str, number: int) -> str:
    row, column = divmod(number - 1001, 10)
    return name.replace("<UDIM>", str(number)).replace("<UVTILE>", f"u{column + 1}_v{row + 1}")


def image_need(image: Any, name: str, usage: Usage, frames: Frames) -> Need:
    if image.source == "SEQUENCE":
        return sequence("image", name, image_numbers(image, usage, frames))
    if image.source == "TILED":
        return Need("image", [tile_name(name, tile.number) for tile in image.tiles])
    stem, suffix = os.path.splitext(name)
    eyes = [view.file_suffix for scene in usage.of_type(TYPES.Scene) for view in scene.render.views
            if image.use_multiview]
    return Need("image", [name], matching(*(glob.escape(stem.removesuffix(own) + eye + suffix)
                                            for own in eyes if stem.endswith(own) for eye in eyes)))


def volume_numbers(volume: Any, frames: Frames) -> set[int] | None:
    length, mode = volume.frame_duration, volume.sequence_mode
    if frames is None or mode == "PING_PONG" or is_animated(volume, "frame_offset", "frame_start"):
        return None
    played = {frame - volume.frame_start for frame in frames if length}
    if mode == "REPEAT":
        played = {index % length for index in played}
    elif mode == "EXTEND":
        played = {min(max(index, 0), length - 1) for index in played}
    return {volume.frame_offset + index + 1 for index in played if 0 <= index < length}


def usd_layers(folder: str, name: str) -> list[str]:
    """A USD file, and those that it is composed of."""
    if hasattr(bpy.utils, "expose_bundled_modules"):
        bpy.utils.expose_bundled_modules()
    from pxr import Sdf
    names = [name]
    for known in names:
        layer = os.path.isfile(f"{folder}/{known}") and Sdf.Layer.FindOrOpen(f"{folder}/{known}")
        for path in layer.GetCompositionAssetDependencies() if layer else ():
            other = os.path.normpath(os.path.join(os.path.dirname(known), path)) if path else known
            if os.path.isabs(path) or not os.path.isfile(f"{folder}/{other}"):
                raise BadScene(f"{known} needs {path}, which is missing or is not a relative path")
            if other not in names:
                names.append(other)
    return names


def cache_file_need(cache: Any, name: str) -> Need:
    if cache.is_sequence:
        return sequence("cache", name, None)
    if name.lower().endswith((".usd", ".usda", ".usdc")) and bpy.app.build_options.usd:
        return Need("cache", [name], lambda folder: usd_layers(folder, name))
    return Need("cache", [name])


def script_need(name: str) -> Need:
    """Open Shading Language: the source, what it includes, and the compiled form, which Blender renews."""
    def companions(folder: str) -> list[str]:
        names = [name]
        for known in names:
            if known.endswith((".osl", ".h")) and os.path.isfile(f"{folder}/{known}"):
                with open(f"{folder}/{known}", errors="replace") as source:
                    included = re.findall(r'^\s*#\s*include\s*"([^"/][^"]*)"', source.read(), re.MULTILINE)
                names += {os.path.normpath(os.path.join(os.path.dirname(known), other))
                          for other in included} - set(names)
        return [*names, os.path.splitext(name)[0] + ".oso"]

    return Need("other", [name], companions, writable=True)


def data_need(reference: Reference, name: str, usage: Usage, frames: Frames) -> Need | None:
    data = reference.owner
    if isinstance(data, TYPES.Image):
        return image_need(data, name, usage, frames)
    if isinstance(data, TYPES.MovieClip):
        return sequence("image", name, None) if data.source == "SEQUENCE" else Need("image", [name])
    if isinstance(data, TYPES.Volume):
        return sequence("volume", name, volume_numbers(data, frames)) if data.is_sequence else \
            Need("volume", [name])
    if isinstance(data, TYPES.CacheFile):
        return cache_file_need(data, name)
    if isinstance(data, TYPES.Camera):
        return script_need(name) if data.type == "CUSTOM" and data.custom_mode == "EXTERNAL" else None
    if isinstance(data, TYPES.VectorFont):
        return Need("font", [name])
    return Need("other", [name]) if isinstance(data, TYPES.Sound) else None


def node_need(node: Any, name: str) -> Need | None:
    if imports_file(node):
        return Need("volume" if node.bl_idname.endswith("VDB") else "other", [name])
    if node.mode != "EXTERNAL":
        return None
    return Need("profile", [name]) if node.type == "TEX_IES" else script_need(name)


def point_cache_need(member: Any, cache: Any) -> Need:
    """All its frames, since particles look back and ahead. Without a name it has its object's, in hex."""
    prefix = cache.name or member.name.encode().hex().upper()
    index = f"_{cache.index:02}" if cache.index >= 0 else "*"
    return Need("cache", others=matching(f"{glob.escape(prefix)}_{'[0-9]' * 6}{index}.bphys"), is_folder=True,
                may_be_absent=not (cache.is_baked or cache.use_external))


def fluid_need(domain: Any, frames: Frames) -> Need:
    stages = ("config", "data", "noise", "mesh", "particles", "guiding")
    files = matching(*(f"{stage}/*_[0-9]*.{suffix}" for stage in stages
                       for suffix in ("uni", "vdb", "raw", "bobj.gz", "obj")))
    replays = domain.cache_type == "REPLAY"
    offset = 0 if replays else domain.cache_frame_offset
    read = None if frames is None else [frame - offset for frame in frames]
    return Need("cache", others=near(read, domain.cache_frame_start, domain.cache_frame_end, files),
                is_folder=True, may_be_absent=replays or not domain.has_cache_baked_any, writable=replays)


def modifier_need(reference: Reference, name: str, frames: Frames) -> Need | None:
    holder, modifier = reference.holder, reference.part
    if isinstance(holder, TYPES.PointCache):
        return point_cache_need(reference.owner, holder) if holder.use_external else None
    if modifier.type == "FLUID":
        return fluid_need(holder, frames) if modifier.fluid_type == "DOMAIN" else None
    if modifier.type == "OCEAN":
        files = matching(*(f"{layer}_*.exr" for layer in ("disp", "foam", "normal", "spray")))
        return Need("cache", others=near(frames, modifier.frame_start, modifier.frame_end, files),
                    is_folder=True) if modifier.is_cached else None
    if modifier.type == "NODES":  # A frame's arrays may lie in the files of any earlier one.
        within = "*/" if holder == modifier else ""
        return Need("cache", others=matching(f"{within}meta/*.json", f"{within}blobs/*.blob",
                                             f"{within}bdata/*.bdata"),
                    is_folder=True, may_be_absent=True) if within or holder.use_custom_path else None
    return Need("cache", [name])


def strip_need(strip: Any, name: str, frames: Frames) -> Need:
    if strip.type != "IMAGE":
        return Need("image", [name])
    names = [element.filename for element in strip.elements]
    shown = [strip.strip_elem_from_frame(frame) for frame in frames or ()]
    return Need("image", sorted({element.filename for element in shown if element}), lambda folder: names,
                is_folder=True, may_be_absent=True)


def need_of(reference: Reference, name: str, usage: Usage, frames: Frames) -> Need | None:
    """None where the render does not read the path. `name` is its last part."""
    part = reference.part
    if reference.owner not in usage.data:
        return None
    if part is None:
        return data_need(reference, name, usage, frames) if name else None  # Saving can make "" a folder.
    if isinstance(part, TYPES.Node):
        return node_need(part, name) if part in usage.nodes else None
    if isinstance(part, TYPES.Modifier):
        return modifier_need(reference, name, frames) if is_enabled(part) else None
    return strip_need(part, name, frames) if part in shown_strips(reference.owner) else None
