"""Where everything stands at each frame, read from Blender as it plays the scene.

The exporter samples only an object's own action, between its first and last key, and cannot shear a child. So
it writes no animation, and every object and bone is then moved to the root, with its place in the world.
"""

from collections.abc import Iterator
from typing import Any

import bpy
import numpy
from mathutils import Matrix

from sheaf_common import FOLDER, Json, is_animated

Y_UP = numpy.array([(1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1)])
FLOAT = 5126
SHAPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4"}


class Recording:
    """For each object, bone and shape key, an array of its values: one for each frame, or one for all."""

    def __init__(self, scene: Any) -> None:
        sources = [*bpy.data.objects, *bpy.data.shape_keys, *bpy.data.curves]
        plays = scene.rigidbody_world or any(map(is_animated, sources))
        saved = scene.frame_current
        self.frames = sorted({saved, *(range(scene.frame_start, scene.frame_end + 1) if plays else ())})
        self.saved = self.frames.index(saved)
        self.times = numpy.array(self.frames) * scene.render.fps_base / scene.render.fps
        # With time stretching, a frame shows the keys of another.
        self.keyed_frames = numpy.array(self.frames) * scene.render.frame_map_old / scene.render.frame_map_new
        self.values: dict[Any, Any] = {}
        for number, frame in enumerate(self.frames):
            scene.frame_set(frame)
            for source, value in self.read():
                self.keep(source, number, value)
        scene.frame_set(saved)

    @staticmethod
    def read() -> Iterator[tuple[Any, Any]]:
        for member in bpy.data.objects:
            yield member, member.matrix_world.copy()
            for bone in member.pose.bones if member.pose else ():
                yield bone, member.matrix_world @ bone.matrix
        for keys in bpy.data.shape_keys:
            for key in keys.key_blocks:
                yield key, key.value

    def keep(self, source: Any, number: int, value: Any) -> None:
        values = self.values.setdefault(source, [value])
        if len(values) > 1 or value != values[0]:
            values += [values[0]] * (number - len(values)) + [value]

    def __getitem__(self, source: Any) -> Any:
        return numpy.array(self.values[source])


class Writer:
    """Rearranges a document's nodes, and gives it one animation."""

    def __init__(self, gltf: Json, recording: Recording, blinking: dict[Any, Any]) -> None:
        self.gltf, self.recording, self.blinking = gltf, recording, blinking
        self.roots: list[int] = []
        self.animation: Json = {"name": "scene", "channels": [], "samplers": []}
        self.data = bytearray()
        self.times = self.add_accessor(recording.times.reshape(-1, 1))

    def add_accessor(self, rows: Any) -> int:
        accessors, views = self.gltf.setdefault("accessors", []), self.gltf.setdefault("bufferViews", [])
        data = numpy.asarray(rows, "<f4").tobytes()
        accessors.append({"bufferView": len(views), "componentType": FLOAT, "count": len(rows),
                          "type": SHAPES[len(rows[0])]})
        views.append({"buffer": len(self.gltf.setdefault("buffers", [])), "byteOffset": len(self.data),
                      "byteLength": len(data)})
        self.data += data
        return len(accessors) - 1

    def add_channel(self, index: int, path: str, rows: Any) -> None:
        samplers = self.animation["samplers"]
        self.animation["channels"].append({"sampler": len(samplers), "target": {"node": index, "path": path}})
        samplers.append({"input": self.times, "output": self.add_accessor(rows)})

    def place(self, index: int, matrices: Any) -> None:
        node = self.gltf["nodes"][index]
        for path in ("translation", "rotation", "scale", "matrix"):
            node.pop(path, None)
        self.roots.append(index)
        if len(matrices) == 1:
            node["matrix"] = matrices[0].T.ravel().tolist()
            return
        translations, turns, scales = zip(*(Matrix(matrix).decompose() for matrix in matrices))
        rotations = [(turn.x, turn.y, turn.z, turn.w) for turn in turns]
        for path, rows in ("translation", translations), ("rotation", rotations), ("scale", scales):
            node[path] = list(rows[self.recording.saved])
            self.add_channel(index, path, rows)

    def morph(self, index: int, member: Any) -> None:
        names = self.gltf["meshes"][self.gltf["nodes"][index]["mesh"]].get("extras", {}).get("targetNames",
                                                                                             [])
        weights = [self.recording[member.data.shape_keys.key_blocks[name]] for name in names]
        if any(len(values) > 1 for values in weights):
            self.add_channel(index, "weights",
                             numpy.stack(numpy.broadcast_arrays(*weights), 1).reshape(-1, 1))

    def place_object(self, index: int, member: Any, world: Any) -> None:
        """The exporter has turned meshes to have Y up. Cameras and lights have the same axes in both."""
        node = self.gltf["nodes"][index]
        if member in self.blinking:  # glTF has no keys for visibility, so it shrinks to nothing
            shown = [self.blinking[member].evaluate(frame) < 0.5 for frame in self.recording.keyed_frames]
            world = world * numpy.array([[(size, size, size, 1)] for size in shown])
        aimed = "camera" in node or "KHR_lights_punctual" in node.get("extensions", {})
        self.place(index, Y_UP @ world if aimed else Y_UP @ world @ Y_UP.T)
        if "mesh" in node and member.type == "MESH":
            self.morph(index, member)

    def visit(self, index: int, owner: Any, members: Any, frame: Any) -> bool:
        """Whether the node was moved to the root. `owner` is the nearest object above it. `members` are the
        objects of its scene or instanced collection, which `frame` carries into the world."""
        node = self.gltf["nodes"][index]
        name = node.get("name", "")
        if owner and owner.pose and name in owner.pose.bones and "mesh" not in node:
            self.place(index, Y_UP @ frame @ self.recording[owner.pose.bones[name]])
        else:
            instanced = owner and owner.instance_type == "COLLECTION" and owner.instance_collection
            if instanced and name in instanced.all_objects:
                members = instanced.all_objects
                offset = numpy.array(Matrix.Translation(-instanced.instance_offset))
                frame = frame @ self.recording[owner] @ offset
            if not (owner := members.get(name)):
                return False
            self.place_object(index, owner, frame @ self.recording[owner])
        node["children"] = [child for child in node.get("children", [])
                            if not self.visit(child, owner, members, frame)]
        return True


def complete(gltf: Json, scene: Any, recording: Recording, blinking: dict[Any, Any]) -> None:
    writer, members = Writer(gltf, recording, blinking), dict(scene.objects.items())
    exported = gltf["scenes"][gltf.get("scene", 0)]
    left = [index for index in exported.get("nodes", [])
            if not writer.visit(index, None, members, numpy.eye(4))]
    exported["nodes"] = left + writer.roots
    (FOLDER / "motion.keys").write_bytes(writer.data)
    gltf["buffers"].append({"uri": "motion.keys", "byteLength": len(writer.data)})
    gltf["animations"] = [writer.animation] if writer.animation["channels"] else []
