"""Collada 1.4 and 1.5. Expat parses the XML, and these modules read what the specification makes of it.

pycollada, the format's library for Python, plays no animation and names no line in its errors, and it loses
all the meshes of a file that has decimal commas.
"""

from ...nodes import Scene
from ..conversion import BadInput, Conversion
from .animation import read_animations
from .document import Document
from .optics import read_cameras, read_lamps
from .stage import Stage


def read(conversion: Conversion) -> Scene:
    stage = Stage(conversion, Document(conversion.path))
    if not stage.meshes.nodes:
        raise BadInput("its scene holds no faces")
    cameras, lamps = read_cameras(stage), read_lamps(stage)
    materials = stage.meshes.effects.materials
    return Scene(objects=stage.objects, meshes=stage.meshes.nodes, skins=stage.skins, cameras=cameras,
                 lamps=lamps, materials=materials.nodes, images=materials.images.nodes,
                 animations=read_animations(stage))
