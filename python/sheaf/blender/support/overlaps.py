"""Large faces that coincide where the camera sees them, and that Sheaf may not draw as Cycles does.

In both engines such faces shadow each other, wherever rounding starts a ray on or under the other face. In a
plane across an axis nothing is rounded, and over many small faces the roundings even out. That leaves large
faces that are tilted or are traced in their own space, each of which is as dark as its own numbers make it.

The boundary of a volume is worse off, in any plane: a ray that crosses it first misses the face that lies in
it, so in Cycles a box of fog can hide the floor on which it stands. Which comes first depends on the tree.

Hidden ones are everywhere, such as the undersides of what stands on a floor. So this casts a few of the
camera's rays at the scene's largest triangles, which takes about the same time in any scene.
"""

import collections
import itertools
from typing import Any

import numpy as np
from mathutils import Vector, bvhtree
from numpy.typing import NDArray

from ..export.changes import identity
from ..export.evaluation import Frame
from ..export.mesh_data import Floats, read, read_positions
from ..export.placements import Placement

TRIANGLES_OF_A_MESH, TRIANGLES_OF_A_SCENE = 512, 20_000
MAX_INSTANCES = 64  # More are a scattering of small things.
MAX_FACES = 200_000  # Those of a finer mesh are small, and to sort them would slow the export.
# A Fibonacci lattice, since a square grid would put a whole row of rays on the edge between two triangles.
RAYS, RAY_STRIDE = 1597, 987
MAX_SHARE = 0.01  # of the picture, which leaves slivers alone
MIN_RAYS = 3  # on a triangle that is large enough to count
# As parts of a triangle's largest coordinate: how far a ray's hit may be off, and a few roundings of a float.
SEARCH, ROUNDING = 1e-5, 2e-7
MAX_CROSSINGS = 8  # of the boundaries of volumes, by one ray

SHADOWED = "faces coincide, and rounding decides how dark that is"
HIDDEN = "a volume's boundary lies in another face, and chance decides which of them a ray meets"


def doubled_areas(triangles: NDArray[Any]) -> Any:
    """As vectors along the normals."""
    return np.cross(triangles[..., 1, :] - triangles[..., 0, :], triangles[..., 2, :] - triangles[..., 0, :])


def lies_over(point: Any, triangles: NDArray[Any]) -> Any:
    """For each triangle, whether the point is within its edges, as seen along its normal."""
    spokes = triangles - np.array(point)
    turns = np.cross(spokes, np.roll(spokes, -1, axis=1))
    return ((turns * doubled_areas(triangles)[:, None]).sum(axis=2) > 0).all(axis=1)


def largest(triangles: Floats, count: int) -> NDArray[np.intp]:
    areas = np.linalg.norm(doubled_areas(triangles), axis=1)
    rows: NDArray[np.intp] = np.flatnonzero(np.isfinite(areas) & (areas > 0))
    if len(rows) > count:
        rows = rows[np.argpartition(areas[rows], -count)[-count:]]
    return rows


def largest_of_mesh(mesh: Any) -> Floats:
    points = read(mesh.attributes[".corner_vert"].data, "value", np.int32)
    triangles: Floats = read_positions(mesh)[points[read(mesh.loop_triangles, "loops", np.int32, 3)]]
    return triangles[largest(triangles, TRIANGLES_OF_A_MESH)]


def placed(triangles: Floats, matrices: NDArray[Any]) -> NDArray[Any]:
    """In the precision of the matrices."""
    corners = triangles.reshape(-1, 3) @ matrices[:, :3, :3].transpose(0, 2, 1) + matrices[:, None, :3, 3]
    return np.reshape(corners, (-1, 3, 3))


def is_unrounded(triangles: Floats, matrices: Floats) -> Any:
    """Whether each lies across an axis, at the same height in Cycles' floats as in Sheaf's doubles."""
    theirs, ours = placed(triangles, matrices), placed(triangles, matrices.astype(float)).astype(np.float32)
    return ((theirs == theirs[:, :1]) & (ours == theirs)).all(axis=1).any(axis=1)


def is_set_in_place(placement: Placement, frame: Frame) -> bool:
    """Whether both engines trace it in world space."""
    original = placement.source.original
    is_shared = original.data.users > 1 and not any(modifier.show_render for modifier in original.modifiers)
    return not (is_shared or placement.instancer or identity(original) in frame.changes.updated)


def camera_rays(camera: Any, scene: Any) -> tuple[Any, Any]:
    """Their origins and directions, in the world."""
    first, second, _, fourth = np.array(camera.data.view_frame(scene=scene))
    numbers = np.arange(RAYS)[:, None]
    down, across = (numbers + 0.5) / RAYS, (numbers * RAY_STRIDE % RAYS + 0.25) / RAYS
    targets = first + down * (second - first) + across * (fourth - first)
    origins = targets * ((1, 1, 0) if camera.data.type == "ORTHO" else 0)
    matrix = np.array(camera.matrix_world.normalized())
    return origins @ matrix[:3, :3].T + matrix[:3, 3], (targets - origins) @ matrix[:3, :3].T


class Overlaps:
    """Follows the meshes from frame to frame. Call `note` for each one that is new, and then `causes`."""

    def __init__(self) -> None:
        self._meshes: dict[int, Floats] = {}  # of this frame, by address
        self._placed: dict[Placement, Floats] = {}
        self._is_exact: dict[Placement, Any] = {}  # for each of those triangles
        self._boundaries: set[Placement] = set()
        self._exact: NDArray[np.bool_] = np.empty(0, bool)  # likewise, for those in the tree
        self._tree: Any = None
        self._triangles: NDArray[np.float64] = np.empty((0, 3, 3))
        self._sizes: list[float] = []  # of each triangle, its largest coordinate
        self._owners: list[Placement] = []  # of each triangle

    def note(self, placement: Placement, frame: Frame, is_boundary: bool) -> None:
        """`is_boundary` says that it only holds a volume, so that rays go on through it."""
        is_fine = len(placement.matrices) > MAX_INSTANCES or len(placement.data.polygons) > MAX_FACES
        if is_fine or not placement.source.visible_camera:
            return
        if (address := placement.data.as_pointer()) not in self._meshes:
            self._meshes[address] = largest_of_mesh(placement.data)
        self._placed[placement] = placed(self._meshes[address], placement.matrices)
        self._is_exact[placement] = is_unrounded(self._meshes[address], placement.matrices) & \
            (is_set_in_place(placement, frame) and not is_boundary)
        if is_boundary:
            self._boundaries.add(placement)

    def causes(self, frame: Frame) -> set[tuple[Placement, str]]:
        self._meshes.clear()
        if frame.fresh is not None:
            self._build(frame.placements)
        if not (self._owners and frame.camera and frame.camera.type == "CAMERA"):
            return set()
        origins, directions = camera_rays(frame.camera, frame.depsgraph.scene_eval)
        stacks = list(filter(None, map(self._stack_along, origins.tolist(), directions.tolist())))
        rays = collections.Counter(index for stack in stacks for index in stack)
        stacks = [stack for stack in stacks
                  if not self._exact[stack].all() and min(rays[index] for index in stack) >= MIN_RAYS]
        if len(stacks) <= MAX_SHARE * len(origins):
            return set()
        groups = {frozenset(self._owners[index] for index in stack) for stack in stacks}
        return {(each, HIDDEN if group & self._boundaries else SHADOWED)
                for group in groups for each in group}

    def _stack_along(self, origin: Any, direction: Any) -> list[int]:
        """The first triangles that the ray meets together, if it gets that far."""
        for _ in range(MAX_CROSSINGS + 1):
            point, _, index, _ = self._tree.ray_cast(origin, direction)
            if index is None:
                break
            if len(stack := self._stack_at(point, index)) > 1:
                return stack
            if self._owners[index] not in self._boundaries:
                break
            origin = point + Vector(direction).normalized() * SEARCH * self._sizes[index]
        return []

    def _build(self, placements: list[Placement]) -> None:
        self._placed = {each: self._placed[each] for each in placements if each in self._placed}
        self._is_exact = {each: self._is_exact[each] for each in self._placed}
        self._boundaries &= self._placed.keys()
        triangles = np.concatenate([np.empty((0, 3, 3), np.float32), *self._placed.values()])
        rows = largest(triangles, TRIANGLES_OF_A_SCENE)
        ends, owners = np.cumsum([len(own) for own in self._placed.values()]), list(self._placed)
        self._owners = [owners[number] for number in np.searchsorted(ends, rows, side="right")]
        self._exact = np.concatenate([np.empty(0, bool), *self._is_exact.values()])[rows]
        self._triangles = triangles[rows].astype(np.float64)
        self._sizes = np.abs(self._triangles).max(axis=(1, 2), initial=0).tolist()
        corners = np.arange(3 * len(rows)).reshape(-1, 3)
        self._tree = bvhtree.BVHTree.FromPolygons(self._triangles.reshape(-1, 3).tolist(), corners.tolist())

    def _stack_at(self, point: Any, hit: int) -> list[int]:
        """The triangles that cover the point, in the plane that was hit. Mere neighbours do not."""
        near = [index for _, _, index, _ in self._tree.find_nearest_range(point, SEARCH * self._sizes[hit])]
        if len(near) < 2:
            return near
        triangles = self._triangles[[hit, *near]]
        normals = doubled_areas(triangles)
        normals *= np.sign(normals @ normals[0])[:, None] / np.linalg.norm(normals, axis=1, keepdims=True)
        heights = ((np.array(point) - triangles[:, 0]) * normals).sum(axis=1)
        in_plane = np.abs(heights[1:] - heights[0]) <= ROUNDING * self._sizes[hit]
        return list(itertools.compress(near, in_plane & lies_over(point, triangles[1:])))
