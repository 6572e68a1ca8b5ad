"""Brings images to what glTF has: one still picture of 8 bits, in sRGB for a colour and else linear.

Blender's exporter copies the stored numbers whatever they stand for, and clips them at 1.
"""

import re
from pathlib import Path
from typing import Any

import bpy
import numpy

from sheaf.blender.errors import BadScene
from sheaf_common import Losses, file_path, pixels_of, upstream
from sheaf_shaders import Surface, is_socket

COLOURS = ("colour", "emission")
LINEAR_SPACES = ("Linear", "Linear Rec.709", "Non-Color", "Raw")

# In 8 bits of sRGB, a value this far below the peak is left with only three levels.
DYNAMIC_RANGE = 1000


def frame_number(user: Any, frame: int) -> int:
    """Of the file that a sequence shows at a frame of the scene."""
    played, length = frame - user.frame_start, max(user.frame_duration, 1)
    return int(user.frame_offset + 1 + (played % length if user.use_cyclic else min(played, length - 1)))


def hold_frame(node: Any) -> None:
    """Gives the node the one file of its sequence that the current frame shows."""
    sequence = node.image
    number = max(frame_number(node.image_user, bpy.context.scene.frame_current), 0)
    still = node.image = sequence.copy()
    still.source = "FILE"
    still.filepath = re.sub(r"\d+(?=[^\d/]*$)", lambda digits: str(number).zfill(len(digits[0])),
                            file_path(sequence.filepath, sequence.library))


def check(socket: Any, owner: str, losses: Losses) -> None:
    """Refuses or drops a file that is no image, so that none of its bytes are passed on."""
    for node in upstream(socket):
        image = getattr(node, "image", None)
        if image and image.source in ("SEQUENCE", "MOVIE"):
            losses.add("an image sequence or a movie stays at one frame", image.name)
            if image.source == "SEQUENCE":
                hold_frame(node)
                image = node.image
        if not image or image.source != "FILE":
            continue
        path = Path(file_path(image.filepath, image.library))
        if not image.packed_file and not path.is_file():
            node.image = None  # --allow-missing has let it go.
            continue
        if image.size[0]:
            continue
        if image.packed_file or path.resolve().is_relative_to(Path(bpy.data.filepath).resolve().parent):
            raise BadScene(f"{owner}: {image.filepath or image.name} is not an image that Blender can read")
        # Outside the scene's folder, the client has the last word on such a file, and names the cure.
        losses.add("left out: files that Blender cannot read as images", image.name)
        node.image = None


def decode_srgb(values: Any) -> Any:
    return numpy.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def encode_srgb(values: Any) -> Any:
    return numpy.where(values <= 0.0031308, values * 12.92, 1.055 * values ** (1 / 2.4) - 0.055)


class Encoder:
    """Makes each image that is needed once, however many materials read it."""

    def __init__(self, losses: Losses) -> None:
        self.losses = losses
        self.made: dict[tuple[Any, str, bool], tuple[Any, float]] = {}

    def is_ready(self, image: Any, key: str) -> bool:
        space = image.colorspace_settings
        if image.is_float:
            return False
        if space.name != "sRGB" and space.name not in LINEAR_SPACES:
            self.losses.add(f"the colour space {space.name} is not applied", image.name)
            return True
        return bool((space.name == "sRGB") == (key in COLOURS))

    def gain(self, image: Any, colours: Any, key: str) -> float:
        """What 1 stands for. Only emission can be above 1, and a few hot texels must not blacken the rest."""
        peak = float(colours.max())
        if key not in COLOURS or peak == 0:
            return 1
        if key != "emission":
            return min(peak, 1)
        levels = colours.max(axis=1)
        median, high = numpy.percentile(levels[levels > 0], (50, 99.9))
        if peak <= median * DYNAMIC_RANGE:
            return peak
        self.losses.add("an image has a wider range than 8 bits hold", image.name)
        return float(max(high, median * DYNAMIC_RANGE))

    def encode(self, image: Any, key: str, straight: bool) -> tuple[Any, float]:
        pixels = pixels_of(image)
        colours, alpha = pixels[:, :3], pixels[:, 3:]
        colours[:] = numpy.nan_to_num(colours, posinf=0).clip(0)
        if not image.is_float and image.colorspace_settings.name == "sRGB":
            colours[:] = decode_srgb(colours)
        if straight:
            numpy.divide(colours, alpha, out=colours, where=alpha > 0)
        gain = self.gain(image, colours, key)
        colours[:] = encode_srgb(colours / gain) if key in COLOURS else colours
        encoded = bpy.data.images.new(image.name, *image.size, alpha=True, is_data=key not in COLOURS)
        encoded.pixels.foreach_set(pixels.clip(0, 1).ravel())
        encoded.pack()
        return encoded, gain

    def reroute(self, socket: Any, key: str) -> tuple[Any, float]:
        """Gives a copy of the nodes between an image and `socket`, as other values may read them too."""
        node, tree = socket.node, socket.id_data
        copy = tree.nodes.new(node.bl_idname)
        for name in ("interpolation", "extension", "uv_map", "space", "mode"):
            if hasattr(node, name):
                setattr(copy, name, getattr(node, name))
        gain = 1.0
        if node.type == "TEX_IMAGE":
            # Blender holds floats times their alpha, and Cycles undoes that where the alpha is used.
            straight = node.image.is_float and node.outputs["Alpha"].is_linked and \
                node.image.alpha_mode in ("STRAIGHT", "PREMUL") and not node.image.colorspace_settings.is_data
            wanted = (node.image, key if key in COLOURS else "data", straight)
            if wanted not in self.made:
                self.made[wanted] = self.encode(*wanted)
            copy.image, gain = self.made[wanted]
        for old, new in zip(node.inputs, copy.inputs):
            if old.type == "VALUE" and node.type != "REROUTE":
                new.default_value = old.default_value
            for source in [link.from_socket for link in old.links]:
                if self.is_needed(source, key) and node.type != "TEX_IMAGE":
                    source, gain = self.reroute(source, key)
                tree.links.new(source, new)
        return copy.outputs[list(node.outputs).index(socket)], gain

    def is_needed(self, socket: Any, key: str) -> bool:
        if socket.node.type == "TEX_IMAGE" and socket.name == "Alpha":
            return False
        images = [node.image for node in upstream(socket) if node.type == "TEX_IMAGE"]
        return not all(self.is_ready(image, key) for image in images)

    def convert(self, surface: Surface) -> None:
        """For a surface whose sockets are all fed by plain images."""
        for key, value in surface.items():
            if is_socket(value) and self.is_needed(value, key):
                surface[key], gain = self.reroute(value, key)
                if key in COLOURS:
                    surface["factors"][key] = tuple(gain * part
                                                    for part in surface["factors"].get(key, (1, 1, 1)))
