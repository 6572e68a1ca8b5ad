"""Turns a node tree into a list of the operations in sheaf.shader_nodes.NODES.

What that table lacks is left out, and noted as a loss. So one translation serves both the export and the list
that `--engine auto` trusts.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import bpy

from sheaf.shader_nodes import LIMIT_SHADER_OPERATIONS, NODES

from ..errors import BadScene
from .node_settings import (INERT, KINDS, ImageUse, changed_beyond_table, has_own_mapping, is_idle,
                            read_option, snake)
from .node_trees import INLINES_GROUPS, Feed, Place, Wiring, output_node, outputs_among, uses_nodes
from .profiles import read_profile
from .texture_mapping import is_identity, map_vector

NUMBER_TYPES = ("VALUE", "INT", "BOOLEAN")
SOCKET_TYPES = (*NUMBER_TYPES, "VECTOR", "RGBA", "SHADER")

# The nodes that keep a constant in their first output, and the input that it is in the table.
KEPT_IN_OUTPUT = {"VALUE": "value", "RGB": "color", "NORMAL": "direction"}


class Link(NamedTuple):
    step: int
    output: str


@dataclass
class Step:
    """An operation. An input is a link, a tuple of numbers, a text, an ImageUse or a Blender object."""

    kind: str
    inputs: dict[str, Any]
    name: str = ""


@dataclass
class Graph:
    steps: list[Step] = field(default_factory=list)
    losses: list[str] = field(default_factory=list)

    def add(self, kind: str, output: str = "", **inputs: Any) -> Link:
        self.steps.append(Step(kind, inputs))
        return Link(len(self.steps) - 1, output)

    def upstream(self, name: str) -> list[Step]:
        """The steps that lead to that input of the output."""
        first = self.steps[-1].inputs.get(name)
        reached = {first.step} if isinstance(first, Link) else set()
        for number in reversed(range(len(self.steps))):
            if number in reached:
                inputs = self.steps[number].inputs.values()
                reached |= {link.step for link in inputs if isinstance(link, Link)}
        return [self.steps[number] for number in sorted(reached)]

    def images(self) -> list[ImageUse]:
        return [value for step in self.steps for value in step.inputs.values() if isinstance(value, ImageUse)]

    def attributes(self) -> frozenset[str]:
        """The names of those that it reads."""
        outputs: list[set[str]] = [set() for _ in self.steps]
        names = {"point", "point_normal"} if "true_displacement" in self.steps[-1].inputs else set()
        for step, used in zip(reversed(self.steps), reversed(outputs)):
            row = NODES[step.kind]
            texts = {name: text for name, text in step.inputs.items() if isinstance(text, str)}
            names |= row.attributes(texts, used)
            for link in step.inputs.values():
                if isinstance(link, Link):
                    outputs[link.step].add(link.output)
            for name, socket in row.inputs.items():
                if socket.fallback and name not in step.inputs and is_read(step, name):
                    names |= NODES[socket.fallback[0]].attributes({}, socket.fallback[1:])
        return frozenset(names - {"geometry:"})  # An empty name finds nothing.


def is_read(step: Step, name: str) -> bool:
    """An isotropic BSDF ignores its tangent, so the mesh need not carry what that is made from."""
    return name != "tangent" or step.inputs.get("anisotropic", step.inputs.get("anisotropy")) != (0,)


def constant_of(socket: Any) -> tuple[float, ...] | None:
    if socket.type not in SOCKET_TYPES or socket.type == "SHADER":
        return None
    value = (float(socket.default_value),) if socket.type in NUMBER_TYPES else (*socket.default_value, 0)[:3]
    return (0,) * len(value) if socket.node.mute else value


def takes_fallback(feed: Feed) -> bool:
    """Whether an input such as Normal counts as unlinked. Only from Blender 5 may a group set it."""
    return not feed.place and (feed.socket.hide_value or len(feed.types) == 1 or not INLINES_GROUPS)


def is_no_volume(feed: Feed) -> bool:
    """Cycles 5.2 takes a BSDF in the Volume input for none. With no Surface, only a shadow is left."""
    return bool(bpy.app.version >= (5, 2) and feed.place and feed.place.node.type.startswith("BSDF_"))


def scatters_at_surface(node: Any) -> bool:
    return "VOLUME" not in node.type and any(socket.type == "SHADER" for socket in node.outputs)


def stand_in_inputs(node: Any) -> dict[str, Any]:
    """Of a node that the table lacks, the sockets that a Diffuse BSDF in its place takes over."""
    sockets = {"color": next((socket for socket in node.inputs if socket.type == "RGBA"), None),
               "normal": node.inputs.get("Normal")}
    return {name: socket for name, socket in sockets.items() if socket and scatters_at_surface(node)}


class Translator:
    def __init__(self, owner: Any) -> None:
        self.graph = Graph()
        self._owner = owner
        self._wiring = Wiring()
        self._feeds: dict[Place, list[tuple[Any, Feed]]] = {}
        self._steps: dict[Place, int] = {}

    def translate(self, output: Any) -> None:
        """Each node after those that it reads. A chain may be longer than Python's recursion allows."""
        pending = [Place(output)]
        while pending:
            place = pending[-1]
            if place not in self._feeds:
                self._feeds[place] = self._known_feeds(place)
                pending += [feed.place for _, feed in reversed(self._feeds[place])
                            if feed.place and feed.place not in self._feeds]
            elif pending.pop() not in self._steps:
                self._add_node(place)
            if len(self._feeds) > LIMIT_SHADER_OPERATIONS:
                raise BadScene(f"its graph has more than {LIMIT_SHADER_OPERATIONS} nodes")

    def _lose(self, node: Any, what: str = "") -> None:
        self.graph.losses.append(f"{what and what + ' of '}its {node.bl_label} node")

    def _known_feeds(self, place: Place) -> list[tuple[Any, Feed]]:
        kind = KINDS.get(place.node.bl_idname)
        if not kind:
            return [(socket, self._wiring.feed(socket, place.groups))
                    for socket in stand_in_inputs(place.node).values()]
        feeds = []
        for socket, feed in self._wiring.feeds(place):
            name = snake(socket.identifier)
            if is_idle(place.node, name) or (name == "volume" and is_no_volume(feed)):
                continue
            if name in NODES[kind].inputs:
                feeds.append((socket, feed))
            elif name not in INERT and (feed.place or constant_of(feed.socket) != constant_of(socket)):
                self._lose(place.node, f"the {socket.name} input")
        return feeds

    def _add_node(self, place: Place) -> None:
        node = place.node
        if node.type == "INPUT_VECTOR":  # a constant, which Blender 5 makes as it inlines a group
            x, y, z = ((part,) for part in (*node.vector, 0)[:3])
            self._steps[place] = self.graph.add("combine_xyz", x=x, y=y, z=z).step
            return
        kind = KINDS.get(node.bl_idname)
        if not kind:
            self._lose(node)
            self._steps[place] = self._add_stand_in(place)
            return
        for label in changed_beyond_table(node):
            self._lose(node, f"the {label} setting")
        if node.type == "TEX_IES" and not read_profile(node):
            self._lose(node, "the profile")
        inputs = self._read_options(node, kind)
        for socket, feed in self._feeds[place]:
            name = snake(socket.identifier)
            if not (NODES[kind].inputs[name].fallback and takes_fallback(feed)):
                inputs[name] = self._read_feed(feed, socket)
        if has_own_mapping(node) and not is_identity(node.texture_mapping):
            vector = inputs.get("vector") or self.graph.add(*NODES[kind].inputs["vector"].fallback or ())
            inputs["vector"] = map_vector(node.texture_mapping, vector, self.graph.add)
        if node.type in KEPT_IN_OUTPUT:
            inputs[KEPT_IN_OUTPUT[node.type]] = constant_of(node.outputs[0])
        given = {name: value for name, value in inputs.items() if value is not None}
        self._steps[place] = len(self.graph.steps)
        self.graph.steps.append(Step(kind, given, node.label or node.name))

    def _read_options(self, node: Any, kind: str) -> dict[str, Any]:
        options: dict[str, Any] = {}
        for name, option in NODES[kind].options.items():
            value = read_option(name, node, self._owner)
            if value is None:
                continue
            if option.type == "choice" and value.lower() not in option.choices:
                self._lose(node, f"the choice {value}")
            elif option.type in ("number", "flag"):
                options[name] = (float(value),)
            else:
                options[name] = (value.lower() if option.type == "choice" else
                                 tuple(value) if option.type == "table" else value)
        return options

    def _read_feed(self, feed: Feed, reader: Any) -> Any:
        value = self._link_of(feed) if feed.place else constant_of(feed.socket)
        for before, after in zip(feed.types, feed.types[1:]):
            if value is not None and before != after:
                value = self._convert(value, before, after, reader.node)
        return constant_of(reader) if value is None else value

    def _link_of(self, feed: Feed) -> Link | None:
        step = self._steps[feed.place] if feed.place else -1
        if step < 0:
            return None
        is_stand_in = feed.socket.type == "SHADER" and feed.socket.node.bl_idname not in KINDS
        output = "bsdf" if is_stand_in else snake(feed.socket.identifier)
        if output not in NODES[self.graph.steps[step].kind].outputs:
            self._lose(feed.socket.node, f"the {feed.socket.name} output")
            return None
        return Link(step, output)

    def _add_stand_in(self, place: Place) -> int:
        """For `--engine sheaf`, a surface that Sheaf lacks is a matt one. Any other such node gives -1."""
        if not scatters_at_surface(place.node):
            return -1
        inputs = {name: self._read_feed(feed, socket)
                  for name, (socket, feed) in zip(stand_in_inputs(place.node), self._feeds[place])
                  if feed.place or name == "color"}
        return self.graph.add("diffuse_bsdf", **inputs).step

    def _convert(self, value: Any, before: str, after: str, reader: Any) -> Any:
        if before == "SHADER":
            return None
        if before not in SOCKET_TYPES or after not in SOCKET_TYPES or after == "BOOLEAN":
            self._lose(reader, f"a conversion from {before.lower()} to {after.lower()} ahead")
            return None
        if after not in NUMBER_TYPES:
            wide = value if isinstance(value, Link) or len(value) == 3 else value * 3
            return self.graph.add("emission", "emission", color=wide) if after == "SHADER" else wide
        if before == "RGBA":
            value = self.graph.add("rgb_to_bw", "val", color=value)
        elif before == "VECTOR":
            value = self.graph.add("vector_to_float", "value", vector=value)
        return self.graph.add("float_to_integer", "value", value=value) if after == "INT" else value


def translate(owner: Any, output: Any) -> Graph:
    """Of a material, a lamp or a world. Raises BadScene for a graph that is too large even to go through."""
    if INLINES_GROUPS and all(node.target == "ALL" for node in outputs_among(owner.node_tree.nodes)):
        # Cycles gets this copy, in which Blender has worked out constant nodes by rules that differ from
        # Cycles' own. Python's copy takes no notice of an output that is for one engine, and its nodes live
        # only as long as `inlined` does.
        inlined = owner.inline_shader_nodes()
        output = inlined.node_tree.get_output_node("CYCLES")
    translator = Translator(owner)
    translator.translate(output)
    return translator.graph


def plain_surface(kind: str, **inputs: Any) -> Graph:
    graph = Graph()
    graph.add("material_output", surface=graph.add(kind, next(iter(NODES[kind].outputs)), **inputs))
    return graph


def displace(graph: Graph, also_bump: bool) -> None:
    output = graph.steps.pop()
    output.inputs["true_displacement"] = output.inputs["displacement"]
    if also_bump:
        output.inputs["undisplaced"] = graph.add("undisplace", "offset")
    else:
        del output.inputs["displacement"]
    graph.steps.append(output)


def material_graph(material: Any) -> Graph:
    """As Cycles reads it. None is the material of an empty slot."""
    if not material:
        return plain_surface("principled_bsdf")
    if not uses_nodes(material):
        return plain_surface("diffuse_bsdf", color=tuple(material.diffuse_color[:3]))
    if not (output := output_node(material)):
        return plain_surface("emission", strength=(0,))
    graph = translate(material, output)
    inputs = graph.steps[-1].inputs
    if not isinstance(inputs.get("displacement"), Link):
        inputs.pop("displacement", None)
    elif material.displacement_method != "BUMP":
        displace(graph, also_bump=material.displacement_method == "BOTH")
    if "surface" not in inputs and "volume" not in inputs and output.inputs["Volume"].is_linked:
        bounds = plain_surface("transparent_bsdf").steps
        casts_shadow = is_no_volume(Wiring().feed(output.inputs["Volume"]))
        bounds[-1].inputs["use_transparent_shadow"] = (float(not casts_shadow),)
        return Graph(bounds, graph.losses)
    return graph


def light_graph(owner: Any, kind: str) -> Graph:
    """Of a lamp or a world that uses nodes. `kind` is that of its output."""
    output = output_node(owner)
    return translate(owner, output) if output else Graph([Step(kind, {})])
