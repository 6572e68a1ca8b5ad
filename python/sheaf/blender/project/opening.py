"""Opens a project on a worker, so that no path in it leads to a file outside its folder."""

import os
import tempfile
from typing import Any
from urllib.parse import unquote_to_bytes

import bpy

from ..errors import BadScene
from .mirror import Mirror, natural_place
from .nodes import node_trees, string_sources
from .references import references
from .usage import choose_scene, make_current


def cut_computed_paths() -> None:
    """The client refuses a file in which any of these is used."""
    for _, tree in node_trees():
        for node in tree.nodes:
            if None in string_sources(tree, node):
                node.mute = True


def let_sequences_advance() -> None:
    """Before Blender 5, an image in a scene that stays loaded keeps the first frame that it showed."""
    nodes = [node for _, tree in node_trees() for node in tree.nodes]
    for reader in *nodes, *bpy.data.textures:
        image = getattr(reader, "image", None)
        if image and image.source in ("SEQUENCE", "MOVIE") and hasattr(reader, "image_user"):
            reader.image_user.use_auto_refresh = True


def open_project(folder: str, description: dict[str, Any], scripts: bool = False) -> Any:
    """Gives the chosen scene, in which only the chosen view layers are in use. `description` is that of
    common/scene/project.h. The folder is only read, and the mirror is left in the temporary folder."""
    sources = {place: os.path.abspath(f"{folder}/{place}") for place in description["files"]}
    for place, source in sources.items():
        if not os.path.isfile(source):
            raise BadScene(f"the project's file {place} is missing")
    places = {(path["owner"], os.fsdecode(unquote_to_bytes(path["stored"]))): path["place"]
              for path in description["paths"]}
    mirror, scenes = Mirror(tempfile.mkdtemp(prefix="mirror-")), []

    def place_meant(owner: str, stored: str) -> str | None:
        return places.get((owner, stored)) or natural_place(owner, stored)

    def find_library(owner: str, stored: str) -> tuple[str, str] | None:
        place = place_meant(owner, stored)
        return (place, sources[place]) if place and place in sources else None

    def mend() -> None:
        cut_computed_paths()
        let_sequences_advance()
        for reference in references():
            place = place_meant(mirror.place_of(reference.library), reference.stored)
            # Frames and tiles have no file under the name that is stored, so it is their folder that tells.
            is_there = place and os.path.isdir(os.path.dirname(mirror.path(place)))
            mirror.mend(reference, place if is_there else None)
        scenes.append(choose_scene(description["scene"], description["view_layer"]))

    mirror.add_blend(description["blend"], sources[description["blend"]], find_library)
    for place, source in sources.items():
        # Blender opens the index of a geometry nodes' bake for writing too, and ignores one that it cannot.
        mirror.add(place, source, writable=place.endswith(".json"))
    mirror.open(description["blend"], scripts, mend)
    make_current(scenes[0])
    return scenes[0]
