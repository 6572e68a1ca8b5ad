"""What the node trees of materials, lamps and worlds hold that Sheaf is not known to match."""

from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

import bpy

from sheaf.shader_limits import excess

from ..errors import BadScene
from ..export.evaluation import Frame
from ..export.graphs import Graph, Link, Step, material_graph
from ..export.materials import export_shader
from ..export.mesh_attributes import is_beyond_export, of_meshes, stored_name
from ..export.node_trees import Wiring, all_nodes, output_node, outputs_among, reached, uses_nodes
from ..export.object_attributes import BeyondExport, read_object_attribute
from ..export.placements import Placement
from .displacement import displacement_causes
from .images import image_causes
from .optics import may_emit
from .volumes import grid_names, has_volume, is_boundary, medium_causes

ONLY_IN_EEVEE = ("ShaderNodeShaderToRGB", "ShaderNodeEeveeSpecular")


class Examined(NamedTuple):
    causes: list[str]
    attributes: frozenset[str] = frozenset()  # that it reads
    has_volume: bool = False
    is_boundary: bool = False  # of that volume, with no surface to be seen


class Proviso(NamedTuple):
    """A corner of a node's row in which Sheaf has been measured to stray from Cycles."""

    kind: str
    applies: Callable[[Step], bool]
    words: str
    mended_in: tuple[int, int] | None = None  # the Blender whose Cycles agrees with Sheaf


def above(name: str, limit: float) -> Callable[[Step], bool]:
    return lambda step: isinstance(value := step.inputs.get(name, (0,)), Link) or value[0] > limit


def is_outside(name: str, low: float, high: float) -> Callable[[Step], bool]:
    return lambda step: not isinstance(value := step.inputs[name], Link) and not low <= value[0] <= high


def may_scatter_backward(name: str) -> Callable[[Step], bool]:
    return lambda step: isinstance(value := step.inputs.get(name, (0,)), Link) or value[0] < 0


def is_unmeasured_subsurface(step: Step) -> bool:
    """Cycles changed its walks between 4.5 and 5.2, and the versions between have not been compared."""
    scatters = step.kind == "subsurface_scattering" or above("subsurface_weight", 0)(step)
    return scatters and bpy.app.version >= (5, 0)


PROVISOS = [
    Proviso("wave_texture", is_outside("detail", 0, 15), "a Wave Texture whose Detail is not from 0 to 15"),
    Proviso("principled_bsdf", above("thin_wall", 0), "a thin wall, which lets shadow rays through"),
    Proviso("principled_bsdf", above("thin_film_thickness", 0.1), "a thin film", (5, 0)),
    Proviso("sheen_bsdf", lambda step: step.inputs["distribution"] == "ashikhmin" and "normal" in step.inputs,
            "Ashikhmin sheen with a normal", (5, 0)),
    Proviso("toon_bsdf", lambda step: step.inputs["component"] == "glossy" and "normal" in step.inputs,
            "a glossy Toon BSDF with a normal", (5, 0)),
    Proviso("diffuse_bsdf", above("roughness", 0), "a rough Diffuse BSDF", (4, 3)),
    Proviso("principled_bsdf",
            lambda step: above("coat_weight", 0)(step) and above("coat_roughness", 0.05)(step),
            "a rough coat", (4, 5)),
    *(Proviso(f"{kind}_bsdf", lambda step: "normal" in step.inputs, "a matt surface with a normal", (4, 5))
      for kind in ("principled", "diffuse", "translucent", "sheen", "toon")),
    *(Proviso(kind, may_scatter_backward(name), "a subsurface whose Anisotropy may be negative", (5, 2))
      for kind, name in (("principled_bsdf", "subsurface_anisotropy"),
                         ("subsurface_scattering", "anisotropy"))),
    *(Proviso(kind, is_unmeasured_subsurface, "subsurface scattering, in Blender 5.0 or 5.1", (5, 2))
      for kind in ("principled_bsdf", "subsurface_scattering")),
    Proviso("glossy_bsdf",
            lambda step: step.inputs["distribution"] == "ashikhmin_shirley" and above("roughness", 0.4)(step),
            "a rough Ashikhmin-Shirley lobe"),
]


def eevee_causes(owner: Any) -> Iterator[str]:
    """What only EEVEE draws, in a material or a world."""
    output = output_node(owner, "EEVEE")
    if output and not output_node(owner, "CYCLES"):
        yield "its only output is for EEVEE"
    for place in reached(Wiring(), output) if output else ():
        if place.node.bl_idname in ONLY_IN_EEVEE:
            yield f"only EEVEE draws its {place.node.bl_label} node"


def output_causes(owner: Any) -> Iterator[str]:
    """Of a material or a world. Blender 5 may take an output from within a group."""
    if uses_nodes(owner) and any(node.id_data != owner.node_tree
                                 for node in outputs_among(all_nodes(owner.node_tree))):
        yield "it has an output node inside a group"


def step_causes(step: Step) -> Iterator[str]:
    for proviso in PROVISOS:
        is_mended = proviso.mended_in and bpy.app.version >= proviso.mended_in
        if proviso.kind == step.kind and not is_mended and proviso.applies(step):
            yield f"it has {proviso.words}"


def graph_causes(graph: Graph) -> list[str]:
    causes = [f"Sheaf lacks {loss}" for loss in graph.losses]
    causes += [cause for step in graph.steps for cause in step_causes(step)]
    causes += [f'its image "{use.image.name}" {cause}'
               for use in graph.images() for cause in image_causes(use.image.original)]
    if beyond := excess(export_shader("", graph, lambda name, value: None)):
        causes.append(f"it has {beyond}")
    return causes


def examine_material(material: Any) -> Examined:
    try:
        graph = material_graph(material)
    except BadScene as error:
        return Examined([str(error)])
    causes = [*graph_causes(graph), *medium_causes(graph, material), *displacement_causes(graph)]
    if any(step.kind == "sky_texture" for step in graph.steps):
        causes.append("it has a Sky Texture, which Sheaf has only for the world")
    # Both sides emit either way, but a clamp takes more from a side that is not sampled.
    if material.cycles.emission_sampling in ("FRONT", "BACK") and any(map(may_emit, graph.steps)):
        causes.append("only one of its sides is sampled as a light")
    return Examined(causes, graph.attributes() - grid_names(graph), has_volume(graph), is_boundary(graph))


def attribute_causes(placement: Placement, names: Collection[str], frame: Frame) -> Iterator[str]:
    beyond = [name for name in of_meshes(names) if is_beyond_export(placement.data, placement.source, name)]
    for name in (name for name in names if name.startswith("instancer:")):
        try:
            read_object_attribute(placement, name, frame)
        except BeyondExport:
            beyond.append(name)
    yield from (f'Sheaf cannot read its attribute "{name.partition(":")[2]}"' for name in beyond)
    if "tangent:" in names and not stored_name(placement.data, "uv:"):  # Cycles makes up a spherical map.
        yield "it has no UV map, and its material needs tangents"
