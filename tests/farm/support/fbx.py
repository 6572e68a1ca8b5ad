"""Writes FBX 7.4, as text or in binary. A record is a tuple of its name, its values and its children."""

import struct
import zlib

import numpy as np

TICKS_PER_SECOND = 46186158000
STEPPED, LINEAR, CUBIC = 0x2, 0x4, 0x408  # The cubic keys have tangents of their own, which are flat.
SQUARE = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
KINDS = {str: "KString", int: "int", float: "double", np.int64: "KTime", tuple: "Vector3D"}
ARRAY_CODES = {"float64": b"d", "float32": b"f", "int64": b"l", "int32": b"i"}


def record(name, *values, children=()):
    return name, values, list(children)


def fields(**values):
    return [record(name, value) for name, value in values.items()]


def doubles(values):
    return np.ravel(values).astype(np.float64, copy=False)


def integers(values):
    return np.ravel(values).astype(np.int32, copy=False)


def properties(values):
    """In a name, _ stands for a space unless there is a |."""
    def entry(name, value):
        numbers = map(float, value) if isinstance(value, tuple) else [value]
        name = name if "|" in name else name.replace("_", " ")
        return record("P", name, KINDS[type(value)], "", "A", *numbers)

    return record("Properties70", children=[entry(*each) for each in values.items()])


def layer(kind, mapping, number=0, name="", **arrays):
    reference = "IndexToDirect" if kind == "Material" or len(arrays) > 1 else "Direct"
    return record(f"LayerElement{kind}", number, children=fields(
        Name=name, MappingInformationType=mapping, ReferenceInformationType=reference, **arrays))


def as_text(records):
    def value(each):
        if isinstance(each, np.ndarray):
            return f"*{len(each)} {{\na: {','.join(map(repr, each.tolist()))}\n}}"
        return f'"{each}"' if isinstance(each, str) else str(each)

    return "".join(f"{name}: {', '.join(map(value, values))}" +
                   (f" {{\n{as_text(children)}}}\n" if children else "\n")
                   for name, values, children in records)


def binary_value(value):
    if isinstance(value, np.ndarray):
        packed = zlib.compress(value, 1)
        return ARRAY_CODES[value.dtype.name] + struct.pack("<III", len(value), 1, len(packed)) + packed
    if isinstance(value, (str, bytes)):
        data = "\0\1".join(value.split("::")[::-1]).encode() if isinstance(value, str) else value
        return (b"S" if isinstance(value, str) else b"R") + struct.pack("<I", len(data)) + data
    code, form = {int: (b"I", "<i"), np.int64: (b"L", "<q"), float: (b"D", "<d")}[type(value)]
    return code + struct.pack(form, value)


def append_binary(data, records):
    for name, values, children in records:
        start, encoded = len(data), b"".join(map(binary_value, values))
        data += struct.pack("<IIIB", 0, len(values), len(encoded), len(name)) + name.encode() + encoded
        if children:
            append_binary(data, children)
        struct.pack_into("<I", data, start, len(data))
    data += bytes(13)


class Fbx:
    """By default in metres with +Y up, at 30 frames a second. A method that adds an object gives its id."""

    def __init__(self, creator="FBX SDK/FBX Plugins version 2020.3", **settings):
        self.creator = creator
        self.settings = {"UpAxis": 1, "UpAxisSign": 1, "FrontAxis": 2, "FrontAxisSign": 1, "CoordAxis": 0,
                         "CoordAxisSign": 1, "UnitScaleFactor": 100.0, "TimeMode": 6, **settings}
        self.objects, self.links, self.ending = [], [], []
        self.parent = np.int64(0)  # of the nodes that name none
        self.layer = None  # of the take to which keys go

    def add(self, kind, subtype="", children=(), to=None, as_property=None, name="", props=None):
        number = np.int64(len(self.objects) + 1)
        self.objects.append(record(kind, number, f"{kind}::{name}", subtype,
                                   children=[properties(props or {}), *children]))
        if to is not None:
            self.link(number, to, as_property)
        return number

    def link(self, source, to, as_property=None):
        self.links.append(record("C", "OP", source, to, as_property) if as_property else
                          record("C", "OO", source, to))

    def node(self, *held, parent=None, name="", subtype="Null", **props):
        node = self.add("Model", subtype, to=self.parent if parent is None else parent, name=name,
                        props={"InheritType": 1, **props})
        for each in held:
            self.link(each, node)
        return node

    def attribute(self, subtype, **props):
        return self.add("NodeAttribute", subtype, props=props)

    def mesh(self, points=SQUARE, faces=None, layers=(), name=""):
        """Faces are rows of an array, or by default one that has all the points."""
        indices = np.array([range(len(points))] if faces is None else faces, np.int32)
        indices[:, -1] = ~indices[:, -1]
        listed = [record("Layer", number, children=[record("LayerElement", children=fields(
            Type=kind, TypedIndex=number)) for kind, values, _ in layers if values[0] == number])
            for number in sorted({values[0] for _, values, _ in layers})]
        arrays = fields(Vertices=doubles(points), PolygonVertexIndex=integers(indices))
        return self.add("Geometry", "Mesh", [*arrays, *layers, *listed], name=name)

    def material(self, model="lambert", name="", **props):
        return self.add("Material", children=fields(ShadingModel=model), name=name, props=props)

    def texture(self, material, as_property, relative="", absolute="", content=None, **props):
        names = fields(FileName=absolute, RelativeFilename=relative)
        texture = self.add("Texture", children=names, to=material, as_property=as_property, props=props)
        if content:
            self.add("Video", "Clip", [*names, record("Content", content)], to=texture)
        return texture

    def skin(self, mesh, *clusters, **settings):
        """A cluster is a bone, which was bound at the origin, and the weights of the first points."""
        skin = self.add("Deformer", "Skin", fields(**settings), to=mesh)
        for bone, weights in clusters:
            self.link(bone, self.add("Deformer", "Cluster", to=skin, children=fields(
                Indexes=integers(range(len(weights))), Weights=doubles(weights),
                Transform=doubles(np.eye(4)), TransformLink=doubles(np.eye(4)))))

    def blend_channel(self, mesh, moves, percent=0.0):
        """`moves` has what is added to the first points, for each percentage at which there is a shape."""
        channel = self.add("Deformer", "BlendShapeChannel", fields(FullWeights=doubles(list(moves))),
                           to=self.add("Deformer", "BlendShape", to=mesh), props={"DeformPercent": percent})
        for offsets in moves.values():
            self.add("Geometry", "Shape", to=channel,
                     children=fields(Indexes=integers(range(len(offsets))), Vertices=doubles(offsets)))
        return channel

    def take(self, name="Take", frames=None):
        span = dict(zip(("LocalStart", "LocalStop"), self.ticks(frames))) if frames else {}
        self.layer = self.add("AnimationLayer", to=self.add("AnimationStack", name=name, props=span))

    def ticks(self, frames):
        return np.array(frames, np.int64) * (TICKS_PER_SECOND // 30)

    def keys(self, target, name, values, axis="X", kind=LINEAR, children=(), rest=(0.0, 0.0, 0.0)):
        """`values` are by frame. With an `axis` of None, the property is one number."""
        if self.layer is None:
            self.take()
        defaults = dict(zip(("d|X", "d|Y", "d|Z"), rest)) if axis else {f"d|{name}": 0.0}
        group = self.add("AnimationCurveNode", to=self.layer, props=defaults)
        self.link(group, target, name)
        self.add("AnimationCurve", to=group, as_property=f"d|{axis or name}", children=[*children, *fields(
            KeyTime=self.ticks(list(values)), KeyValueFloat=np.array(list(values.values()), np.float32),
            KeyAttrFlags=integers([kind]), KeyAttrDataFloat=integers([0, 0, 218434821, 0]),
            KeyAttrRefCount=integers([len(values)]))])

    def records(self):
        return [record("FBXHeaderExtension", children=fields(FBXVersion=7400, Creator=self.creator)),
                record("GlobalSettings", children=[properties(self.settings)]),
                record("Objects", children=self.objects), record("Connections", children=self.links),
                *self.ending]

    def text(self):
        return "; FBX 7.4.0 project file\n" + as_text(self.records())

    def binary(self):
        data = bytearray(b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", 7400))
        append_binary(data, self.records())
        return bytes(data)

    def save(self, path):
        path.write_bytes(self.binary())
        return path
