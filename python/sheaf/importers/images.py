"""A scene's images. One is written anew, at its own depth, if a worker cannot read its format or if its
channels come from several files."""

from typing import Any, NamedTuple, Sequence

import numpy as np
from numpy.typing import NDArray

from ..nodes import Image
from .conversion import BadInput, Conversion, ImageFile

# In the order of PixelType, in common/image/image.h.
PIXEL_TYPES = [np.dtype(name) for name in ("u1", "u2", "f2", "f4")]
ALPHA = 3


class Channel(NamedTuple):
    """One channel of a file. The scale and the bias act on its values as they are stored."""

    file: ImageFile
    number: int
    scale: float = 1
    bias: float = 0


class Pixels(NamedTuple):
    rgba: NDArray[Any]  # rows from the top
    linear: bool

    def plane(self, number: int) -> NDArray[np.float32]:
        values = self.rgba[..., number].astype(np.float32)
        if self.rgba.dtype.kind == "u":
            values /= np.iinfo(self.rgba.dtype).max
        return values


class Traits(NamedTuple):
    """ImageTraits, of client/import/image_maps.h."""

    has_alpha: bool
    is_clear: bool  # All of its alpha is 0, as in files whose fourth channel is only padding.
    is_normal_map: bool  # and not one of heights


def stretched(plane: NDArray[np.float32], height: int, width: int) -> NDArray[np.float32]:
    """Takes the nearest texel."""
    if plane.shape == (height, width):
        return plane
    rows, columns = (np.arange(new) * old // new for new, old in zip((height, width), plane.shape))
    return plane.take(rows, axis=0).take(columns, axis=1)


class Images:
    def __init__(self, conversion: Conversion) -> None:
        self.nodes: list[Image] = []
        self._conversion = conversion
        self._indices: dict[object, int] = {}
        self._traits: dict[ImageFile, Traits] = {}
        self._normals: dict[ImageFile, ImageFile] = {}

    def add(self, file: ImageFile) -> int:
        """Gives the image's index."""
        if file.path not in self._indices:
            self._append(file.path, file.name, self.for_workers(file))
        return self._indices[file.path]

    def for_workers(self, file: ImageFile) -> bytes:
        """The file's bytes, or its pixels in a format that they read."""
        data = file.path.read_bytes()
        is_readable, = self._conversion.request("check", data)
        return data if is_readable else self._encode(self._decode(file))

    def add_channels(self, channels: Sequence[Channel | None]) -> int:
        """Takes four, of which those that are None are 1."""
        key = tuple(channels)
        first = next(channel.file for channel in channels if channel)
        if all(channel in (None, Channel(first, number)) for number, channel in enumerate(channels)):
            return self.add(first)  # What is in the other channels is not looked at.
        if key not in self._indices:
            self._append(key, first.name, self._encode(self._compose(channels)))
        return self._indices[key]

    def traits(self, file: ImageFile) -> Traits:
        if file not in self._traits:
            self._traits[file] = Traits(*map(bool, self._ask("inspect", file)[0]))
        return self._traits[file]

    def laid_over(self, file: ImageFile, colour: Sequence[float]) -> ImageFile:
        """The image on a ground of one colour, which is given as its texels are."""
        pixels = self._decode(file)
        rgba = np.stack([pixels.plane(number) for number in range(4)], axis=-1)
        rgba += (1 - rgba[..., ALPHA:]) * (np.array((*colour, 1), np.float32) - rgba)
        rgba[..., ALPHA] = 1
        whole = Pixels(rgba if pixels.linear else np.rint(rgba * 255).astype("u1"), pixels.linear)
        return self._conversion.embedded_image(file.name, self._encode(whole))

    def normals_of_heights(self, file: ImageFile) -> ImageFile:
        if file not in self._normals:
            data, = self._ask("normals_of_heights", file)
            self._normals[file] = self._conversion.embedded_image(file.name, data)
        return self._normals[file]

    def _ask(self, request: str, file: ImageFile) -> list[bytes]:
        try:
            return self._conversion.request(request, file.path.read_bytes())
        except BadInput as error:
            raise BadInput(f"{file.name}: {error}") from None

    def _decode(self, file: ImageFile) -> Pixels:
        layout, data = self._ask("decode", file)
        width, height, pixel_type, linear = map(int, np.frombuffer(layout, np.uint32))
        return Pixels(np.frombuffer(data, PIXEL_TYPES[pixel_type]).reshape(height, width, 4), bool(linear))

    def _append(self, key: object, name: str, data: bytes) -> None:
        self._indices[key] = len(self.nodes)
        self.nodes.append(Image(name=name, file=data))

    def _compose(self, channels: Sequence[Channel | None]) -> Pixels:
        """As large and as deep as any of its sources. It is linear only if all its colours are."""
        sources = {file: self._decode(file) for file in {channel.file for channel in channels if channel}}
        colours = [sources[channel.file] for channel in channels[:ALPHA] if channel]
        linear = bool(colours) and all(pixels.linear for pixels in colours)
        is_deep = any(pixels.rgba.itemsize > 1 for pixels in sources.values())
        height, width, _ = max((pixels.rgba for pixels in sources.values()), key=np.size).shape
        rgba = np.empty((height, width, 4), "f4" if linear else "u2" if is_deep else "u1")
        for number, channel in enumerate(channels):
            plane = np.ones((1, 1), np.float32)
            if channel:
                plane = stretched(sources[channel.file].plane(channel.number), height, width)
                plane = np.nan_to_num(plane * np.float32(channel.scale) + np.float32(channel.bias))
            rgba[..., number] = plane if linear else np.rint(plane.clip(0, 1) * np.iinfo(rgba.dtype).max)
        return Pixels(rgba, linear)

    def _encode(self, pixels: Pixels) -> bytes:
        height, width, _ = pixels.rgba.shape
        layout = np.array([width, height, PIXEL_TYPES.index(pixels.rgba.dtype), pixels.linear], np.uint32)
        return self._conversion.request("encode", layout.tobytes(), pixels.rgba.tobytes())[0]
