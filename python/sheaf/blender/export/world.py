"""The world, as a graph."""

from typing import Any

from .changes import identity
from .evaluation import Frame
from .graphs import Graph, light_graph
from .lamps import RAY_KINDS
from .materials import Materials
from .node_trees import uses_nodes


def world_of(scene: Any, view_layer: Any) -> Any:
    """None where there is none."""
    return view_layer.world_override or scene.world


def world_graph(world: Any) -> Graph:
    if world and uses_nodes(world):
        graph = light_graph(world, "world_output")
        for step in (step for step in graph.steps if step.kind == "principled_volume"):  # It has no grids.
            step.inputs = {name: value for name, value in step.inputs.items() if "attribute" not in name}
        return graph
    graph = Graph()
    colour = tuple(world.color) if world else (0, 0, 0)
    graph.add("world_output", surface=graph.add("background", "background", color=colour))
    return graph


class World:
    def __init__(self, materials: Materials) -> None:
        self.shader: int | None = None
        self.hidden_from = 0
        self._materials = materials
        self._shows_sequence = False

    def refresh(self, frame: Frame) -> None:
        world = world_of(frame.depsgraph.scene_eval, frame.depsgraph.view_layer_eval)
        if self.shader is not None and not (world and frame.changes.touch(world) or self._shows_sequence):
            return
        graph = world_graph(world)
        self.shader = self._materials.put_shader(identity(world) if world else "world",
                                                 world.name if world else "(no world)", graph, frame)
        self.hidden_from = sum(1 << bit for bit, kind in enumerate((*RAY_KINDS, "scatter"))
                               if world and not getattr(world.cycles_visibility, kind))
        self._shows_sequence = any(use.image.source == "SEQUENCE" for use in graph.images())
