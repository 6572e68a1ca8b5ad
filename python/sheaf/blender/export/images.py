"""Images. A file that Sheaf can decode goes byte for byte, and Blender converts any other without loss."""

import re
from collections.abc import Hashable, Iterator
from pathlib import Path
from typing import Any

import bpy
import numpy as np

import sheaf

from ..errors import BadScene
from .changes import identity
from .mesh_data import Floats
from .node_settings import ImageUse

SRGB, LINEAR, DATA = "sRGB", "Linear Rec.709", "Non-Color"
EXR_SIGNATURE = b"v/1\x01"
# How the files open that Sheaf decodes: PNG, JPEG and WebP, and OpenEXR and Radiance.
OF_INTEGERS = re.compile(rb"\x89PNG\r\n\x1a\n|\xff\xd8\xff|RIFF....WEBP", re.DOTALL)
OF_FLOATS = re.compile(rb"v/1\x01|#\?(RADIANCE|RGBE)")
# The two windows in an OpenEXR header: a name, a type, a size, and then the corners.
EXR_WINDOWS = [re.compile(name + rb"Window\0box2i\0.{4}(.{16})", re.DOTALL) for name in (b"data", b"display")]


class MissingImage(BadScene):
    pass


def is_generated(tile: Any) -> bool:
    """Blender 4.2 does not tell, and such a tile is then a missing file."""
    return getattr(tile, "is_generated_tile", False)


def image_losses(image: Any) -> Iterator[str]:
    if image.source not in ("FILE", "SEQUENCE", "TILED", "GENERATED"):
        yield f"is a {image.source.lower()}"
    if image.type == "MULTILAYER" or image.use_multiview:
        yield "has several layers or views"
    if image.source == "TILED" and any(is_generated(tile) for tile in image.tiles):
        yield "has a generated tile"


def frame_shown(user: Any, frame: int) -> int:
    """The number of the file that a sequence shows at a frame of the scene."""
    played, length = frame - user.frame_start, user.frame_duration
    if not length:
        return 0
    played = played % length if user.use_cyclic else min(max(played, -1), length - 1)
    return int(user.frame_offset + 1 + played)


def image_path(use: ImageUse, frame: int) -> str:
    image = use.image.original
    path = str(bpy.path.abspath(image.filepath.replace("\\", "/"), library=image.library))
    if image.source != "SEQUENCE":
        return path
    number = max(frame_shown(use.user, frame), 0)
    return re.sub(r"\d+(?=[^\d/]*\.[^./]*$)", lambda digits: str(number).zfill(len(digits[0])), path)


def tile_path(path: str, number: int) -> str:
    row, column = divmod(number - 1001, 10)
    return path.replace("<UDIM>", str(number)).replace("<UVTILE>", f"u{column + 1}_v{row + 1}")


def read_file(image: Any, path: str, tile: int = 1001) -> bytes:
    for packed in image.packed_files:
        if packed.tile_number == tile or image.source != "TILED":
            return bytes(packed.packed_file.data)
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise MissingImage(f"the image {path or image.name} is missing") from error


def pixels_of(image: Any) -> Floats:
    """Rows of RGBA, from the bottom. Floats are linear, and bytes are as the file has them, over 255."""
    pixels = np.empty((image.size[1], image.size[0], image.channels), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    return pixels


def encode(pixels: Floats, as_floats: bool) -> bytes:
    """As an OpenEXR file of floats, or else a PNG of bytes."""
    with bpy.data.temp_data() as scratch:
        image = scratch.images.new("encoded", pixels.shape[1], pixels.shape[0], alpha=True,
                                   float_buffer=as_floats, is_data=True)
        image.pixels.foreach_set(pixels.ravel())
        image.pack()
        return bytes(image.packed_file.data)


def decode(file: bytes, colour_space: str, name: str) -> tuple[Floats, bool]:
    """The pixels, with their alpha left as it is, and whether they are floats."""
    with bpy.data.temp_data() as scratch:
        image = scratch.images.new("decoded", 1, 1)
        image.pack(data=file, data_len=len(file))
        image.source, image.alpha_mode = "FILE", "CHANNEL_PACKED"
        image.colorspace_settings.name = colour_space
        if not image.size[0]:
            raise BadScene(f"{name} is not an image that Blender can read")
        return pixels_of(image), image.is_float


def is_cropped(file: bytes) -> bool:
    """Of such an OpenEXR file Blender takes the data window, where Sheaf would take the display window."""
    windows = (pattern.search(file) for pattern in EXR_WINDOWS if file.startswith(EXR_SIGNATURE))
    return len({window[1] for window in windows if window}) > 1


def convert(file: bytes, space: str, name: str) -> tuple[bytes, str]:
    """To a file that Sheaf decodes, in a colour space that it knows. Its sRGB ends at 1."""
    is_known = space in (SRGB, LINEAR, DATA)
    is_plain_float = OF_FLOATS.match(file) and space != SRGB and not is_cropped(file)
    if is_known and (OF_INTEGERS.match(file) or is_plain_float):
        return file, space
    pixels, is_float = decode(file, space, name)
    if is_known and not is_float:
        return encode(pixels, as_floats=False), space
    if not is_float:  # Blender brings only floats to linear colours.
        pixels, _ = decode(encode(pixels, as_floats=True), space, name)
    return encode(pixels, as_floats=True), DATA if space == DATA else LINEAR


def read_tiles(image: Any, path: str) -> dict[int, bytes]:
    """Its files by their UDIM numbers, or its one file under 0."""
    if image.source == "TILED":
        return {tile.number: read_file(image, tile_path(path, tile.number), tile.number)
                for tile in image.tiles if not is_generated(tile)}
    if image.source in ("FILE", "SEQUENCE"):
        return {0: read_file(image, path)}
    return {0: encode(pixels_of(image), image.is_float)} if image.size[0] else {}


def export_image(image: Any, path: str) -> sheaf.Image:
    if not (files := read_tiles(image, path)):
        raise MissingImage(f"the image {image.name} has no pixels")
    space = image.colorspace_settings.name
    if image.colorspace_settings.is_data:
        space = DATA
    elif space == "scene_linear" or (image.source == "GENERATED" and image.is_float):
        space = LINEAR
    converted = {number: convert(file, space, path or image.name) for number, file in files.items()}
    tiles = tuple(sheaf.Tile(number=number, file=file) for number, (file, _) in converted.items() if number)
    file, space = next(iter(converted.values()))
    # Cycles 5.2 goes by the image's own setting for this. Cycles 4.5 goes by the file's format.
    premultiplied = (image.alpha_mode == "PREMUL" if bpy.app.version >= (5, 2)
                     else next(iter(files.values())).startswith(EXR_SIGNATURE))
    return sheaf.Image(name=image.name, file=b"" if tiles else file, tiles=tiles, colour_space=space,
                       premultiplied=premultiplied and image.alpha_mode in ("STRAIGHT", "PREMUL"),
                       channel_packed=image.alpha_mode == "CHANNEL_PACKED", opaque=image.alpha_mode == "NONE")


class Images:
    """The scene's list. An image keeps its index in every frame, and a sequence changes in its place."""

    def __init__(self, allow_missing: bool) -> None:
        self.nodes: list[sheaf.Image] = []
        self._allow_missing = allow_missing
        self._indices: dict[Hashable, int] = {}
        self._paths: dict[Hashable, str] = {}

    def index_of(self, use: ImageUse, frame: int) -> int | None:
        """None for a missing image that the job is to do without."""
        image, timing = use.image.original, use.user
        key, path = (identity(image), timing if image.source == "SEQUENCE" else None), image_path(use, frame)
        if self._paths.get(key) != path:
            try:
                node = export_image(image, path)
            except MissingImage:
                if self._allow_missing:
                    return None
                raise
            index = self._indices.setdefault(key, len(self.nodes))
            self.nodes[index:index + 1], self._paths[key] = [node], path
        return self._indices[key]
