"""UsdLux. An intensity is a luminance, unless `normalize` divides it by the light's size."""

import math
from typing import Any, NamedTuple

import numpy as np
from pxr import Usd, UsdGeom, UsdLux

import sheaf

from .files import Files
from .graphs import Graph, GraphImages, Link
from .primvars import Array
from .shapes import Shape, cylinder
from .timeline import matrices_of

LAMPS = (UsdLux.SphereLight, UsdLux.DiskLight, UsdLux.RectLight, UsdLux.DistantLight)
DOMES = (UsdLux.DomeLight, UsdLux.DomeLight_1)
DARK_LUX = 0.01
# A graph's directions have +Z up. Likewise an Environment Texture's pole is +Z and its middle +X, where a
# dome's are +Y and +Z.
GRAPH_TO_SCENE = np.array([(1, 0, 0), (0, 0, 1), (0, -1, 0)])
DOME_TO_TEXTURE = np.array([(0, 0, 1), (1, 0, 0), (0, 1, 0)])


class Conventions(NamedTuple):
    """Of a stage, and of the program that wrote it."""

    metres: float  # in its unit
    is_z_up: bool
    is_from_blender: bool
    is_from_omniverse: bool

    @staticmethod
    def of(stage: Any) -> "Conventions":
        layer, metres = stage.GetRootLayer(), UsdGeom.GetStageMetersPerUnit(stage)
        return Conventions(metres if 0 < metres < math.inf else 1, UsdGeom.GetStageUpAxis(stage) == "Z",
                           layer.documentation.startswith("Blender v"),
                           bool({"omni_layer", "cameraSettings"} & layer.customLayerData.keys()))

    def to_sheaf(self) -> Array:
        matrix = np.eye(4)
        matrix[:3, :3] = self.metres * (GRAPH_TO_SCENE if self.is_z_up else np.eye(3))
        return matrix


def is_selective(collection: Any) -> bool:
    """Of a light's collection, which holds the whole stage unless it is told otherwise."""
    expression = collection.GetMembershipExpressionAttr().Get()
    holds_all = collection.GetIncludeRootAttr().Get() or "/" in collection.GetIncludesRel().GetTargets()
    return bool(collection.GetExcludesRel().GetTargets() or not holds_all
                or (expression and expression.GetText() not in ("", "//")))


class Light:
    """One light at one time."""

    def __init__(self, prim: Any, time: float, conventions: Conventions) -> None:
        self.prim, self._time, self._conventions = prim, time, conventions
        to_world = UsdGeom.Xformable(prim).ComputeLocalToWorldTransform(Usd.TimeCode(time))
        self._linear = matrices_of(to_world)[:3, :3]
        self._scales = np.linalg.norm(self._linear, axis=0) * conventions.metres

    def attribute(self, name: str) -> Any:
        """Before 2021, the names had no prefix."""
        new, old = self.prim.GetAttribute(f"inputs:{name}"), self.prim.GetAttribute(name)
        return old if old and old.HasAuthoredValue() and not (new and new.HasAuthoredValue()) else new

    def value(self, name: str, default: Any = 0) -> Any:
        value = attribute.Get(self._time) if (attribute := self.attribute(name)) else None
        return default if value is None else value

    def brightness(self) -> Array:
        colour = np.array(self.value("color", (1, 1, 1)))
        colour = colour * self.value("intensity") * 2.0 ** self.value("exposure")
        if self.value("enableColorTemperature"):
            colour *= np.array(UsdLux.BlackbodyTemperatureAsRgb(self.value("colorTemperature")))
        return np.asarray(colour.clip(0))

    def luminance_times_area(self, area: float) -> Array:
        """In candela. `normalize` counts the area in the stage's units, though Blender keeps to metres."""
        unit = 1 if self._conventions.is_from_blender else self._conventions.metres
        return self.brightness() * (unit ** 2 if self.value("normalize") else area)

    def losses(self) -> list[str]:
        """What the light has and Sheaf does without."""
        light = UsdLux.LightAPI(self.prim)
        texture = () if self.prim.GetTypeName().startswith("DomeLight") else ("texture:file",)
        found = {name: self.value(name) for name in (*texture, "shaping:ies:file", "shaping:focus")}
        found["light linking"] = is_selective(light.GetLightLinkCollectionAPI())
        found["shadow linking"] = is_selective(light.GetShadowLinkCollectionAPI())
        found["light filter"] = light.GetFiltersRel().GetTargets()
        return [name for name, value in found.items() if value]

    def lamp(self) -> sheaf.Lamp:
        fields = self._distant() if self.prim.IsA(UsdLux.DistantLight) else self._local()
        return sheaf.Lamp(name=str(self.prim.GetPath()), shadowless=not self.value("shadow:enable", True),
                          **fields)

    def _distant(self) -> dict[str, Any]:
        lux, radius = self.brightness(), math.radians(min(max(self.value("angle"), 0), 180)) / 2
        size = math.pi * math.sin(radius) ** 2
        if self._conventions.is_from_blender:  # It writes a quarter of the strength, and half the angle.
            lux, radius = 4 * lux, min(2 * radius, math.pi / 2)
        elif radius and not self.value("normalize"):
            # A file that is silent on this, and whose sun would give no light to see by, means lux.
            if self.attribute("normalize").HasAuthoredValue() or lux.max() * size >= DARK_LUX:
                lux = lux * size
        return {"kind": "directional", "intensity": lux, "angular_radius": radius}

    def _local(self) -> dict[str, Any]:
        radius, cone = abs(self.value("radius")), self._cone()
        if self.prim.IsA(UsdLux.SphereLight):
            radius *= self._scales.mean()
            # A point has no area to normalise by, and no luminance.
            area = 4 * math.pi * radius ** 2 or self._conventions.metres ** 2
            candela = self.luminance_times_area(area) / 4
            if not radius or self.value("treatAsPoint"):
                return {"kind": "spot" if cone else "point", "intensity": candela, **cone}
            return {"kind": "disc" if self._conventions.is_from_blender else "sphere", "intensity": candela,
                    "radius": radius, "spot": bool(cone), **cone}
        is_disc = self.prim.IsA(UsdLux.DiskLight)
        size = np.abs([2 * radius] * 2 if is_disc else [self.value("width"), self.value("height")])
        area = (size * self._scales[:2]).prod() * (math.pi / 4 if is_disc else 1)
        candela = self.luminance_times_area(area)
        if cone and cone["outer_angle"] < math.pi / 2:
            return {"kind": "disc", "intensity": candela, "radius": math.sqrt(area / math.pi), "spot": True,
                    **cone}
        return {"kind": "ellipse" if is_disc else "rectangle", "intensity": candela, "size": size}

    def _cone(self) -> dict[str, float]:
        outer = math.radians(max(self.value("shaping:cone:angle", 180), 0))
        softness = min(max(self.value("shaping:cone:softness"), 0), 1)
        if outer > math.pi / 2:
            return {}
        inner = outer * (1 - softness)
        if self._conventions.is_from_blender:  # Its Blend is a share of the cosine.
            inner = math.acos(min(math.cos(outer) + softness * (1 - math.cos(outer)), 1))
        return {"outer_angle": outer, "inner_angle": min(inner, outer)}

    def tube(self) -> tuple[Shape, sheaf.Material]:
        """Of a CylinderLight, which no lamp is like."""
        radius, length = abs(self.value("radius")), abs(self.value("length"))
        area = 2 * math.pi * radius * self._scales[1:].mean() * length * self._scales[0]
        material = sheaf.Material(name=self.prim.GetName(), area_lamp=True, base_colour=(0, 0, 0, 1),
                                  emission=self.luminance_times_area(area) / (area or math.inf))
        return cylinder(radius, radius, length, has_caps=False).along("X"), material

    def add_dome(self, graph: Graph, files: Files, images: GraphImages) -> Link:
        brightness, asset = self.brightness(), self.attribute("texture:file")
        strength = brightness.max() or 1
        colour: Any = brightness / strength
        if tiles := files.find_image(asset, self._time, f'light "{self.prim.GetName()}"') if asset else {}:
            direction = graph.transform(graph.add("texture_coordinate", "generated"), self._to_texture())
            is_ball = self.value("texture:format") == "mirroredBall"
            texel = graph.add("environment_texture", "color", image=images.add(tiles), vector=direction,
                              projection="mirror_ball" if is_ball else "equirectangular")
            colour = graph.scale(texel, colour)
        return graph.add("background", "background", color=colour, strength=strength)

    def _to_texture(self) -> Array:
        pole = "Z" if self._conventions.is_from_omniverse else "Y"
        if self.prim.IsA(UsdLux.DomeLight_1):
            pole = self.prim.GetAttribute("poleAxis").Get()
        is_z = pole == "Z" or (pole == "scene" and self._conventions.is_z_up)
        to_pole = GRAPH_TO_SCENE.T if is_z else np.eye(3)
        to_scene = self._conventions.to_sheaf()[:3, :3] @ self._linear @ to_pole
        from_scene = np.linalg.pinv(to_scene)
        return np.asarray(DOME_TO_TEXTURE @ from_scene / (abs(from_scene).max() or 1) @ GRAPH_TO_SCENE)


def world_shader(domes: list[Light], files: Files, images: GraphImages) -> sheaf.Shader:
    graph = Graph()
    total, *others = [dome.add_dome(graph, files, images) for dome in domes] or [
        graph.add("background", "background", strength=0)]
    for other in others:
        total = graph.add("add_shader", "shader", shader=total, shader_001=other)
    graph.add("world_output", surface=total)
    return sheaf.Shader(name="dome lights", operations=graph.operations)
