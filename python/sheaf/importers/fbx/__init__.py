"""FBX, in text or binary, from version 6 on. ufbx reads it, and evaluates its transforms and curves."""

from ...nodes import Scene
from ..conversion import BadInput, Conversion
from .animation import read_animations
from .cameras import read_cameras
from .lamps import read_lamps
from .library import load
from .materials import Surfaces
from .meshes import Meshes
from .stage import Stage


def read(conversion: Conversion) -> Scene:
    stage = Stage(conversion, load(conversion))
    surfaces = Surfaces(conversion, stage.file)
    meshes = Meshes(stage, surfaces)
    shapes = [node for node in stage.file.nodes if meshes.has_faces(node)]
    if not shapes:
        raise BadInput("it holds no faces" + (", only animation" if len(stage.file.anim_curves) else ""))
    shown = [node for node in shapes if stage.visibility.may_show(node)]
    if not shown:
        raise BadInput(f'all of its meshes are hidden, such as "{stage.name_of(shapes[0])}"')
    for node in shown:
        meshes.place(node)
    cameras, lamps = read_cameras(stage), read_lamps(stage, meshes.spheres)
    animations = read_animations(stage)
    surfaces.take_unused_images()
    conversion.fps = stage.fps
    return Scene(objects=stage.objects, meshes=meshes.nodes, skins=meshes.skins, cameras=cameras, lamps=lamps,
                 materials=surfaces.materials.nodes, images=surfaces.materials.images.nodes,
                 animations=animations)
