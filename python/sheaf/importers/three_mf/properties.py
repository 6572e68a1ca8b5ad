"""Groups of properties, which give each corner of a triangle a colour, or a place in a texture."""

import dataclasses
import functools
from typing import Any, NamedTuple

import lib3mf
import numpy as np

from ...srgb import srgb_to_linear
from ..conversion import Conversion
from ..images import ALPHA
from ..materials import PLAIN, Map, Materials
from .package import Array, Package

BYTES = np.linspace(0, 1, 256)
WRAPS = "repeat", "mirror", "clamp", "clamp"  # in the order of lib3mf's TextureTileStyle


class Table(NamedTuple):
    """A group's values. Its arrays have a row for each property, by the id that lib3mf gives that."""

    colours: Array  # linear RGBA
    uvs: Array | None = None
    texture: Map | None = None
    grounds: Array | None = None  # the linear RGB that shows where the texture is clear


def by_id(group: Any, getter: Any, width: int) -> Array:
    """Some of the library's methods fail unless they are given a list with room for their answer."""
    ids = group.GetAllPropertyIDs([0] * group.GetCount())
    rows = np.zeros((max(ids, default=0) + 1, width))
    for each in ids:
        rows[each] = getter(each)
    return rows


def linear_colours(group: Any, getter: Any) -> Array:
    rows = by_id(group, lambda each: tuple(bytes(getter(each))), 4)
    return np.column_stack([srgb_to_linear(rows[:, :3] / 255), rows[:, 3] / 255])


class Properties:
    def __init__(self, conversion: Conversion, package: Package) -> None:
        self.materials = Materials(conversion)
        self.table = functools.cache(self._read_table)
        self.material = functools.cache(self._add_material)
        self.laid_over = functools.cache(self._lay_over)
        self._conversion, self._package, self._model = conversion, package, package.model
        self._map = functools.cache(self._read_map)

    def _add_material(self, colour: tuple[float, ...] | None, is_clear: bool = False,
                      texture: Map | None = None) -> int:
        material = dataclasses.replace(PLAIN, base_colour=colour or PLAIN.base_colour,
                                       alpha_mode="blend" if is_clear else "opaque")
        return self.materials.add(material, base_colour=texture)

    def _lay_over(self, texture: Map, ground: tuple[float, ...]) -> Map:
        shown = np.interp(ground, srgb_to_linear(BYTES), BYTES)
        return dataclasses.replace(texture, image=self.materials.images.laid_over(texture.image, list(shown)))

    def _read_map(self, texture_id: int) -> Map | None:
        texture = self._model.GetTexture2DByID(texture_id)
        path = texture.GetAttachment().GetPath()
        if not (data := self._package.read(path)):
            user = f"texture {texture.GetModelResourceID()}"
            self._conversion.note_missing(path, user, "it was looked for in the package")
            return None
        image, (wrap_u, wrap_v) = self._conversion.embedded_image(path, data), texture.GetTileStyleUV()
        return Map(image, wrap_u=WRAPS[wrap_u], wrap_v=WRAPS[wrap_v],
                   nearest=texture.GetFilter() == lib3mf.TextureFilter.Nearest)

    def _read_table(self, group_id: int) -> Table:
        """By the specification, the alpha of a colour or a texel counts only between layers."""
        model, kinds = self._model, lib3mf.PropertyType
        kind = model.GetPropertyTypeByID(group_id)
        if kind == kinds.BaseMaterial:
            group = model.GetBaseMaterialGroupByID(group_id)
            return Table(linear_colours(group, group.GetDisplayColor))
        if kind == kinds.Colors:
            colours = self._colours(group_id)
            colours[:, ALPHA] = 1
            return Table(colours)
        if kind == kinds.TexCoord:
            group = model.GetTexture2DGroupByID(group_id)
            uvs = by_id(group, lambda each: np.frombuffer(group.GetTex2Coord(each)), 2) * (1, -1) + (0, 1)
            return Table(np.ones((len(uvs), 4)), uvs, self._map(group.GetTexture2D().GetUniqueResourceID()))
        if kind == kinds.Composite:
            return self._read_composites(model.GetCompositeMaterialsByID(group_id))
        return self._read_layers(model.GetMultiPropertyGroupByID(group_id))

    def _colours(self, group_id: int) -> Array:
        group = self._model.GetColorGroupByID(group_id)
        return linear_colours(group, group.GetColor)

    def _read_composites(self, group: Any) -> Table:
        bases = self.table(group.GetBaseMaterialGroup().GetUniqueResourceID()).colours

        def mixture(property_id: int) -> Array:
            parts = group.GetComposite(property_id, [lib3mf.CompositeConstituent()] * len(bases))
            shares = [each.MixingRatio for each in parts]
            colours = bases[[each.PropertyID for each in parts]]
            return np.asarray(np.average(colours, axis=0, weights=shares if any(shares) else None))

        return Table(by_id(group, mixture, 4))

    def _read_layers(self, group: Any) -> Table:
        count = group.GetLayerCount()
        firsts = [1] * count  # for the layers that a property leaves out
        ids = by_id(group, lambda each: (*group.GetMultiProperty(each, firsts), *firsts)[:count], count)
        whole = Table(np.ones((len(ids), 4)))
        for number, layer in enumerate(map(group.GetLayer, range(count))):
            table, chosen = self.table(layer.ResourceID), ids[:, number].astype(int)
            is_colour = self._model.GetPropertyTypeByID(layer.ResourceID) == lib3mf.PropertyType.Colors
            rgba = (self._colours(layer.ResourceID) if is_colour and number else table.colours)[chosen]
            is_mixed = number > 0 and layer.TheBlendMethod != lib3mf.BlendMethod.Multiply
            if table.uvs is not None and table.texture:
                shows_through = is_mixed and self.materials.images.traits(table.texture.image).has_alpha
                grounds = whole.colours[:, :3].copy() if shows_through else None
                whole = Table(whole.colours, table.uvs[chosen], table.texture, grounds)
            if is_mixed:
                whole.colours[:, :3] += rgba[:, 3:] * (rgba[:, :3] - whole.colours[:, :3])
            else:
                whole.colours[:] *= rgba
        return whole
