"""Writes scenes in Sheaf's own format, which `sheaf render`, `submit` and `info` take as .sheaf files.

    triangle = sheaf.Mesh(parts=[sheaf.Part(positions=[(0, 0, 0), (1, 0, 0), (0, 1, 0)])])
    sheaf.save("triangle.sheaf", sheaf.Scene(meshes=[triangle], objects=[sheaf.Object(mesh=0)]))

docs/scene-format.md describes the nodes.
"""

from .nodes import *  # noqa: F401, F403
from .scene_file import SceneFile as SceneFile, save as save  # noqa: F401
