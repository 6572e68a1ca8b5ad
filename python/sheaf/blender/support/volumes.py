"""What volumes hold that Sheaf is not known to match, besides their grids."""

import contextlib
from collections.abc import Iterator
from typing import Any
from weakref import WeakKeyDictionary

import bpy
import numpy as np
from numpy.typing import NDArray

from ..errors import BadScene
from ..export.evaluation import Frame
from ..export.graphs import Graph, Link, Step
from ..export.links import Links
from ..export.mesh_data import read, read_positions
from ..export.placements import Placement
from ..export.visibility import read_appearance
from ..export.world import world_graph

MEDIA = {"principled_volume", "volume_absorption", "volume_coefficients", "volume_scatter"}

# These read a surface or the camera, which a point in a volume has none of.
OF_SURFACES = {"ambient_occlusion", "bevel", "bump", "camera_data", "color_attribute", "fresnel",
               "layer_weight", "normal_map", "tangent", "uv_map", "wireframe"}
# Of the nodes that tell of the point, the outputs that mean the same in both engines.
KNOWN_OUTPUTS = {"geometry": {"position"}, "texture_coordinate": {"generated", "object"},
                 "light_path": {"is_camera_ray", "is_shadow_ray"}}

# As kernels/scene_data.h and kernels/volume/data.h have them. One of the nested ones may be the world.
MAX_NESTED, MAX_VOLUMES = 7, 0xffff
# Of more volumes than this, only so many are looked at for the depth of their overlap.
MAX_COMPARED = 256


def has_volume(graph: Graph) -> bool:
    return "volume" in graph.steps[-1].inputs


def is_boundary(graph: Graph) -> bool:
    return has_volume(graph) and all(step.kind == "transparent_bsdf" for step in graph.upstream("surface"))


def grid_names(graph: Graph) -> set[str]:
    """The attributes that its Principled Volumes seek. Within a mesh, neither engine finds them."""
    return {f"geometry:{text}" for step in graph.steps if step.kind == "principled_volume"
            for text in step.inputs.values() if isinstance(text, str)}


def has_pattern(steps: list[Step]) -> bool:
    return any("texture" in step.kind or step.kind == "geometry" for step in steps)


def medium_causes(graph: Graph, owner: Any) -> Iterator[str]:
    """Of a material or a world."""
    steps = graph.upstream("volume")
    if any(step.kind in MEDIA for step in graph.upstream("surface")):
        yield "Sheaf lacks the glow of a volume shader in a Surface"
    for step in steps:
        if step.kind in OF_SURFACES or step.kind.endswith("_bsdf") or step.kind in ("background", "holdout"):
            yield f'its volume has the node "{step.name}", which is for surfaces'
        for link in (link for link in step.inputs.values() if isinstance(link, Link)):
            source = graph.steps[link.step]
            if link.output not in KNOWN_OUTPUTS.get(source.kind, {link.output}):
                yield f'its volume reads {link.output.replace("_", " ")} from the node "{source.name}"'
        colour = step.inputs.get("color")
        if step.kind == "volume_absorption" and isinstance(colour, tuple) and max(colour) > 1:
            yield "its volume adds to the light that it should absorb"
    if steps and isinstance(owner, bpy.types.World):
        yield "it has a volume"
    elif has_pattern(steps) and (bpy.app.version < (5, 0) or bpy.context.scene.cycles.volume_biased):
        yield "its volume has a pattern, which Cycles marches through in steps"


def world_medium_causes(world: Any) -> Iterator[str]:
    with contextlib.suppress(BadScene):  # That is a finding of its own.
        yield from medium_causes(world_graph(world), world)


def near_clip_box(camera: Any, scene: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    """Round the places where its rays begin, in its own space."""
    data = camera.data
    if data.type == "PANO":
        return np.full(3, -data.clip_start), np.full(3, data.clip_start)
    corners = np.array(data.view_frame(scene=scene))
    if data.type == "PERSP":
        corners *= data.clip_start / -corners[:, 2:]
    corners[:, 2] = -data.clip_start
    return corners.min(0), corners.max(0)


class Volumes:
    """Follows the meshes that hold a volume from frame to frame. Call `note` for each one that is new."""

    def __init__(self) -> None:
        self._boxes: dict[Placement, NDArray[Any]] = {}  # the least and greatest corner of each instance
        self._faces: WeakKeyDictionary[Placement, NDArray[Any]] = WeakKeyDictionary()

    def note(self, placement: Placement, frame: Frame, faces: NDArray[Any] | None = None) -> Iterator[str]:
        """`faces` are the corners of the triangles round a volume of grids, which has no mesh of its own."""
        if faces is not None:
            self._faces[placement] = faces
        points = read_positions(placement.data) if faces is None else faces.reshape(-1, 3)
        low, high = points.min(0), points.max(0)
        turns, shifts = placement.matrices[:, :3, :3], placement.matrices[:, :3, 3]
        centres, reaches = turns @ ((low + high) / 2) + shifts, np.abs(turns) @ ((high - low) / 2)
        self._boxes[placement] = np.stack([centres - reaches, centres + reaches], 1)
        appearance = read_appearance(placement, frame)
        if appearance["holdout"] or appearance["shadow_catcher"]:
            yield "it is a holdout or a shadow catcher, and has a volume"

    def causes(self, frame: Frame, links: Links) -> Iterator[str]:
        """Of the scene."""
        self._boxes = {each: self._boxes[each] for each in frame.placements if each in self._boxes}
        if not self._boxes:
            return
        if links:
            yield "it has both volumes and light or shadow linking"
        boxes = np.concatenate(list(self._boxes.values()))
        if len(boxes) >= MAX_VOLUMES:
            yield f"it has {MAX_VOLUMES} volumes or more"
        elif deepest_overlap(boxes) >= MAX_NESTED:
            yield f"{MAX_NESTED} of its volumes or more may overlap"
        if frame.camera and frame.camera.type == "CAMERA" and self._cut_near_clip(frame):
            yield "the boundary of a volume may pass through the camera's near clip"

    def _cut_near_clip(self, frame: Frame) -> bool:
        camera = frame.camera
        to_world = np.array(camera.matrix_world.normalized())
        low, high = near_clip_box(camera, frame.depsgraph.scene_eval)
        eye, reach = to_world[:3, 3], np.linalg.norm(np.maximum(-low, high))
        for placement, boxes in self._boxes.items():
            is_near = ((boxes[:, 0] <= eye + reach) & (boxes[:, 1] >= eye - reach)).all(1)
            for matrix in placement.matrices[is_near]:
                faces = self._faces[placement] if placement in self._faces else faces_of(placement.data)
                if faces_meet_box(faces, np.linalg.pinv(to_world) @ matrix, low, high):
                    return True
        return False


def faces_of(mesh: Any) -> NDArray[Any]:
    return read_positions(mesh).take(read(mesh.loop_triangles, "vertices", np.int32, 3), axis=0)


def faces_meet_box(faces: NDArray[Any], matrix: NDArray[Any], low: NDArray[Any], high: NDArray[Any]) -> bool:
    """Whether the box meets both the bounds and the plane of some face, after that matrix."""
    corners = faces @ matrix[:3, :3].T + matrix[:3, 3] - (low + high) / 2
    half = (high - low) / 2
    corners = corners[((corners.min(1) <= half) & (corners.max(1) >= -half)).all(1)]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    return bool((np.abs((normals * corners[:, 0]).sum(1)) < np.abs(normals) @ half).any())


def deepest_overlap(boxes: NDArray[Any]) -> int:
    """The most boxes that hold the middle of any one."""
    middles = boxes[::-(-len(boxes) // MAX_COMPARED)].mean(1)
    return max(int(((boxes[:, 0] < middle) & (boxes[:, 1] > middle)).all(1).sum()) for middle in middles)
