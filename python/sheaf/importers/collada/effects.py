"""Materials: the constant, Lambert, Phong and Blinn shading of the common profile."""

import dataclasses
import re
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from ...nodes import Material
from ...srgb import srgb_to_linear
from ..conversion import Conversion, ImageFile
from ..images import ALPHA
from ..materials import PLAIN, Map, Materials, flip_v, roughness_of_exponent
from .document import Array, Document, name_of

WRAPS = {"MIRROR": "mirror", "MIRROR_ONCE": "mirror", "CLAMP": "clamp", "BORDER": "clamp"}
MAYA_PLACEMENT = dict(repeatU=1, repeatV=1, offsetU=0, offsetV=0)
LUMINANCE = 0.212671, 0.715160, 0.072169  # as the specification has it


class Surface(NamedTuple):
    material: int
    uv_sets: tuple[str, ...]  # the names by which its textures know those that they number
    takes_colours: bool


def first_text(element: Element, *paths: str) -> str:
    return next(filter(None, (element.findtext(path, "").strip() for path in paths)), "")


class EffectReader:
    def __init__(self, conversion: Conversion, document: Document, materials: Materials, name: str,
                 effect: Element, shading: Element) -> None:
        self._conversion, self._document, self._images = conversion, document, materials.images
        self._user, self._effect, self._shading = f'material "{name}"', effect, shading
        self._parameters = {each.get("sid"): each for each in effect.iter("newparam")}
        self.uv_sets: list[str] = []
        self.maps: dict[str, Map | None] = {}
        self.fields: dict[str, Any] = dict(name=name, metallic=0, roughness=PLAIN.roughness)
        is_unlit = shading.tag == "constant"
        base = self._colour_or_map("base_colour", "emission" if is_unlit else "diffuse", 0.8)
        self.fields.update(base_colour=(*base.clip(0, 1), self._read_opacity()), unlit=is_unlit)
        if not is_unlit:
            self.fields["emission"] = self._colour_or_map("emission", "emission", 0).clip(0, 1e9)
            self._read_highlight()
            self._read_normals()

    def _holder(self, name: str) -> Element | None:
        """What has the input's value: the input itself, or the parameter that it refers to."""
        reference = self._shading.find(f"{name}/param")
        return self._shading.find(name) if reference is None else self._parameters.get(reference.get("ref"))

    def _number(self, name: str, default: float) -> float:
        holder = self._holder(name)
        return default if holder is None else self._document.number(holder, "float", default)

    def _rgba(self, name: str) -> Array | None:
        holder = self._holder(name)
        for value in [] if holder is None else list(holder):
            if value.tag in ("color", "float3", "float4") and (value.text or "").strip():
                return np.append(self._document.vector(value, 4, 3), 1)[:4]
        return None

    def _colour_or_map(self, input_name: str, name: str, default: float) -> Array:
        """A texture replaces the colour. SketchUp's colours are as a screen shows them."""
        self.maps[input_name] = self._map(self._shading.find(f"{name}/texture"))
        rgba = self._rgba(name)
        if self.maps[input_name] or rgba is None:
            return np.full(3, 1.0 if self.maps[input_name] else default)
        return srgb_to_linear(rgba[:3].clip(0, 1)) if "SketchUp" in self._document.tool else rgba[:3]

    def _read_opacity(self) -> float:
        transparent = self._shading.find("transparent")
        mode = "A_ONE" if transparent is None else transparent.get("opaque", "A_ONE")
        factor = min(max(self._number("transparency", 1), 0), 1)
        if re.search(r"SketchUp ([1-6]\.|7\.0)", self._document.tool):  # It had this the wrong way round.
            factor = 1 - factor
        picture, mask = self.maps["base_colour"], self._map(self._shading.find("transparent/texture"))
        if mask and (not picture or mask.image != picture.image):
            self.maps["opacity"] = dataclasses.replace(mask, scale=-1, bias=1) if "ZERO" in mode else mask
            return 1
        if picture and not self._images.traits(picture.image).is_clear:
            self.maps["opacity"] = dataclasses.replace(picture, channel=ALPHA)
        if (rgba := self._rgba("transparent")) is None:
            rgba = np.full(4, float("ZERO" not in mode))
        amount = min(max(factor * float(rgba[:3] @ LUMINANCE if "RGB" in mode else rgba[3]), 0), 1)
        opacity = 1 - amount if "ZERO" in mode else amount
        # Writers disagree on which end is clear, and those who say "wholly" mean that it is opaque.
        return opacity if opacity > 1e-4 else 1

    def _read_highlight(self) -> None:
        """Blender writes any of its materials as Lambert's, with their metalness as reflectivity."""
        if self._document.is_from_new_blender:
            self.fields["metallic"] = min(max(self._number("reflectivity", 0), 0), 1)
        if self._shading.tag == "lambert":
            self.fields["specular"] = float("Blender" in self._document.tool)
            return
        if (highlight := self._rgba("specular")) is not None:
            # A highlight of the usual middle grey stands for that of an ordinary dielectric.
            self.fields["specular"] = min(max(2 * float(highlight[:3].max()), 0), 1)
        if (shininess := self._number("shininess", 0)) > 0:
            # The specification lets Blinn's run from 0 to 1.
            is_share = self._shading.tag == "blinn" and shininess <= 1
            self.fields["roughness"] = roughness_of_exponent(shininess * (128 if is_share else 1))

    def _read_normals(self) -> None:
        """Writers put normal maps and height maps in the same place."""
        found = self.maps["normal"] = self._map(self._effect.find(".//bump/texture"))
        if found and not self._images.traits(found.image).is_normal_map:
            normals = self._images.normals_of_heights(found.image)
            self.maps["normal"] = dataclasses.replace(found, image=normals)

    def _map(self, texture: Element | None) -> Map | None:
        """A texture names a sampler, which names a surface, which names an image. Steps may be skipped."""
        if texture is None:
            return None
        name, wraps = texture.get("texture", ""), ["repeat"] * 2
        for path in "sampler2D/source", "surface/init_from":
            if (parameter := self._parameters.get(name)) is not None:
                wraps = [WRAPS.get(parameter.findtext(f"sampler2D/wrap_{axis}", "").strip(), wrap)
                         for axis, wrap in zip("st", wraps)]
                instance = parameter.find("sampler2D/instance_image")
                name = (first_text(parameter, path) or name) if instance is None else instance.get("url", "")
        if not (file := self._image(texture, name)):
            return None
        if (uv_set := texture.get("texcoord", "")) not in self.uv_sets and len(self.uv_sets) < 4:
            self.uv_sets.append(uv_set)
        across, up, right, above = (self._document.number(texture, f"extra/technique/{key}", default)
                                    for key, default in MAYA_PLACEMENT.items())
        return Map(file, uv_set=self.uv_sets.index(uv_set) if uv_set in self.uv_sets else 0, wrap_u=wraps[0],
                   wrap_v=wraps[1], transform=flip_v((across, 0, right, 0, up, above)))

    def _image(self, texture: Element, name: str) -> ImageFile | None:
        image = self._document.find(name, "image")
        if image is not None and (path := first_text(image, "init_from/ref", "init_from")):
            return self._conversion.find_image(path, self._user)
        if image is not None and (digits := first_text(image, "init_from/hex", "data")):
            try:
                return self._conversion.embedded_image(name, bytes.fromhex(digits))
            except ValueError:
                raise self._document.fault(image, "its data is not hexadecimal") from None
        self._conversion.warn(f'{self._document.place(texture)}: "{name}" names no image, and is left out')
        return None


class Effects:
    def __init__(self, conversion: Conversion, document: Document) -> None:
        self.materials = Materials(conversion)
        self._conversion, self._document = conversion, document
        self._surfaces: dict[object, Surface] = {}

    def surface(self, material: Element | None, has_colours: bool, has_twin: bool) -> Surface:
        """Collada promises no winding, so only a face that has another on its back is single-sided."""
        key = material, has_colours and material is None, has_twin
        if key not in self._surfaces:
            self._surfaces[key] = self._read(material, has_colours, not has_twin)
        return self._surfaces[key]

    def _read(self, material: Element | None, has_colours: bool, double_sided: bool) -> Surface:
        instance = None if material is None else material.find("instance_effect")
        effect = None if instance is None else self._document.find(instance.get("url"), "effect")
        shadings = [] if effect is None else [each for each in effect.iterfind("profile_COMMON/technique/*")
                                              if each.tag in ("constant", "lambert", "phong", "blinn")]
        if material is None or effect is None or not shadings:
            if material is not None:
                self._conversion.warn(f"{self._document.place(material)}: it has no common effect")
            colour = (1, 1, 1, 1) if has_colours and material is None else PLAIN.base_colour
            plain = dataclasses.replace(PLAIN, base_colour=colour, double_sided=double_sided)
            return Surface(self.materials.add(plain), (), True)
        reader = EffectReader(self._conversion, self._document, self.materials,
                              name_of(material), effect, shadings[0])
        index = self.materials.add(Material(double_sided=double_sided, **reader.fields), **reader.maps)
        return Surface(index, tuple(reader.uv_sets), not reader.maps["base_colour"])
