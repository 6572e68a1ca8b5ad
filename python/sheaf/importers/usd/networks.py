"""What feeds each input of a material's surface, in the terms of UsdPreviewSurface."""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from pxr import UsdShade

from ..conversion import Conversion, ImageFile
from .files import Files
from .timeline import varies

Constant: TypeAlias = tuple[float, ...]


class Reader(NamedTuple):
    """Of a primvar."""

    name: str
    fallback: Constant


class Lookup(NamedTuple):
    """In a texture."""

    tiles: tuple[tuple[int, ImageFile], ...]  # by UDIM number, or one by 0
    output: str  # "rgb", or one of "rgba"
    uv_name: str = ""
    transform: Constant = (1, 0, 0, 0, 1, 0)  # of (u, v, 1): two rows
    wrap: tuple[str, str] = ("repeat", "repeat")
    scale: Constant = (1, 1, 1, 1)
    bias: Constant = (0, 0, 0, 0)
    colour_space: str = "auto"


Source: TypeAlias = Constant | Reader | Lookup
Surface: TypeAlias = dict[str, Source]

DEFAULTS: Surface = {
    "diffuseColor": (0.18, 0.18, 0.18), "emissiveColor": (0, 0, 0), "specularColor": (0, 0, 0),
    "useSpecularWorkflow": (0,), "metallic": (0,), "roughness": (0.5,), "clearcoat": (0,),
    "clearcoatRoughness": (0.01,), "opacity": (1,), "opacityThreshold": (0,), "ior": (1.5,),
    "normal": (0, 0, 1)}
COLOURS = ("diffuseColor", "emissiveColor", "specularColor")

# For materials that have no preview surface: the nearest inputs of other shaders, the preferred one first.
SIMILAR_INPUTS = {
    "diffuseColor": ("base_color", "baseColor", "diffuse_texture", "diffuse_color_constant"),
    "metallic": ("metalness", "base_metalness", "metallic_texture", "metallic_constant"),
    "roughness": ("specular_roughness", "reflectionroughness_texture", "reflection_roughness_constant"),
    "normal": ("geometry_normal", "normalmap_texture"),
    "clearcoat": ("coat", "coat_weight"),
    "clearcoatRoughness": ("coat_roughness",),
    "ior": ("specular_IOR", "specular_ior"),
    "opacity": ("geometry_opacity",),
}
DISPLACEMENT_INPUTS = "displacement", "dispScalar", "dispVector"  # The last two are RenderMan's.
WRAPS = {"black": "black", "constant": "black", "clamp": "clamp", "mirror": "mirror"}


def constant_of(value: Any, width: int) -> Constant | None:
    try:
        numbers = np.array(value, np.float64).ravel()
    except (TypeError, ValueError):
        return None
    return tuple(np.resize(numbers, width).tolist()) if numbers.size and np.isfinite(numbers).all() else None


def shader_id(shader: Any) -> str:
    return str(shader.GetIdAttr().Get() or shader.GetPrim().GetName())


def shaders_of(outputs: list[Any]) -> list[Any]:
    return [shader for output in outputs for source in output.GetValueProducingAttributes(True)
            if (shader := UsdShade.Shader(source.GetPrim()))]


class Network:
    """One material at one time."""

    def __init__(self, material: Any, time: float, files: Files, conversion: Conversion) -> None:
        self._material, self._time, self._files, self._conversion = material, time, files, conversion
        self._user = f'material "{material.GetPrim().GetName()}"'
        self._attributes: list[Any] = []

    @property
    def varies(self) -> bool:
        """Of what has been read."""
        return varies(self._attributes)

    def surface(self) -> Surface | None:
        shaders = shaders_of(self._material.GetSurfaceOutputs())
        if not shaders:
            self._conversion.warn(f"{self._user} has no surface shader, so its prims show their displayColor")
            return None
        shader = next((shader for shader in shaders if "UsdPreviewSurface" in shader_id(shader)), shaders[0])
        if "UsdPreviewSurface" not in shader_id(shader):
            self._conversion.warn("of materials that have no UsdPreviewSurface, only the base colour, "
                                  "metalness, roughness, coat, opacity and normal map carry over")
        if self._is_displaced():
            self._conversion.warn(f"{self._user}: its displacement does not carry over")
        surface = dict(DEFAULTS)
        for name, default in DEFAULTS.items():
            sources = (self._source(shader, each, name, len(default))
                       for each in (name, *SIMILAR_INPUTS.get(name, ())))
            surface[name] = next(filter(None, sources), default)
        return surface

    def _is_displaced(self) -> bool:
        """Many writers connect the material's output whether or not the shader is given any."""
        sockets = (shader.GetInput(name) for shader in shaders_of(self._material.GetDisplacementOutputs())
                   for name in DISPLACEMENT_INPUTS)
        return any(UsdShade.Output.IsOutput(producer) or np.any(producer.Get(self._time))
                   for socket in sockets if socket for producer in socket.GetValueProducingAttributes())

    def _producer(self, shader: Any, name: str) -> Any:
        """The output or the value at the far end of the input's connections, or None."""
        socket = shader.GetInput(name)
        found = socket.GetValueProducingAttributes() if socket else ()
        self._attributes += found
        return found[0] if found else None

    def _value(self, shader: Any, *names: str) -> Any:
        producers = (self._producer(shader, name) for name in names)
        return next((producer.Get(self._time) for producer in producers if producer), None)

    def _numbers(self, shader: Any, default: Constant, *names: str) -> Constant:
        return constant_of(self._value(shader, *names), len(default)) or default

    def _source(self, shader: Any, socket: str, purpose: str, width: int) -> Source | None:
        """`purpose` is the surface's input at which the value ends."""
        if not (producer := self._producer(shader, socket)):
            return None
        if not UsdShade.Output.IsOutput(producer):
            if producer.GetTypeName() == "asset":
                return self._plain_lookup(producer, purpose, width)
            return constant_of(producer.Get(self._time), width)
        node = UsdShade.Shader(producer.GetPrim())
        kind = shader_id(node)
        source: Source | None = None
        if node.GetInput("file") or "UsdUVTexture" in kind:
            source = self._lookup(node, producer.GetBaseName(), purpose, width)
        elif "PrimvarReader" in kind or "geompropvalue" in kind:
            source = Reader(str(self._value(node, "varname", "geomprop") or ""),
                            self._numbers(node, (0,) * width, "fallback", "default"))
        elif "normalmap" in kind and node != shader and shader_id(shader) != kind:
            source = self._source(node, "in", purpose, width)
        else:
            self._conversion.warn(f"{self._user}: {socket} comes from a node that Sheaf lacks: {kind}")
        return source or constant_of(shader.GetInput(socket).Get(self._time), width)

    def _plain_lookup(self, asset: Any, purpose: str, width: int) -> Lookup | None:
        if not (tiles := self._files.find_image(asset, self._time, self._user)):
            return None
        lookup = Lookup(tuple(tiles.items()), "rgb" if width == 3 else "r")
        # Older writers leave it to the reader to bring a normal map into range.
        return lookup._replace(scale=(2, 2, 2, 1), bias=(-1, -1, -1, 0)) if purpose == "normal" else lookup

    def _lookup(self, node: Any, output: str, purpose: str, width: int) -> Source | None:
        asset = self._producer(node, "file")
        if not (lookup := self._plain_lookup(asset, purpose, width) if asset else None):
            fallback = constant_of(self._value(node, "fallback"), 4) if purpose != "normal" else None
            if fallback and output in ("r", "g", "b", "a"):
                return (fallback["rgba".index(output)],) * width
            return fallback[:width] if fallback else None
        scale, bias = self._numbers(node, (1, 1, 1, 1), "scale"), self._numbers(node, (0, 0, 0, 0), "bias")
        if any(bias) or scale != (1, 1, 1, 1):
            lookup = lookup._replace(scale=scale, bias=bias)
        across, up = (WRAPS.get(self._value(node, *names), "repeat")
                      for names in (("wrapS", "uaddressmode"), ("wrapT", "vaddressmode")))
        uv_name, transform = self._coordinates(node)
        return lookup._replace(output=output if output in ("r", "g", "b", "a") else lookup.output,
                               uv_name=uv_name, transform=transform, wrap=(across, up),
                               colour_space=self._value(node, "sourceColorSpace") or "auto")

    def _coordinates(self, texture: Any) -> tuple[str, Constant]:
        """Follows any UsdTransform2d nodes up to the primvar."""
        matrix = np.diag([*self._numbers(texture, (1, 1), "uvtiling"), 1.0])
        producer, seen = self._producer(texture, "st") or self._producer(texture, "texcoord"), set()
        name = ""
        while producer and UsdShade.Output.IsOutput(producer) and producer.GetPath() not in seen:
            seen.add(producer.GetPath())
            node = UsdShade.Shader(producer.GetPrim())
            if "UsdTransform2d" in shader_id(node):
                angle = math.radians(self._numbers(node, (0,), "rotation")[0])
                x, y = self._numbers(node, (0, 0), "translation")
                cosine, sine = math.cos(angle), math.sin(angle)
                turn = [(cosine, -sine, x), (sine, cosine, y), (0, 0, 1)]
                matrix = matrix @ turn @ np.diag([*self._numbers(node, (1, 1), "scale"), 1.0])
            name = str(self._value(node, "varname", "geomprop") or "")
            producer = self._producer(node, "in")
        return name, tuple(matrix[:2].ravel().tolist())
