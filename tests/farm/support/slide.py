"""A red card that slides sideways, as a .sheaf file with a root for each frame."""

import numpy as np

from .scene_format import nodes

CORNERS = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, -1, 0), (1, 1, 0), (-1, 1, 0)])
CARD = nodes.Mesh(parts=[nodes.Part(positions=CORNERS / 2, material=0)])

# It lies behind the camera, and is large enough for its positions to be an asset.
BALLAST = nodes.Mesh(parts=[nodes.Part(positions=np.random.default_rng(1).random((24000, 3)) + (0, 0, 9))])


def sliding_card(x, ballast=False):
    return nodes.Scene(
        meshes=[CARD] + [BALLAST] * ballast,
        materials=[nodes.Material(base_colour=(1, 0, 0, 1), unlit=True)],
        objects=[nodes.Object(translation=(0, 0, 4))] + [nodes.Object(mesh=1)] * ballast +
                [nodes.Object(mesh=0, translation=(x, 0, 0), moves=True)],
        cameras=[nodes.Camera(name="Front", object=0, half_height=0.5)])


def save_slide(path, places, **options):
    with nodes.SceneFile(path) as file:
        for number, x in places.items():
            file.add(sliding_card(x, **options), number)
    return path
