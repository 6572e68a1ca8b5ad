"""The materials that prims wear.

A preview surface becomes Sheaf's standard surface wherever that can hold it, and a shader graph otherwise.
"""

from typing import Any, NamedTuple

import numpy as np
from pxr import UsdGeom, UsdShade

import sheaf

from ..conversion import BadInput, Conversion
from ..materials import PLAIN, Map, Materials, flip_v
from .files import Files
from .graphs import GraphImages, is_glass, surface_graph
from .hierarchy import Place, instance_primvars
from .networks import COLOURS, DEFAULTS, Constant, Lookup, Network, Reader, Source, Surface, constant_of
from .primvars import find_primvar, read_primvar
from .timeline import NodeList

UV_SETS = 4
UNBOUND: Surface = {**DEFAULTS,
                    "diffuseColor": Reader("displayColor", tuple(np.ravel(PLAIN.base_colour)[:3])),
                    "opacity": Reader("displayOpacity", (1,))}
# The keyword of Materials.add for each input's texture.
MAPS = {"diffuseColor": "base_colour", "emissiveColor": "emission", "specularColor": "specular_colour",
        "metallic": "metallic", "roughness": "roughness", "clearcoat": "clearcoat",
        "clearcoatRoughness": "clearcoat_roughness", "opacity": "opacity", "normal": "normal"}


class Look(NamedTuple):
    """A material, and the primvars that it needs of the geometry."""

    material: int
    uv_names: tuple[str, ...] = ()  # in the order of the UV sets
    colour: str = ""  # these two make the vertex colours
    opacity: str = ""
    attributes: tuple[str, ...] = ()  # which only a graph has
    is_graph: bool = False

    @property
    def primvars(self) -> set[str]:
        return {*self.uv_names, self.colour, self.opacity, *self.attributes} - {""}


class Looks:
    def __init__(self, conversion: Conversion, files: Files, start: float, is_from_blender: bool) -> None:
        self.materials = Materials(conversion)
        self.images = GraphImages(self.materials.images)
        self.shaders: NodeList[sheaf.Shader] = NodeList(start)
        self._conversion, self._files, self._is_from_blender = conversion, files, is_from_blender
        self._still: dict[Any, Surface | None] = {}
        self._varying: set[Any] = set()
        self._looks: dict[object, Look] = {}

    def varies(self, material: Any) -> bool:
        """Of one that has been worn."""
        return bool(material) and material.GetPrim().GetPath() in self._varying

    def of(self, prim: Any, material: Any, place: Place, time: float) -> Look:
        given = self._surface(material, time) if material else None
        per_instance = {primvar.GetPrimvarName() for instancer in place.instancers
                        for primvar in instance_primvars(instancer)}
        surface = {name: bind(source, prim, per_instance, time)
                   for name, source in (given or UNBOUND).items()}
        is_graph = not suits_standard(surface) or is_glass(surface, self._is_from_blender) or any(
            isinstance(source, Reader) and source.name in per_instance for source in surface.values())
        name = material.GetPrim().GetName() if given else ""
        if (key := (name, is_graph, *surface.values())) not in self._looks:
            self._looks[key] = (self._add_graph if is_graph else self._add_standard)(name, surface)
        return self._looks[key]

    def _surface(self, material: Any, time: float) -> Surface | None:
        prim = material.GetPrim()
        shared = prim.GetPrimInPrototype() if prim.IsInstanceProxy() else prim
        if shared in self._still:
            return self._still[shared]
        network = Network(material, time, self._files, self._conversion)
        surface = network.surface()
        if network.varies:
            self._varying.add(prim.GetPath())
        else:
            self._still[shared] = surface
        return surface

    def _add_graph(self, name: str, surface: Surface) -> Look:
        try:
            shader = surface_graph(name, surface, self.images, self._is_from_blender)
        except BadInput as error:
            raise BadInput(f'material "{name}": {error}') from None
        index = self.materials.add(sheaf.Material(name=name, shader=self.shaders.add(shader)))
        readers = {source.name: None for source in surface.values() if isinstance(source, Reader)}
        return Look(index, uv_names(surface), attributes=tuple(readers), is_graph=True)

    def _add_standard(self, name: str, surface: Surface) -> Look:
        names = uv_names(surface)
        maps = {MAPS[socket]: standard_map(socket, source, names.index(source.uv_name))
                for socket, source in surface.items() if isinstance(source, Lookup)}
        index = self.materials.add(standard_material(name, surface), **maps)
        colour, opacity = (source.name if isinstance(source := surface[socket], Reader) else ""
                           for socket in ("diffuseColor", "opacity"))
        return Look(index, names, colour, opacity)


def bound_material(prim: Any) -> Any:
    """A subset's, or else what it inherits from its mesh. Many files bind without applying the schema."""
    binding = UsdShade.MaterialBindingAPI(prim)
    for purpose in UsdShade.Tokens.full, UsdShade.Tokens.preview:
        if material := binding.ComputeBoundMaterial(purpose)[0]:
            return material
    return None


def bind(source: Source, prim: Any, per_instance: set[str], time: float) -> Source:
    """Leaves a Reader only where its primvar differs from place to place, and names UVs that the prim has."""
    if isinstance(source, Lookup):
        has_uvs = find_primvar(prim, source.uv_name)
        return source if has_uvs else source._replace(uv_name=default_uv_name(prim))
    if not isinstance(source, Reader):
        return source
    found = find_primvar(prim, source.name)
    if source.name in per_instance and not (found and found.GetAttr().GetPrim() == prim):
        return source
    if not (primvar := read_primvar(found, time) if found else None):
        return source.fallback
    if primvar.size > 1 and len(primvar.values) > 1:
        return source
    rows = primvar.values if primvar.misfit({primvar.interpolation: 1}) else primvar.flattened()
    return constant_of(rows[0], len(source.fallback)) or source.fallback


def default_uv_name(prim: Any) -> str:
    names = [primvar.GetPrimvarName() for primvar in UsdGeom.PrimvarsAPI(prim).GetPrimvarsWithAuthoredValues()
             if primvar.GetTypeName() in ("texCoord2f[]", "texCoord2h[]", "texCoord2d[]", "float2[]")]
    return "st" if "st" in names or not names else str(names[0])


def uv_names(surface: Surface) -> tuple[str, ...]:
    return tuple({source.uv_name: None for source in surface.values() if isinstance(source, Lookup)})


def suits_standard(surface: Surface) -> bool:
    for socket, source in surface.items():
        if isinstance(source, Reader) and socket not in ("diffuseColor", "opacity"):
            return False
        if isinstance(source, Lookup) and not (socket in MAPS and suits_map(socket, source)):
            return False
    # The standard surface keeps each of these pairs in one texture.
    for pair in ("diffuseColor", "opacity"), ("roughness", "metallic"):
        if len({(source.uv_name, source.transform, source.wrap) for socket in pair
                if isinstance(source := surface[socket], Lookup)}) > 1:
            return False
    return len(uv_names(surface)) <= UV_SETS


def suits_map(socket: str, lookup: Lookup) -> bool:
    if lookup.tiles[0][0] or "black" in lookup.wrap:
        return False
    if socket in COLOURS:
        return lookup.output == "rgb" and lookup.colour_space != "raw" and not any(lookup.bias[:3]) and (
            socket == "emissiveColor" or max(lookup.scale[:3]) <= 1)
    return lookup.output == "a" or lookup.colour_space != "sRGB"


def standard_map(socket: str, lookup: Lookup, uv_set: int) -> Map:
    fields: dict[str, Any] = {}
    if socket == "normal":  # The standard surface doubles a texel and takes 1 from it.
        fields = {"scale": [scale / 2 for scale in lookup.scale],
                  "bias": [(bias + 1) / 2 for bias in lookup.bias]}
    elif socket not in COLOURS:
        channel = "rgba".index(lookup.output[0])
        fields = {"channel": channel, "scale": lookup.scale[channel], "bias": lookup.bias[channel]}
    return Map(lookup.tiles[0][1], uv_set=uv_set, wrap_u=lookup.wrap[0], wrap_v=lookup.wrap[1],
               transform=flip_v(lookup.transform), **fields)


def standard_material(name: str, surface: Surface) -> sheaf.Material:
    def factor(socket: str, low: float = 0, high: float = 1) -> Constant:
        source = surface[socket]
        if isinstance(source, (Lookup, Reader)):
            source = source.scale[:3] if isinstance(source, Lookup) and socket in COLOURS else (1, 1, 1)
        return tuple(np.clip(source, low, high).tolist())

    opacity, threshold = factor("opacity")[0], factor("opacityThreshold")[0]
    fields: dict[str, Any] = {"metallic": factor("metallic")[0], "ior": factor("ior", 1, 1000)[0]}
    if any(factor("useSpecularWorkflow")):  # The standard surface multiplies its own reflectance, of 4%.
        fields = {"metallic": 0, "specular_colour": np.array(factor("specularColor")) / 0.04}
    if threshold:
        fields.update(alpha_mode="mask", alpha_cutoff=threshold)
    elif isinstance(surface["opacity"], Reader):
        fields.update(alpha_mode="blend")
    return sheaf.Material(name=name, double_sided=True, base_colour=(*factor("diffuseColor"), opacity),
                          emission=factor("emissiveColor", 0, 1e18), roughness=factor("roughness")[0],
                          clearcoat=factor("clearcoat")[0],
                          clearcoat_roughness=factor("clearcoatRoughness")[0], **fields)
