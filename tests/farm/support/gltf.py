"""Builds small glTF scenes.

    scene = Gltf()
    red = scene.material(colour=(1, 0, 0), clearcoat={"clearcoatFactor": 1})
    scene.add(sphere(), red, translation=(0, 1, 0))
    scene.add(floor(10), scene.matte(0.5))
    scene.light("point", 10, translation=(0, 3, 0))
    scene.camera(eye=(0, 1, 5), target=(0, 1, 0))
    path = scene.save(tmp_path / "ball.glb")

Methods return the index of what they add, and further keywords go into its JSON as they are. `scene.json` is
the document, for whatever has no method. A shape is a dict of arrays: "indices" and glTF's attributes.
This needs only numpy, so that benchmarks can use it too.
"""

import base64
import json
import struct
import zlib
from pathlib import Path
from urllib.parse import quote

import numpy as np

COMPONENT_TYPES = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125,
                   "float32": 5126}
ELEMENT_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
NEAREST, LINEAR = 9728, 9729
REPEAT, CLAMP, MIRROR = 10497, 33071, 33648
MATERIAL_EXTENSIONS = ("anisotropy", "clearcoat", "diffuse_transmission", "emissive_strength", "ior",
                       "iridescence", "pbrSpecularGlossiness", "sheen", "specular", "transmission", "unlit",
                       "volume")


def quad(width=2, height=None, centre=(0, 0, 0)):
    """In the XY plane, facing +Z, with a texture upright on it."""
    corners = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) * (width / 2, (height or width) / 2,
                                                                            0)
    return {"POSITION": corners + centre, "NORMAL": np.array([(0., 0, 1)] * 4),
            "TEXCOORD_0": np.array([(0., 1), (1, 1), (1, 0), (0, 0)]),
            "indices": np.array([0, 1, 2, 0, 2, 3])}


def turned(shape, matrix):
    """The shape after a 3 by 3 rotation."""
    return {**shape, **{name: shape[name] @ np.transpose(matrix) for name in ("POSITION", "NORMAL")}}


def floor(size=2):
    """In the XZ plane, facing +Y."""
    return turned(quad(size), [(1, 0, 0), (0, 0, 1), (0, -1, 0)])


def joined(*shapes):
    starts = np.cumsum([0] + [len(shape["POSITION"]) for shape in shapes])
    whole = {name: np.concatenate([shape[name] for shape in shapes]) for name in shapes[0]}
    whole["indices"] = np.concatenate([shape["indices"] + start for shape, start in zip(shapes, starts)])
    return whole


def inside_out(shape):
    return {**shape, "NORMAL": -shape["NORMAL"], "indices": shape["indices"][::-1]}


def box(size=2):
    """About the origin, facing outward. `size` is a number, or three."""
    axes = [np.roll(np.eye(3), shift, axis=0) @ np.diag([sign, 1, sign]) for shift in range(3)
            for sign in (1, -1)]
    cube = joined(*(turned(quad(centre=(0, 0, 1)), matrix) for matrix in axes))
    return {**cube, "POSITION": cube["POSITION"] * size / 2}


def grid_indices(rows, columns):
    """Triangles over (rows + 1) by (columns + 1) vertices, facing whoever sees the first row on top."""
    corner = (np.arange(rows, dtype=np.uint32)[:, None] * (columns + 1) + np.arange(columns, dtype=np.uint32))
    return (corner.reshape(-1, 1) + np.array([0, columns + 1, 1, 1, columns + 1, columns + 2],
                                             np.uint32)).ravel()


def sphere(radius=1, rings=24):
    """About the origin, with 4 * rings ** 2 triangles."""
    v, u = np.mgrid[0:1:(rings + 1) * 1j, 0:1:(2 * rings + 1) * 1j].reshape(2, -1)
    across = np.where(v < 1, np.sin(np.pi * v), 0)
    around = 2 * np.pi * (u % 1)
    normals = np.stack([across * np.sin(around), np.cos(np.pi * v), across * np.cos(around)], axis=1)
    return {"POSITION": normals * radius, "NORMAL": normals, "TEXCOORD_0": np.stack([u, v], axis=1),
            "indices": grid_indices(rings, 2 * rings)}


def rotation(axis, degrees):
    """A quaternion."""
    half = np.radians(degrees) / 2
    return [*(np.sin(half) * np.array(axis) / np.linalg.norm(axis)), np.cos(half)]


def look_at(eye, target):
    """The matrix of a camera or a light."""
    back = np.subtract(eye, target) / np.linalg.norm(np.subtract(eye, target))
    right = np.cross((0, 1, 0), back) if back[0] or back[2] else np.array([1., 0, 0])
    right /= np.linalg.norm(right)
    return [*right, 0, *np.cross(back, right), 0, *back, 0, *eye, 1]


def png(pixels):
    """From rows of RGB or RGBA bytes."""
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    pixels = np.asarray(pixels, np.uint8)
    height, width, channels = pixels.shape
    header = struct.pack(">IIBBBBB", width, height, 8, {3: 2, 4: 6}[channels], 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")


def rgb(colour):
    """From one number or three."""
    return np.broadcast_to(np.asarray(colour, float), 3).tolist()


def extension_names(value):
    if isinstance(value, dict):
        yield from value.get("extensions", {})
    if isinstance(value, (dict, list)):
        for child in value.values() if isinstance(value, dict) else value:
            yield from extension_names(child)


class Gltf:
    def __init__(self):
        self.json = {"asset": {"version": "2.0"}}
        self.buffer = bytearray()
        self.image_files = []

    def append(self, kind, **fields):
        """Adds to one of the document's lists, leaving out the fields that are None."""
        items = self.json.setdefault(kind, [])
        items.append({key: value for key, value in fields.items() if value is not None})
        return len(items) - 1

    def view(self, data, **fields):
        self.buffer += bytes(-len(self.buffer) % 4)
        offset = len(self.buffer)
        self.buffer += data
        return self.append("bufferViews", buffer=0, byteOffset=offset, byteLength=len(data), **fields)

    def accessor(self, values, **fields):
        """Arrays of one of glTF's types keep it, and all else becomes floats."""
        values = np.asarray(values)
        values = values if values.dtype.name in COMPONENT_TYPES else values.astype(np.float32)
        return self.append("accessors", bufferView=self.view(values.tobytes()), count=len(values),
                           componentType=COMPONENT_TYPES[values.dtype.name],
                           type=ELEMENT_TYPES[values[0].size], **fields)

    def texture(self, pixels, nearest=True, wrap=(REPEAT, REPEAT), transform=None, **fields):
        """Gives a material's reference to it. `pixels` is rows of RGB or RGBA bytes, or a file's bytes."""
        self.image_files.append(pixels if isinstance(pixels, bytes) else png(pixels))
        sampler = self.append("samplers", magFilter=NEAREST if nearest else LINEAR, wrapS=wrap[0],
                              wrapT=wrap[1])
        if transform:
            fields["extensions"] = {"KHR_texture_transform": transform}
        return {"index": self.append("textures", source=len(self.image_files) - 1, sampler=sampler), **fields}

    def material(self, colour=1, metallic=0, roughness=1, alpha=1, emission=None, **fields):
        """A keyword such as `sheen` stands for KHR_materials_sheen. `emission` may be of any strength."""
        pbr = {"baseColorFactor": [*rgb(colour), alpha], "metallicFactor": metallic,
               "roughnessFactor": roughness}
        pbr.update({key: fields.pop(key) for key in ("baseColorTexture", "metallicRoughnessTexture")
                    if key in fields})
        if emission is not None:
            strength = max(1, *rgb(emission))
            fields.update(emissiveFactor=[part / strength for part in rgb(emission)],
                          emissive_strength={"emissiveStrength": strength})
        extensions = {f"KHR_materials_{name}": fields.pop(name) for name in MATERIAL_EXTENSIONS
                      if name in fields}
        extensions.update(fields.pop("extensions", {}))
        return self.append("materials", pbrMetallicRoughness=pbr, extensions=extensions or None, **fields)

    def matte(self, colour=1, **fields):
        """Lambertian."""
        return self.material(colour, specular={"specularFactor": 0}, **fields)

    def unlit(self, colour=1, **fields):
        return self.material(colour, unlit={}, **fields)

    def glowing(self, emission=1, **fields):
        """It emits, and reflects nothing."""
        return self.matte(0, emission=emission, **fields)

    def primitive(self, shape, material=None, **fields):
        """Gives its JSON. In `shape`, an accessor's index may stand for an array."""
        accessors = {}
        for name, values in shape.items():
            if isinstance(values, int):
                accessors[name] = values
            elif name == "indices":
                accessors[name] = self.accessor(np.asarray(values, np.uint32).ravel())
            elif name == "POSITION":
                accessors[name] = self.accessor(values, min=np.nanmin(values, axis=0),
                                                max=np.nanmax(values, axis=0))
            else:
                accessors[name] = self.accessor(values)
        fields.update(indices=accessors.pop("indices", None), material=material, attributes=accessors)
        return {key: value for key, value in fields.items() if value is not None}

    def mesh(self, shape, material=None, **fields):
        return self.append("meshes", primitives=[self.primitive(shape, material, **fields)])

    def node(self, parent=None, **fields):
        node = self.append("nodes", **fields)
        if parent is not None:
            self.json["nodes"][parent].setdefault("children", []).append(node)
        return node

    def add(self, shape, material=None, **fields):
        """A node with a mesh of its own."""
        return self.node(mesh=self.mesh(shape, material), **fields)

    def instances(self, mesh, **attributes):
        """A node with many copies of a mesh, placed by TRANSLATION, ROTATION and SCALE."""
        accessors = {name: self.accessor(values) for name, values in attributes.items()}
        return self.node(mesh=mesh, extensions={"EXT_mesh_gpu_instancing": {"attributes": accessors}})

    def camera(self, eye=(0, 0, 5), target=(0, 0, 0), fov=40, half_height=None, aspect=1, near=1e-3,
               **fields):
        """A node with a camera, which `half_height` makes orthographic."""
        if half_height:
            lens = {"xmag": half_height * aspect, "ymag": half_height, "znear": near, "zfar": 1e9}
            camera = self.append("cameras", type="orthographic", orthographic=lens)
        else:
            lens = {"yfov": np.radians(fov), "aspectRatio": aspect, "znear": near}
            camera = self.append("cameras", type="perspective", perspective=lens)
        return self.node(camera=camera, matrix=look_at(eye, target), **fields)

    def light(self, kind, intensity, colour=1, direction=None, properties=None, **fields):
        """A node with a light. `direction` is the way that it shines, and `properties` go into its JSON."""
        lights = self.json.setdefault("extensions", {}).setdefault("KHR_lights_punctual",
                                                                   {"lights": []})["lights"]
        lights.append({"type": kind, "intensity": intensity, "color": rgb(colour), **(properties or {})})
        if direction is not None:
            position = fields.pop("translation", (0, 0, 0))
            fields["matrix"] = [*look_at((0, 0, 0), direction)[:12], *position, 1]
        return self.node(extensions={"KHR_lights_punctual": {"light": len(lights) - 1}}, **fields)

    def animate(self, node, path, times, values, interpolation="LINEAR", name=None):
        """An animation of one channel."""
        sampler = {"input": self.accessor(times, min=[min(times)], max=[max(times)]),
                   "output": self.accessor(values), "interpolation": interpolation}
        return self.append("animations", name=name, samplers=[sampler],
                           channels=[{"sampler": 0, "target": {"node": node, "path": path}}])

    def variants(self, **materials):
        """Each keyword names a variant, and gives the material that every primitive so far wears in it."""
        self.json.setdefault("extensions", {})["KHR_materials_variants"] = {
            "variants": [{"name": name} for name in materials]}
        mappings = [{"material": material, "variants": [index]} for index,
                    material in enumerate(materials.values())]
        for mesh in self.json["meshes"]:
            for primitive in mesh["primitives"]:
                primitive.setdefault("extensions", {})["KHR_materials_variants"] = {"mappings": mappings}

    def save(self, path, embed=False):
        """A .glb, or a .gltf with its buffer and images beside it or, with `embed`, in it. Gives the path."""
        path = Path(path)
        binary = path.suffix.lower() == ".glb"
        whole = Gltf()
        whole.json = json.loads(json.dumps(self.json, default=lambda value: value.tolist()))
        whole.buffer = bytearray(self.buffer)

        def store(data, name):
            if embed:
                return "data:application/octet-stream;base64," + base64.b64encode(data).decode()
            (path.parent / name).write_bytes(data)
            return quote(name)

        for index, data in enumerate(self.image_files):
            if binary:
                whole.append("images", bufferView=whole.view(data), mimeType="image/png")
            else:
                whole.append("images", uri=store(data, f"{path.stem}-{index}.png"))
        document, buffer = whole.json, whole.buffer
        if buffer:
            whole.append("buffers", byteLength=len(buffer), uri=None if binary
                         else store(buffer, f"{path.stem}.bin"))
        nodes = document.get("nodes", [])
        children = {child for node in nodes for child in node.get("children", [])}
        document.setdefault("scenes",
                            [{"nodes": [node for node in range(len(nodes)) if node not in children]}])
        if used := sorted({*document.get("extensionsUsed", []), *extension_names(document)}):
            document["extensionsUsed"] = used
        write_document(path, json.dumps(document).encode(), buffer if binary else None)
        return path


def write_document(path, text, glb_buffer):
    with open(path, "wb") as file:
        if glb_buffer is None:
            file.write(text)
            return
        text += b" " * (-len(text) % 4)
        glb_buffer += bytes(-len(glb_buffer) % 4)
        file.write(struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(glb_buffer), len(text), b"JSON"))
        file.write(text + struct.pack("<I4s", len(glb_buffer), b"BIN\0"))
        file.write(glb_buffer)
