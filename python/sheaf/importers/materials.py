"""A scene's materials, from maps as other formats have them: one for each input, in any file and channel."""

import dataclasses
from dataclasses import dataclass
from typing import Any, Sequence

import numpy as np

from ..nodes import Material, Texture
from .conversion import BadInput, Conversion, ImageFile
from .images import ALPHA, Channel, Images

#: For faces that have no material.
PLAIN = Material(base_colour=(0.6, 0.6, 0.6, 1), metallic=0, roughness=0.5, double_sided=True)

COLOUR = None
# Where glTF keeps each map: the input of its texture, and the channel of a single number.
PLACES: dict[str, tuple[str, int | None]] = {
    **{name: (name, COLOUR) for name in (
        "base_colour", "metallic_roughness", "normal", "emission", "specular_colour", "specular_glossiness",
        "diffuse_transmission_colour", "clearcoat_normal", "sheen_colour", "anisotropy")},
    **{name: (name, 0) for name in ("transmission", "clearcoat", "iridescence")},
    **{name: (name, 1) for name in ("clearcoat_roughness", "iridescence_thickness")},
    **{name: (name, ALPHA) for name in ("specular", "diffuse_transmission", "sheen_roughness")},
    "roughness": ("metallic_roughness", 1),
    "metallic": ("metallic_roughness", 2),
    "opacity": ("base_colour", ALPHA),
    "glossiness": ("specular_glossiness", ALPHA),
}


@dataclass(frozen=True)
class Map:
    image: ImageFile
    #: For a single number. By default it is red, or for opacity the alpha of an image that has any.
    channel: int | None = None
    uv_set: int = 0
    wrap_u: str = "repeat"
    wrap_v: str = "repeat"
    nearest: bool = False
    transform: Sequence[float] = (1, 0, 0, 0, 1, 0)
    #: These two are one number or three, and are baked into the texels.
    scale: float | Sequence[float] = 1
    bias: float | Sequence[float] = 0

    def placement(self) -> dict[str, Any]:
        return dict(uv_set=self.uv_set, wrap_u=self.wrap_u, wrap_v=self.wrap_v, nearest=self.nearest,
                    transform=tuple(map(float, np.ravel(self.transform))))

    def source(self, number: int, component: int) -> Channel:
        scale, bias = (float(np.resize(value, 4)[component]) for value in (self.scale, self.bias))
        return Channel(self.image, number, scale, bias)


def flip_v(transform: Sequence[float]) -> tuple[float, ...]:
    """Takes a transform of UVs whose V points up, and gives the one that does the same to Sheaf's."""
    a, b, c, d, e, f = transform
    return a, -b, b + c, -d, e, 1 - e - f


def roughness_of_exponent(exponent: float) -> float:
    """Walter et al., "Microfacet models for refraction through rough surfaces", 2007, section 5.2."""
    return float((2 / (max(exponent, 0) + 2)) ** 0.25)


class Materials:
    def __init__(self, conversion: Conversion) -> None:
        self.nodes: list[Material] = []
        self.images = Images(conversion)
        self._conversion = conversion

    def add(self, material: Material, **maps: Map | None) -> int:
        """Gives its index. The keywords are those of PLACES. A map multiplies the material's factor."""
        if unknown := maps.keys() - PLACES.keys():
            raise TypeError(f"a material has no {unknown.pop()}")
        try:
            return self._add(material, {name: each for name in PLACES if (each := maps.get(name))})
        except BadInput as error:
            raise BadInput(f'material "{material.name}": {error}') from None

    def _add(self, material: Material, maps: dict[str, Map]) -> int:
        if opacity := maps.pop("opacity", None):
            has_alpha = self.images.traits(opacity.image).has_alpha
            channel = opacity.channel if opacity.channel is not None else ALPHA if has_alpha else 0
            if has_alpha or opacity.source(channel, 0) != Channel(opacity.image, ALPHA):
                maps["opacity"] = dataclasses.replace(opacity, channel=channel)
        alpha_mode = material.alpha_mode
        if alpha_mode == "opaque" and ("opacity" in maps or np.asarray(material.base_colour)[ALPHA] < 1):
            alpha_mode = "blend"
        by_input: dict[str, dict[str, Map]] = {}
        for name, each in maps.items():
            by_input.setdefault(PLACES[name][0], {})[name] = each
        textures = [self._texture(material, name, group, alpha_mode) for name, group in by_input.items()]
        self.nodes.append(dataclasses.replace(material, alpha_mode=alpha_mode, textures=textures))
        return len(self.nodes) - 1

    def _texture(self, material: Material, name: Any, maps: dict[str, Map], alpha_mode: str) -> Texture:
        channels: list[Channel | None] = [None] * 4
        (first_name, first), *_ = maps.items()
        for map_name, each in maps.items():
            if (place := PLACES[map_name][1]) is COLOUR:
                channels[:ALPHA] = [each.source(number, number) for number in range(ALPHA)]
            else:
                channels[place] = each.source(each.channel or 0, 0)
            if each.placement() != first.placement():
                self._conversion.warn(f'material "{material.name}": its {map_name} map is placed as its '
                                      f'{first_name.replace("_", " ")} map is')
        # A channel that the renderer reads must be 1 where no map gives it, whatever the file has there.
        one = Channel(first.image, 0, 0, 1)
        if name == "metallic_roughness":
            channels[1:3] = [channel or one for channel in channels[1:3]]
        elif name == "base_colour":
            channels[:ALPHA] = [channel or one for channel in channels[:ALPHA]]
        if name == "specular_glossiness" or name == "base_colour" and alpha_mode != "opaque":
            channels[ALPHA] = channels[ALPHA] or (one if self.images.traits(first.image).has_alpha else None)
        return Texture(input=name, image=self.images.add_channels(channels), **first.placement())
