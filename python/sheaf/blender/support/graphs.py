"""What the node trees of materials, lamps and worlds hold that Sheaf is not known to match."""

from collections.abc import Iterator
from typing import Any

from ..export.node_trees import Wiring, output_node, reached

ONLY_IN_EEVEE = ("ShaderNodeShaderToRGB", "ShaderNodeEeveeSpecular")


def eevee_causes(owner: Any) -> Iterator[str]:
    """What only EEVEE draws, in a material or a world."""
    output = output_node(owner, "EEVEE")
    if output and not output_node(owner, "CYCLES"):
        yield "its only output is for EEVEE"
    for place in reached(Wiring(), output) if output else ():
        if place.node.bl_idname in ONLY_IN_EEVEE:
            yield f"only EEVEE draws its {place.node.bl_label} node"


def graph_causes(owner: Any) -> Iterator[str]:
    yield "Sheaf has no shader graphs"
