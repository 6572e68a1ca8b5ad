"""UsdSkel: joints become objects, and blend shapes and their in-betweens morph targets."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
from pxr import Usd, UsdSkel, Vt

import sheaf

from ..conversion import BadInput
from .hierarchy import Place, anchor
from .primvars import Array, are_indices
from .timeline import Rig, matrices_of


class Binding:
    """What deforms one prim."""

    def __init__(self, skinning: Any, skeleton: Any) -> None:
        self.skinning, self.skeleton = skinning, skeleton
        self._path = skinning.GetPrim().GetPath()
        self._animation = skeleton.GetAnimQuery()
        self._shapes = UsdSkel.BlendShapeQuery(UsdSkel.BindingAPI(skinning.GetPrim()))
        self.joints = list(skinning.GetJointOrder() or skeleton.GetJointOrder())
        self.is_skinned = bool(skinning.HasJointInfluences() and self.joints)
        self.keeps_volume = self.is_skinned and skinning.GetSkinningMethod() == "dualQuaternion"
        morphs = skinning.HasBlendShapes() and self._animation
        self.target_count = self._shapes.GetNumSubShapes() if morphs else 0

    def influences(self, point_count: int) -> tuple[Array, Array]:
        """A row of joints and a row of weights for each point."""
        found = self.skinning.ComputeVaryingJointInfluences(point_count)
        if not found or len(found[0]) != point_count * self.skinning.GetNumInfluencesPerComponent():
            raise BadInput(f"{self._path}: its jointIndices and jointWeights do not fit its points")
        joints, weights = (np.array(column).reshape(point_count, -1) for column in found)
        joints = np.where(weights != 0, joints, 0)
        if not are_indices(joints, len(self.joints)):
            raise BadInput(f"{self._path}: jointIndices: an index is out of range: "
                           f"there are {len(self.joints)} joints")
        # Blender gives no weights to the points that no bone moves. They follow the skeleton itself.
        is_loose = ~weights.any(axis=1)
        joints[is_loose, 0], weights[is_loose, 0] = len(self.joints), 1
        return joints, weights

    def targets(self, point_count: int) -> list[Array]:
        """What each target adds to the points."""
        if not self.target_count:
            return []
        targets, moved = [], self._shapes.ComputeBlendShapePointIndices()
        for index, offsets in enumerate(self._shapes.ComputeSubShapePointOffsets()):
            targets.append(np.zeros((point_count, 3), np.float32))
            if offsets:
                shape = self._shapes.GetBlendShapeIndex(index)
                points = np.array(moved[shape]) if moved[shape] else np.arange(point_count)
                if len(points) != len(offsets) or not are_indices(points, point_count):
                    raise BadInput(f"{self._shapes.GetBlendShape(shape).GetPath()}: its offsets do not fit "
                                   f"the {point_count} points of {self._path}")
                targets[-1][points] = np.array(offsets)
        return targets

    def weights(self, time: float) -> Array:
        given = dict(zip(self._animation.GetBlendShapeOrder(),
                         self._animation.ComputeBlendShapeWeights(time) or ()))
        shares, _, targets = self._shapes.ComputeSubShapeWeights(
            Vt.FloatArray([given.get(name, 0) for name in self.skinning.GetBlendShapeOrder()]))
        return np.bincount(np.array(targets, np.int64), np.array(shares), self.target_count)

    def add_weights_track(self, rig: Rig, index: int) -> None:
        if self.target_count and self._animation.BlendShapeWeightsMightBeTimeVarying():
            keys = rig.timeline.keys(self._animation.GetBlendShapeWeightTimeSamples())
            rig.add_track(index, "weights", keys, np.array([self.weights(time) for time in keys]))


def strongest(joints: Array, weights: Array) -> list[tuple[Array, Array]]:
    """In sets of four, as few as hold all that count."""
    order = np.argsort(-weights, axis=1, kind="stable")
    joints, weights = (np.pad(np.take_along_axis(columns, order, axis=1), ((0, 0), (0, -order.shape[1] % 4)))
                       for columns in (joints, weights.clip(0)))
    return [(joints[:, first:first + 4], weights[:, first:first + 4])
            for first in range(0, weights.shape[1], 4) if not first or weights[:, first].any()]


def apply_missing_schemas(stage: Any) -> None:
    """Older files bind skeletons without applying SkelBindingAPI, which OpenUSD has since come to require."""
    prims = [prim for root in stage.Traverse() if root.IsA(UsdSkel.Root) for prim in Usd.PrimRange(root)
             if not prim.HasAPI(UsdSkel.BindingAPI)
             and (prim.GetAuthoredPropertiesInNamespace("skel")
                  or prim.GetAuthoredPropertiesInNamespace("primvars:skel"))]
    with Usd.EditContext(stage, stage.GetSessionLayer()):
        for prim in prims:
            UsdSkel.BindingAPI.Apply(prim)


class Skeletons:
    def __init__(self, rig: Rig, places: Mapping[Any, Place]) -> None:
        """`places` has each skeleton's, by its path."""
        self.skins: list[sheaf.Skin] = []
        self._rig, self._places = rig, places
        self._cache = UsdSkel.Cache()
        self._populated: set[Any] = set()
        self._joints: dict[Any, list[int]] = {}

    def binding_of(self, prim: Any) -> Binding | None:
        if not self._places or not (root := UsdSkel.Root.Find(prim)):
            return None
        if root.GetPath() not in self._populated:
            self._populated.add(root.GetPath())
            self._cache.Populate(root, Usd.TraverseInstanceProxies(Usd.PrimIsActive))
        skinning = self._cache.GetSkinningQuery(prim)
        skeleton = UsdSkel.BindingAPI(prim).GetInheritedSkeleton()
        if not (skinning and skeleton and skeleton.GetPath() in self._places):
            return None
        query = self._cache.GetSkelQuery(skeleton)
        return Binding(skinning, query) if query else None

    def add_skin(self, binding: Binding) -> int:
        skeleton, path = binding.skeleton, binding.skeleton.GetPrim().GetPath()
        if not skeleton.HasBindPose():
            raise BadInput(f"{path}: it lacks a bind transform for each of its joints")
        positions = {name: index for index, name in enumerate(skeleton.GetJointOrder())}
        if path not in self._joints:
            self._joints[path] = self._add_joints(skeleton, self._places[path])
        # The last stands for the skeleton itself, and also serves for any joint that it lacks.
        binds = np.concatenate([matrices_of(skeleton.GetJointWorldBindTransforms()), [np.eye(4)]])
        chosen = [*(positions.get(name, -1) for name in binding.joints), -1]
        inverses = np.linalg.pinv(binds[chosen]) @ matrices_of(
            binding.skinning.GetGeomBindTransform(self._rig.timeline.start))
        joints = np.array(self._joints[path])[chosen]
        self.skins.append(sheaf.Skin(joints=joints, inverse_binds=inverses[:, :3]))
        return len(self.skins) - 1

    def _add_joints(self, skeleton: Any, place: Place) -> list[int]:
        """The joints' objects, and last the skeleton's own."""
        path, names = skeleton.GetPrim().GetPath(), skeleton.GetJointOrder()

        @functools.lru_cache(1)
        def pose(time: float) -> Array:
            if not (transforms := skeleton.ComputeJointLocalTransforms(time)):
                raise BadInput(f"{path}: it lacks a rest transform for each of its joints")
            return matrices_of(transforms)

        def joint_at(joint: int, time: float) -> Array:
            return np.asarray(pose(time)[joint])

        animation, timeline = skeleton.GetAnimQuery(), self._rig.timeline
        keys = np.array([timeline.start])
        if animation and animation.JointTransformsMightBeTimeVarying():
            keys = timeline.keys(animation.GetJointTransformTimeSamples())
        poses = np.array([pose(time) for time in keys])
        base = self._rig.objects.add(sheaf.Object(parent=anchor(place, self._rig)))
        objects: list[int] = []
        for joint, parent in enumerate(skeleton.GetTopology().GetParentIndices()):
            objects.append(self._rig.add_moving(
                f"{path}/{names[joint]}", base if parent < 0 else objects[parent], keys, poses[:, joint],
                functools.partial(joint_at, joint)))
        return [*objects, base]
