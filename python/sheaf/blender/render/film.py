"""Sheaf's film, made of Blender's passes: the channels of common/job/film_channels.h, in blocks."""

from typing import Any

import bpy
import numpy

from sheaf.blender.render.exr import Floats, Layers
from sheaf.blender.render.properties import override
from sheaf.blender.render.window import Rect

BLOCK_SIDE = 8
NOTHING_HIT = 1e9  # Cycles gives a depth of 1e10 there, and Sheaf 0.

AOV_COMPONENTS = {"albedo": 3, "normal": 3, "depth": 1}

# The passes that make each AOV, by the view layer's switch.
AOV_PASSES = {
    "albedo": {"use_pass_diffuse_color": "DiffCol", "use_pass_glossy_color": "GlossCol",
               "use_pass_transmission_color": "TransCol"},
    "normal": {"use_pass_normal": "Normal"},
    "depth": {"use_pass_z": "Depth"},
}
if bpy.app.version >= (5, 0):
    AOV_PASSES["albedo"] = dict(zip(AOV_PASSES["albedo"],
                                    ("Diffuse Color", "Glossy Color", "Transmission Color")))


class Film:
    def __init__(self, layer: Any, aovs: list[str]) -> None:
        """Turns on the passes of the view layer that the AOVs need."""
        self.layer, self.aovs = layer.name, aovs
        passes = {switch: name for aov in aovs for switch, name in AOV_PASSES[aov].items()}
        self.borrowed = tuple(f"{layer.name}.{name}." for switch, name in passes.items()
                              if not getattr(layer, switch))
        override(layer, **dict.fromkeys(passes, True))

    def own_channels(self, layers: Layers) -> dict[str, Floats]:
        """Without the passes that only the film asked for."""
        return {name: values for name, values in layers.channels.items()
                if not name.startswith(self.borrowed)}

    def read_aov(self, layers: Layers, aov: str) -> Floats:
        def read(name: str, components: str) -> Floats:
            prefix = f"{self.layer}.{name}."
            # Where there are several views, a view's name comes before the component.
            first = min((channel for channel in layers.channels if channel.startswith(prefix)), default="")
            if not first:  # EEVEE has no transmission, and the sequencer no passes.
                return numpy.zeros((layers.rect.height, layers.rect.width, len(components)), numpy.float32)
            return layers.stack(first[:-1], components)

        if aov == "albedo":
            return numpy.minimum(sum(read(name, "RGB") for name in AOV_PASSES[aov].values()), 1)
        if aov == "normal":
            return read("Normal", "XZY") * numpy.array([1, 1, -1], numpy.float32)  # Sheaf's up is +Y.
        depth = read("Depth", "Z")
        return numpy.where(depth < NOTHING_HIT, depth, 0)

    def blocks(self, picture: Layers, layers: Layers, place: Rect) -> bytes:
        """`place` is where the picture lies in the job's frame."""
        planes = [picture.stack("", "RGBA"), *(self.read_aov(layers, aov) for aov in self.aovs)]
        pixels = numpy.concatenate(planes, axis=2, dtype=numpy.float32)  # The worker makes them finite.
        pixels = numpy.pad(pixels, ((place.y % BLOCK_SIDE, -place.bottom % BLOCK_SIDE),
                                    (place.x % BLOCK_SIDE, -place.right % BLOCK_SIDE), (0, 0)))
        height, width, _ = pixels.shape
        shape = height // BLOCK_SIDE, BLOCK_SIDE, width // BLOCK_SIDE, -1
        return pixels.reshape(shape).swapaxes(1, 2).tobytes()
