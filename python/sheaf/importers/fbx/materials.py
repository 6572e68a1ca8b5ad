"""Materials: FBX's own Lambert and Phong, Blender's use of Phong, and the physical ones that ufbx knows, such
as Arnold's, Stingray's, 3ds Max's and OpenPBR."""

import dataclasses
import math
from typing import Any, NamedTuple

import numpy as np
import ufbx

from ...nodes import Material
from ..conversion import Conversion
from ..images import ALPHA
from ..materials import PLAIN, Map, Materials, roughness_of_exponent
from .library import Array
from .textures import Textures

CLASSIC = {ufbx.ShaderType.UNKNOWN, ufbx.ShaderType.FBX_LAMBERT, ufbx.ShaderType.FBX_PHONG}


class Surface(NamedTuple):
    material: int
    uv_sets: tuple[str, ...] = ()  # the names of those that its textures number


def number(source: ufbx.MaterialMap, default: float, highest: float = 1) -> float:
    value = source.value_vec4.x if source.has_value else default
    return min(max(float(value), 0), highest) if math.isfinite(value) else default


def colour(source: ufbx.MaterialMap, default: float) -> Array:
    value = np.array(source.value_vec4[:3] if source.has_value else [default] * 3, float)
    return np.where(np.isfinite(value), value.clip(0, 1e9), default)


def classic_opacity(material: ufbx.Material) -> float:
    """Transparency is a factor times a colour. Maya leaves the factor at 1 and 3ds Max the colour at white,
    and both add the result as Opacity. Other writers give only a factor, and leave the colour black."""
    stated = material.props.find_real("Opacity", math.nan)
    if math.isfinite(stated):
        return min(max(float(stated), 0), 1)
    factor = number(material.fbx.transparency_factor, 0)
    tint = min(float(colour(material.fbx.transparency_color, 0).mean()), 1)
    return 1 - factor * (tint if tint or factor == 1 else 1)


class Reader:
    """Gathers one material's fields and maps. In FBX a texture replaces its value, and does not scale it."""

    def __init__(self, materials: Materials, textures: Textures, material: ufbx.Material) -> None:
        self._images, self._textures = materials.images, textures
        self._material, self._user = material, f'material "{material.name}"'
        self.uv_sets: list[str] = []
        self.maps: dict[str, Map | None] = {}
        # FBX promises no winding.
        self.fields: dict[str, Any] = dict(name=material.name, double_sided=True, metallic=0)
        if material.shader_type == ufbx.ShaderType.BLENDER_PHONG:
            self._read_blender()
        elif material.shader_type in CLASSIC:
            self._read_classic()
        else:
            self._read_physical()

    def _map(self, name: str, *sources: ufbx.MaterialMap) -> Map | None:
        """From the first of the sources that has a texture."""
        texture = next((each.texture for each in sources if each.texture and each.texture_enabled), None)
        self.maps[name] = self._textures.map(texture, self._user, self.uv_sets) if texture else None
        return self.maps[name]

    def _number(self, name: str, source: ufbx.MaterialMap, default: float) -> None:
        self.fields[name] = 1 if self._map(name, source) else number(source, default)

    def _colour(self, name: str, source: ufbx.MaterialMap, default: float) -> Array:
        return np.ones(3) if self._map(name, source) else colour(source, default)

    def _read_base(self, base: Array, opacity: float, *masks: ufbx.MaterialMap) -> None:
        picture, mask = self.maps["base_colour"], self._map("opacity", *masks)
        if picture and (mask.image == picture.image if mask else
                        not self._images.traits(picture.image).is_clear):
            self.maps["opacity"] = dataclasses.replace(mask or picture, channel=ALPHA)
        self.fields["base_colour"] = (*base.clip(0, 1), 1 if mask else opacity)

    def _read_emission(self, source: ufbx.MaterialMap, factor: ufbx.MaterialMap) -> None:
        if strength := number(factor, 1, 1e9):
            self.fields["emission"] = self._colour("emission", source, 0) * strength

    def _read_normals(self, *sources: ufbx.MaterialMap) -> None:
        """Writers put normal maps and height maps in either place."""
        found = self._map("normal", *sources)
        if found and not self._images.traits(found.image).is_normal_map:
            normals = self._images.normals_of_heights(found.image)
            self.maps["normal"] = dataclasses.replace(found, image=normals)
            self.fields["normal_scale"] = number(self._material.fbx.bump_factor, 1, 1e3)

    def _read_classic(self) -> None:
        maps = self._material.fbx
        base = self._colour("base_colour", maps.diffuse_color, 0.8) * number(maps.diffuse_factor, 1)
        self._read_base(base, classic_opacity(self._material), maps.transparency_color,
                        maps.transparency_factor)
        self._read_emission(maps.emission_color, maps.emission_factor)
        self._read_normals(maps.normal_map, maps.bump)
        exponent = number(maps.specular_exponent, 0, 1e9)
        self.fields["roughness"] = roughness_of_exponent(exponent) if exponent else PLAIN.roughness
        if self._material.shader_type == ufbx.ShaderType.FBX_LAMBERT:
            self.fields["specular"] = 0
        elif not self._map("specular_colour", maps.specular_color, maps.specular_factor):
            # A highlight of the usual middle grey stands for that of an ordinary dielectric.
            highlight = colour(maps.specular_color, 0.5).max() * number(maps.specular_factor, 1)
            self.fields["specular"] = min(2 * highlight, 1)

    def _read_blender(self) -> None:
        """It keeps the inputs of its Principled BSDF in Phong's properties."""
        maps, physical = self._material.fbx, self._material.pbr
        self._read_base(self._colour("base_colour", maps.diffuse_color, 0.8), classic_opacity(self._material),
                        maps.transparency_factor, maps.transparency_color)
        self._read_emission(maps.emission_color, maps.emission_factor)
        self._number("roughness", physical.roughness, 0.5)
        self._number("metallic", physical.metalness, 0)
        self._map("normal", maps.normal_map)
        self.fields["normal_scale"] = number(maps.bump_factor, 1, 1e9)
        # Its Specular IOR Level, of which this is half, gives 8% of reflectance at 1.
        root = math.sqrt(0.08 * (1 if self._map("specular", maps.specular_factor) else
                                 2 * number(maps.specular_factor, 0.25)))
        self.fields["ior"] = (1 + root) / (1 - root)

    def _read_physical(self) -> None:
        maps, features = self._material.pbr, self._material.features
        base = self._colour("base_colour", maps.base_color, 0.8) * number(maps.base_factor, 1)
        self._read_base(base, min(float(colour(maps.opacity, 1).mean()), 1), maps.opacity)
        self._read_emission(maps.emission_color, maps.emission_factor)
        if self._material.shader_type == ufbx.ShaderType.OPENPBR_MATERIAL and "emission" in self.fields:
            self.fields["emission"] /= 1000  # Its programs show 1,000 cd/m² as white.
        self._read_normals(maps.normal_map, self._material.fbx.normal_map, self._material.fbx.bump)
        self._number("metallic", maps.metalness, 0)
        self._number("roughness", maps.roughness, 0.5)
        if not self.maps["roughness"] and (gloss := self._map("roughness", maps.glossiness)):
            self.fields["roughness"], self.maps["roughness"] = 1, dataclasses.replace(gloss, scale=-1, bias=1)
        self.fields |= dict(ior=max(number(maps.specular_ior, 1.5, 1000), 1), unlit=features.unlit.enabled)
        if features.specular.enabled:
            self._number("specular", maps.specular_factor, 1)
            tint = self._colour("specular_colour", maps.specular_color, 1)
            # Without metalness, that colour is the reflectance itself, and not a tint on 4%.
            self.fields["specular_colour"] = tint if features.metalness.enabled else tint / 0.04
        self._read_layers()

    def _read_layers(self) -> None:
        maps, features = self._material.pbr, self._material.features
        if features.coat.enabled:
            self._number("clearcoat", maps.coat_factor, 0)
            self._number("clearcoat_roughness", maps.coat_roughness, 0)
        if features.sheen.enabled and (weight := number(maps.sheen_factor, 0)):
            tint = self._colour("sheen_colour", maps.sheen_color, 1).clip(0, 1)
            self.fields["sheen_colour"] = tint * weight
            self._number("sheen_roughness", maps.sheen_roughness, 0.3)
        if features.transmission.enabled:
            self._number("transmission", maps.transmission_factor, 0)
        if share := self.fields.get("transmission"):
            self.fields["solid"] = not features.thin_walled.enabled
            if not self.maps["transmission"]:  # Sheaf tints what passes through by the base colour.
                *base, opacity = self.fields["base_colour"]
                tint = colour(maps.transmission_color, 1).clip(0, 1)
                self.fields["base_colour"] = (*(np.array(base) * (1 - share) + tint * share), opacity)


class Surfaces:
    """Reads a material only once something wears it, so the others' textures may be missing."""

    def __init__(self, conversion: Conversion, file: ufbx.Scene) -> None:
        self.materials = Materials(conversion)
        self._textures = Textures(conversion, file)
        self._known: dict[object, Surface] = {}

    def of(self, material: ufbx.Material) -> Surface:
        if material not in self._known:
            read = Reader(self.materials, self._textures, material)
            index = self.materials.add(Material(**read.fields), **read.maps)
            self._known[material] = Surface(index, tuple(read.uv_sets))
        return self._known[material]

    def plain(self, under_colours: bool) -> Surface:
        if under_colours not in self._known:
            material = dataclasses.replace(PLAIN, base_colour=(1, 1, 1, 1)) if under_colours else PLAIN
            self._known[under_colours] = Surface(self.materials.add(material))
        return self._known[under_colours]

    def take_unused_images(self) -> None:
        self._textures.take_unused()
