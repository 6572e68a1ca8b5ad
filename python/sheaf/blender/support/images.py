"""Images whose alpha Cycles reads by other rules than Sheaf does.

Cycles reads a file on disk by itself, and a packed one through Blender. Each way multiplies a few kinds of
image by their alpha once too often or too seldom.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy

from ..export.images import OF_FLOATS, image_losses, pixels_of, tile_path

PNG_SIGNATURE, JPEG_SIGNATURE = b"\x89PNG", b"\xff\xd8\xff"
WEBP_AND_TIFF_SIGNATURES = b"RIFF", b"II", b"MM"
PNG_BITS, PNG_COLOUR_TYPE, HEAD_SIZE = 24, 25, 26  # places in the file
PNG_GREY_ALPHA, PNG_RGBA = 4, 6


class Channels(NamedTuple):
    """Both are false without an alpha."""

    is_grey: bool
    is_deep: bool  # more than 8 bits to each


def read_head(image: Any) -> bytes:
    """Of its first file. Empty if that is missing, which the export reports."""
    if image.packed_files:
        return bytes(image.packed_files[0].packed_file.data[:HEAD_SIZE])
    path = str(bpy.path.abspath(image.filepath.replace("\\", "/"), library=image.library))
    try:
        with open(tile_path(path, image.tiles[0].number), "rb") as file:
            return file.read(HEAD_SIZE)
    except OSError:
        return b""


def channels_of(image: Any, head: bytes) -> Channels:
    """Blender decodes a whole image to tell its depth, so a PNG's comes from its header."""
    if head.startswith(PNG_SIGNATURE):
        kind = head[PNG_COLOUR_TYPE]
        return Channels(kind == PNG_GREY_ALPHA, kind in (PNG_GREY_ALPHA, PNG_RGBA) and head[PNG_BITS] > 8)
    return Channels(image.depth in (16, 64), image.depth in (64, 128))


def odd_kind(image: Any) -> str | None:
    head = read_head(image)
    if len(head) < HEAD_SIZE or head.startswith(JPEG_SIGNATURE) or OF_FLOATS.match(head):
        return None
    is_grey, is_deep = channels_of(image, head)
    if image.packed_files:
        return ("a packed image of more than 8 bits" if is_deep else
                "a packed, premultiplied image" if image.alpha_mode == "PREMUL" else None)
    if is_grey:
        return "a grey image"
    if bpy.app.version >= (5, 2) or head.startswith(PNG_SIGNATURE):
        return None
    # This Blender does not tell a grey TIFF by its depth.
    return "such a file" if is_deep or head.startswith(WEBP_AND_TIFF_SIGNATURES) else None


def image_causes(image: Any) -> Iterator[str]:
    """In words that follow its name."""
    yield from image_losses(image)
    covers = image.alpha_mode in ("STRAIGHT", "PREMUL") and not image.colorspace_settings.is_data
    if covers and image.source in ("FILE", "SEQUENCE", "TILED") and (kind := odd_kind(image)):
        # Blender shows only one file of several.
        if image.source != "FILE" or (pixels_of(image)[..., 3:] < 1).any():
            yield f"has an alpha, which Cycles reads in another way from {kind}"
