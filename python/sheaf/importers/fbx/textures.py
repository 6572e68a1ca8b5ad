"""From a material's texture to an image, and to how that lies on the surface."""

import math
from typing import Sequence

import numpy as np
import ufbx

from ..conversion import Conversion, ImageFile
from ..materials import Map, flip_v
from .library import is_from, matrix_of

WRAPS = {ufbx.WrapMode.REPEAT: "repeat", ufbx.WrapMode.CLAMP: "clamp"}
MAX_UV_SETS = 4


def spellings(texture: ufbx.Texture) -> list[str]:
    """Writers leave out any of these. The bytes are kept, since the file system may have the same."""
    holders = [texture, texture.video] if texture.video else [texture]
    names = [name for each in holders for name in (each.raw_relative_filename, each.raw_absolute_filename)]
    return [name.partition(b"\0")[0].decode(errors="surrogateescape") for name in names if name.strip(b"\0 ")]


def vector(props: ufbx.Props, name: str, default: float) -> Sequence[float]:
    prop = props.find_prop(name)
    return tuple(prop.value_vec4[:3]) if prop else (default,) * 3


def blender_transform(props: ufbx.Props) -> Sequence[float]:
    """Blender writes, and reads back, a Mapping node of type Texture: it moves first, and has radians."""
    x, y, _ = vector(props, "Translation", 0)
    width, height, _ = vector(props, "Scaling", 1)
    angle = vector(props, "Rotation", 0)[2]
    cosine, sine = math.cos(angle), math.sin(angle)
    linear = np.diag((width, height)) @ ((cosine, -sine), (sine, cosine))
    return list(np.column_stack([linear, -linear @ (x, y)]).ravel())


def uv_transform(file: ufbx.Scene, texture: ufbx.Texture) -> Sequence[float]:
    if is_from(file, "Blender"):
        return blender_transform(texture.props)
    if texture.props.find_bool("UVSwap", False):  # ufbx's matrix for it is singular.
        x, y, _ = vector(texture.props, "Translation", 0)
        width, height, _ = vector(texture.props, "Scaling", 1)
        return 0, height, y, width, 0, x
    return list(matrix_of(texture.texture_to_uv)[:2, (0, 1, 3)].ravel())


class Textures:
    def __init__(self, conversion: Conversion, file: ufbx.Scene) -> None:
        self._conversion, self._file = conversion, file
        self._images: dict[tuple[str, ...], ImageFile | None] = {}

    def map(self, texture: ufbx.Texture, user: str, uv_sets: list[str]) -> Map | None:
        """Adds the name of its UV set to the material's, unless it is there. The default's name is empty."""
        files = [each for each in texture.file_textures if spellings(each) or each.content]
        if not files:
            if texture.type != ufbx.TextureType.FILE:
                self._conversion.warn(f'{user}: texture "{texture.name}" is procedural, and is left out')
            return None
        if len(files) > 1:
            self._conversion.warn(f'{user}: texture "{texture.name}" blends {len(files)} images, and only '
                                  f'"{files[0].name}" is used')
        texture = files[0]
        image = self._image(texture, user)
        if not image:
            return None
        name = "" if texture.uv_set == "default" else texture.uv_set
        if name not in uv_sets and len(uv_sets) < MAX_UV_SETS:
            uv_sets.append(name)
        return Map(image, uv_set=uv_sets.index(name) if name in uv_sets else 0, wrap_u=WRAPS[texture.wrap_u],
                   wrap_v=WRAPS[texture.wrap_v], transform=flip_v(uv_transform(self._file, texture)))

    def take_unused(self) -> None:
        """They are the user's inputs all the same, which no output may replace."""
        for texture in self._file.textures:
            if tuple(names := spellings(texture)) not in self._images and not texture.content:
                if found := next(filter(None, map(self._conversion.locate, names)), None):
                    self._conversion.take(found, "image")

    def _image(self, texture: ufbx.Texture, user: str) -> ImageFile | None:
        names = tuple(spellings(texture))
        if content := texture.content:
            names = names or (f"texture {texture.typed_id}",)
            if not self._images.get(names):
                self._images[names] = self._conversion.embedded_image(names[0], content)
        elif names not in self._images:
            name = next(filter(self._conversion.locate, names), names[0])
            self._images[names] = self._conversion.find_image(name, user)
        return self._images[names]
