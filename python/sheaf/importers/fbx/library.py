"""Loading a file with ufbx, and turning its values into NumPy's.

The bindings of ufbx 0.0.5 miscount references and give only some lists in bulk. `make_immortal` and `view`
work round that through ctypes, and so must be looked at whenever the version changes.
"""

import codecs
import ctypes
from typing import Any

import numpy as np
import ufbx
from numpy.typing import NDArray

from ..conversion import BadInput, Conversion
from .damage import BINARY_MAGIC, describe_damage, ends_early

Array = NDArray[Any]

OPTIONS = dict(
    file_format=ufbx.FileFormat.FBX,
    # The root takes the change of axes and units, so all else stays in the file's own.
    target_axes=ufbx.axes_right_handed_y_up, target_unit_meters=1.0,
    # With helper nodes, every node simply inherits its parent's matrix, as Sheaf's objects do.
    inherit_mode_handling=ufbx.InheritModeHandling.HELPER_NODES,
    use_blender_pbr_material=True, clean_skin_weights=True, skip_mesh_parts=True, node_depth_limit=4000)

CAUSES = {
    ufbx.EmptyFileError: "the file is empty",
    ufbx.TruncatedFileError: "the file is cut off",
    ufbx.OutOfMemoryError: "it needs more memory than there is",
    ufbx.NodeDepthLimitError: f"its nodes are nested more than {OPTIONS['node_depth_limit']:,} deep",
}
# The other warnings are about what does not show.
DAMAGE = {ufbx.WarningType.TRUNCATED_ARRAY, ufbx.WarningType.MISSING_GEOMETRY_DATA,
          ufbx.WarningType.UNSUPPORTED_VERSION, ufbx.WarningType.BAD_BASE64_CONTENT}

# The elements of ufbx's lists, as its C structs have them.
LAYOUTS: dict[type, Any] = {
    ufbx.BoolList: "?", ufbx.Uint32List: "u4", ufbx.RealList: "f8", ufbx.FaceList: "2u4",
    ufbx.Vec2List: "2f8", ufbx.Vec3List: "3f8", ufbx.Vec4List: "4f8",
    ufbx.SkinVertexList: [("start", "u4"), ("count", "u4"), ("dual_quaternion_weight", "f8")],
    ufbx.SkinWeightList: [("cluster", "u4"), ("weight", "f8")],
    ufbx.BakedVec3List: [("time", "f8"), ("value", "3f8"), ("flags", "u4")],
    ufbx.BakedQuatList: [("time", "f8"), ("value", "4f8"), ("flags", "u4")],
}
ELEMENTS = {kind: np.dtype(layout, align=True) for kind, layout in LAYOUTS.items()}


def view(items: Any) -> Array:
    """One of ufbx's lists, where it lies. That lasts as long as the scene or the baked animation does."""
    tail = ctypes.c_size_t * 2  # The object ends in the C struct: an address and a count.
    address, count = tail.from_address(id(items) + type(items).__basicsize__ - ctypes.sizeof(tail))
    if count != len(items):
        raise RuntimeError("this is not the version of ufbx that Sheaf needs")
    element = ELEMENTS[type(items)]
    return np.frombuffer((ctypes.c_char * (count * element.itemsize)).from_address(address or 1), element)


def make_immortal(file: ufbx.Scene) -> None:
    """ufbx hands out an element's one object without counting the reference, so Python would free it while it
    is in use. This raises each count beyond what any import can take from it."""
    for element in file.elements:
        ctypes.c_ssize_t.from_address(id(element)).value += 1 << 30


def contents(conversion: Conversion) -> bytes:
    data = conversion.path.read_bytes()
    if data.startswith(BINARY_MAGIC):
        return data
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise BadInput("it is text in UTF-16; save it as UTF-8")
    text = data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"FBXHeaderExtension" in text and ends_early(text):
        raise BadInput("the file is cut off")
    return text


def parse(conversion: Conversion, **options: bool) -> ufbx.Scene:
    with open(conversion.path, "rb") as stream:
        if stream.read(len(BINARY_MAGIC)) == BINARY_MAGIC:  # ufbx takes only a path that is UTF-8.
            file = ufbx.load_file(f"/proc/self/fd/{stream.fileno()}", **OPTIONS, **options)
        else:
            file = ufbx.load_memory(contents(conversion), **OPTIONS, **options)
    make_immortal(file)
    return file


def loads(data: bytes) -> bool:
    try:
        ufbx.load_memory(data, **OPTIONS).free()
    except ufbx.UfbxError:
        return False
    return True


def cause_of(error: Exception, conversion: Conversion) -> str:
    if str(error) == "Not an FBX file":
        is_mangled = contents(conversion).startswith(BINARY_MAGIC)
        return "it is binary, but has been saved or sent as text" if is_mangled else "not an FBX file"
    return CAUSES.get(type(error)) or describe_damage(contents(conversion), loads)


def needs_normals(mesh: ufbx.Mesh) -> bool:
    return not mesh.vertex_normal.exists and bool(view(mesh.edge_smoothing or mesh.face_smoothing).any())


def load(conversion: Conversion) -> ufbx.Scene:
    try:
        file = parse(conversion)
        # To make normals is slow, and a mesh that has neither them nor smoothing is simply flat.
        if any(map(needs_normals, file.meshes)):
            file = parse(conversion, generate_missing_normals=True)
    except ufbx.UfbxError as error:
        raise BadInput(cause_of(error, conversion)) from None
    for warning in file.metadata.warnings:
        if warning.type in DAMAGE:
            conversion.warn(warning.description)
    return file


def active_take(conversion: Conversion) -> str | None:
    """ufbx has its name only in the file's raw tree, which is small without the arrays."""
    file = parse(conversion, ignore_all_content=True, retain_dom=True)
    takes = file.dom_root.find("Takes")
    current = takes.find("Current") if takes else None
    return next((value.value_str for value in current.values), None) if current else None


def is_from(file: ufbx.Scene, program: str) -> bool:
    about = file.metadata
    return any(program in name for name in (about.creator, about.latest_application.name))


def matrix_of(matrix: ufbx.Matrix) -> Array:
    """With four rows."""
    return np.vstack([np.array(matrix).T, (0, 0, 0, 1)])


def per_corner(attribute: Any, corners: Array) -> Array:
    """The values of one of a mesh's attributes."""
    return view(attribute.values).take(view(attribute.indices).take(corners), axis=0)
