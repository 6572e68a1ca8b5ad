"""Reads Blender's node trees as if they had no groups, reroutes or muted nodes."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import bpy

from sheaf.shader_nodes import LIMIT_SHADER_OPERATIONS

# From Blender 5 a link is not converted by the sockets that it passes on its way, and an open input of a
# reroute or a muted node gives nothing. Before, such an input gave 0.
INLINES_GROUPS = bpy.app.version >= (5, 0)


class Place(NamedTuple):
    """A node, and the group nodes through which it is reached, from the outermost."""

    node: Any
    groups: tuple[Any, ...] = ()


class Feed(NamedTuple):
    """Where an input gets its value."""

    place: Place | None  # None for a constant
    socket: Any  # an output of that node, or else the input that holds the constant
    types: tuple[str, ...]  # of the sockets that the value passes, from `socket` on. Each change converts it.


def with_identifier(sockets: Any, identifier: str) -> Any:
    return next((socket for socket in sockets if socket.identifier == identifier), None)


def group_output(tree: Any) -> Any:
    return next((node for node in tree.nodes if node.type == "GROUP_OUTPUT" and node.is_active_output), None)


def passed_through(output: Any, groups: tuple[Any, ...]) -> tuple[Any, tuple[Any, ...]] | None:
    """The input that an output merely repeats, which may be None, and its groups. None if the node works."""
    node = output.node
    if node.type == "REROUTE":
        return node.inputs[0], groups
    if node.mute:
        sources = (link.from_socket for link in node.internal_links if link.to_socket == output)
        return next(sources, None), groups
    if node.type == "GROUP":
        sink = node.node_tree and group_output(node.node_tree)
        return sink and with_identifier(sink.inputs, output.identifier), (*groups, node)
    if node.type == "GROUP_INPUT":
        return (with_identifier(groups[-1].inputs, output.identifier) if groups else None), groups[:-1]
    return None


class Wiring:
    """Follows links. It indexes each tree once, since Blender searches all of a tree for a socket's links."""

    def __init__(self) -> None:
        self._sources: dict[Any, dict[Any, Any]] = {}

    def _linked_to(self, socket: Any) -> Any:
        tree = socket.id_data
        if tree not in self._sources:
            self._sources[tree] = {link.to_socket: link.from_socket for link in tree.links
                                   if link.is_valid and not link.is_muted and link.from_socket.enabled}
        return self._sources[tree].get(socket)

    def feed(self, socket: Any, groups: tuple[Any, ...] = ()) -> Feed:
        """A link that leads nowhere leaves the last input on its way to its own value."""
        unlinked = Feed(None, socket, (socket.type,))
        types = unlinked.types
        while output := self._linked_to(socket):
            through = passed_through(output, groups)
            if through is None:
                kept = types[-1:] if INLINES_GROUPS else types
                return Feed(Place(output.node, groups), output, (output.type, *kept))
            socket, groups = through
            if socket is None:
                break
            types = (socket.type, output.type, *types)
            if not (INLINES_GROUPS and (socket.node.mute or socket.node.type == "REROUTE")):
                unlinked = Feed(None, socket, types)
        return unlinked

    def feeds(self, place: Place) -> Iterator[tuple[Any, Feed]]:
        """Of each input that the node's options leave it."""
        for socket in place.node.inputs:
            if socket.enabled:
                yield socket, self.feed(socket, place.groups)


def all_nodes(tree: Any) -> Iterator[Any]:
    """Also those in groups, each once."""
    trees, pending = {tree}, [tree]
    while pending:
        for node in pending.pop().nodes:
            yield node
            if node.type == "GROUP" and node.node_tree and node.node_tree not in trees:
                trees.add(node.node_tree)
                pending.append(node.node_tree)


def output_node(owner: Any, engine: str = "CYCLES") -> Any:
    """Of a material, a lamp or a world. None if it has no such node, or uses no nodes."""
    return owner.node_tree.get_output_node(engine) if uses_nodes(owner) else None


def outputs_among(nodes: Iterable[Any]) -> list[Any]:
    return [node for node in nodes if node.type in ("OUTPUT_MATERIAL", "OUTPUT_WORLD", "OUTPUT_LIGHT")]


def uses_nodes(owner: Any) -> bool:
    """From Blender 5 everything does, and to ask is deprecated."""
    return bool(owner.node_tree and (bpy.app.version >= (5, 0) or owner.use_nodes))


def reached(wiring: Wiring, output: Any) -> Iterator[Place]:
    """Each working node that feeds an output node, once, however many copies of its group there are.

    Groups within groups can multiply a few nodes into billions, so it stops at the limit of a graph.
    """
    pending, seen, nodes = [Place(output)], {Place(output)}, set()
    while pending:
        place = pending.pop()
        if place.node not in nodes:
            nodes.add(place.node)
            yield place
        for _, feed in wiring.feeds(place):
            if feed.place and feed.place not in seen and len(seen) <= LIMIT_SHADER_OPERATIONS:
                seen.add(feed.place)
                pending.append(feed.place)
