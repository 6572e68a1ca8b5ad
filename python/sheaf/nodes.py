"""The node types of Sheaf's scene format. Sheaf refuses a scene that sets a reserved field.

python/generate.py makes this file from common/scene/format/table.h: edit that instead.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, Sequence

from numpy.typing import ArrayLike

from . import fields
from .fields import Node

__all__ = ["Scene", "Object", "Instances", "Mesh", "Part", "Influences", "Target", "Material", "Texture",
           "Image", "Tile", "Camera", "Lamp", "Skin", "Animation", "Track", "Variant", "Shader", "Operation",
           "Input", "Attribute", "Curves", "Volume", "Grid", "LightLinks", "Project", "Override",
           "ProjectFile", "ProjectPath", "Integrator", "ValueTrack"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Scene(Node):
    """The one node of a root. Indices in all other nodes count from 0 in these lists."""

    #: Stands for the scene in messages.
    name: str = ""
    objects: Sequence[Object] = ()
    meshes: Sequence[Mesh] = ()
    materials: Sequence[Material] = ()
    images: Sequence[Image] = ()
    #: The first is the default.
    cameras: Sequence[Camera] = ()
    lamps: Sequence[Lamp] = ()
    skins: Sequence[Skin] = ()
    animations: Sequence[Animation] = ()
    variants: Sequence[Variant] = ()
    shaders: Sequence[Shader] = ()
    volumes: Sequence[Volume] = ()
    #: What rays that leave the scene see, unless `--env` is given.
    world: int | None = None
    #: When even shares of the light have come in, from -1 to 1.
    shutter: ArrayLike | None = None
    #: For Blender to render. The scene then holds nothing else.
    projects: Sequence[Project] = ()
    integrators: Sequence[Integrator] = ()
    #: Rays, by bit: camera, diffuse, glossy, transmission.
    world_hidden_from: int = 0

    NUMBER = 0
    FIELDS = {
        "name": fields.Text(),
        "objects": fields.List("Object"),
        "meshes": fields.List("Mesh"),
        "materials": fields.List("Material"),
        "images": fields.List("Image"),
        "cameras": fields.List("Camera"),
        "lamps": fields.List("Lamp"),
        "skins": fields.List("Skin"),
        "animations": fields.List("Animation"),
        "variants": fields.List("Variant"),
        "shaders": fields.List("Shader"),
        "volumes": fields.List("Volume"),
        "world": fields.Integer(None),
        "shutter": fields.Array("<f4", 1),
        "projects": fields.List("Project"),
        "integrators": fields.List("Integrator"),
        "world_hidden_from": fields.Integer(0),
    }


@dataclass(frozen=True, eq=False, kw_only=True)
class Object(Node):
    """A place in the hierarchy, and what stands there."""

    #: Stands for it in messages.
    name: str = ""
    #: The same in every frame, for labels. 0 is none.
    id: int = 0
    parent: int | None = None
    translation: ArrayLike = (0, 0, 0)
    #: A quaternion (x, y, z, w).
    rotation: ArrayLike = (0, 0, 0, 1)
    scale: ArrayLike = (1, 1, 1)
    #: One, which replaces those three unless a track drives any.
    matrix: ArrayLike | None = None
    #: Other frames' roots may have it elsewhere, or otherwise changed.
    moves: bool = False
    mesh: int | None = None
    lamp: int | None = None
    skin: int | None = None
    #: One for each of its mesh's morph targets.
    weights: ArrayLike | None = None
    #: Copies of its mesh, which stand in its place.
    instances: Sequence[Instances] = ()
    #: Grids, which the media within its mesh read.
    volume: int | None = None
    #: Its matrices in the world, at even steps over the shutter.
    motion: ArrayLike | None = None
    #: Rays, by bit: camera, diffuse, glossy, transmission, volume, shadow.
    hidden_from: int = 0
    #: It cuts a hole in the picture. This and `hidden_from` need shaders.
    holdout: bool = False
    #: On a transparent film, only shadows show on it. It needs shaders.
    shadow_catcher: bool = False
    #: Of its mesh. They need shaders.
    light_links: Sequence[LightLinks] = ()
    #: Replace those of its mesh's parts, in order.
    materials: ArrayLike | None = None
    attributes: Sequence[Attribute] = ()
    #: Cycles' Shadow Terminator.
    terminator_geometry_offset: float = 0.1
    terminator_shading_offset: float = 0
    #: What the Object Index pass shows.
    pass_index: int = 0
    #: With all below it, while no track of `visible` plays.
    hidden: bool = False

    NUMBER = 1
    FIELDS = {
        "name": fields.Text(),
        "id": fields.Integer(0),
        "parent": fields.Integer(None),
        "translation": fields.Numbers("<f8", (0, 0, 0)),
        "rotation": fields.Numbers("<f8", (0, 0, 0, 1)),
        "scale": fields.Numbers("<f8", (1, 1, 1)),
        "matrix": fields.Array("<f8", 12),
        "moves": fields.Flag(),
        "mesh": fields.Integer(None),
        "lamp": fields.Integer(None),
        "skin": fields.Integer(None),
        "weights": fields.Array("<f8", 1),
        "instances": fields.List("Instances"),
        "volume": fields.Integer(None),
        "motion": fields.Array("<f8", 12),
        "hidden_from": fields.Integer(0),
        "holdout": fields.Flag(),
        "shadow_catcher": fields.Flag(),
        "light_links": fields.List("LightLinks"),
        "materials": fields.Array("<u4", 1),
        "attributes": fields.List("Attribute"),
        "terminator_geometry_offset": fields.Numbers("<f4", 0.1),
        "terminator_shading_offset": fields.Numbers("<f4", 0),
        "pass_index": fields.Integer(0),
        "hidden": fields.Flag(),
    }


@dataclass(frozen=True, eq=False, kw_only=True)
class Instances(Node):
    """A table of placements within an object. Its arrays have one length. Give the matrices or any of the
    rest."""

    matrices: ArrayLike | None = None
    translations: ArrayLike | None = None
    rotations: ArrayLike | None = None
    scales: ArrayLike | None = None
    #: Reserved.
    ids: ArrayLike | None = None
    #: For each in turn, as an object's `motion`.
    motion: ArrayLike | None = None
    attributes: Sequence[Attribute] = ()

    NUMBER = 2
    FIELDS = {
        "matrices": fields.Array("<f8", 12),
        "translations": fields.Array("<f4", 3),
        "rotations": fields.Array("<f4", 4),
        "scales": fields.Array("<f4", 3),
        "ids": fields.Array("<u4", 1),
        "motion": fields.Array("<f8", 12),
        "attributes": fields.List("Attribute"),
    }


@dataclass(frozen=True, eq=False, kw_only=True)
class Mesh(Node):
    name: str = ""
    #: Other frames' roots may have other vertices or triangles in its place.
    changes: bool = False
    #: Required.
    parts: Sequence[Part]

    NUMBER = 3
    FIELDS = {
        "name": fields.Text(),
        "changes": fields.Flag(),
        "parts": fields.List("Part"),
    }


@dataclass(frozen=True, eq=False, kw_only=True)
class Part(Node):
    """Triangles or curves of one material. Each array from `positions` to `uv3` has an element for each
    vertex."""

    #: Without one, it wears a material of default values.
    material: int | None = None
    #: One for each of the scene's variants.
    variant_materials: ArrayLike | None = None
    #: Anticlockwise. Without them, vertices are taken in threes.
    triangles: ArrayLike | None = None
    #: Required.
    positions: ArrayLike | None
    #: Of any length. Without them, shading is flat.
    normals: ArrayLike | None = None
    #: With the bitangent's sign. Made by MikkTSpace where needed.
    tangents: ArrayLike | None = None
    #: Linear RGBA, which is clamped to 0 to 1.
    colours: ArrayLike | None = None
    #: (0, 0) is an image's top left corner.
    uv0: ArrayLike | None = None
    uv1: ArrayLike | None = None
    uv2: ArrayLike | None = None
    uv3: ArrayLike | None = None
    influences: Sequence[Influences] = ()
    targets: Sequence[Target] = ()
    #: For each vertex in turn, its offsets at even steps over the shutter.
    motion: ArrayLike | None = None
    attributes: Sequence[Attribute] = ()
    #: Likewise, what is added to its unit normal.
    motion_normals: ArrayLike | None = None
    #: In place of triangles. It then has no normals, tangents or UV sets.
    curves: Sequence[Curves] = ()
    #: Of each vertex's skinning. The rest is linear.
    dual_quaternion_shares: ArrayLike | None = None

    NUMBER = 4
    FIELDS = {
        "material": fields.Integer(None),
        "variant_materials": fields.Array("<u4", 1),
        "triangles": fields.Array("<u4", 3),
        "positions": fields.Array("<f4", 3),
        "normals": fields.Array("<f4", 3),
        "tangents": fields.Array("<f4", 4),
        "colours": fields.Array("<f4", 4),
        "uv0": fields.Array("<f4", 2),
        "uv1": fields.Array("<f4", 2),
        "uv2": fields.Array("<f4", 2),
        "uv3": fields.Array("<f4", 2),
        "influences": fields.List("Influences"),
        "targets": fields.List("Target"),
        "motion": fields.Array("<f4", 3),
        "attributes": fields.List("Attribute"),
        "motion_normals": fields.Array("<f4", 3),
        "curves": fields.List("Curves"),
        "dual_quaternion_shares": fields.Array("<f4", 1),
    }


@dataclass(frozen=True, eq=False, kw_only=True)
class Influences(Node):
    """Four joints for each vertex of a part."""

    #: Required. Positions in the `joints` of the object's skin.
    joints: ArrayLike | None
    #: Required. They need not sum to 1.
    weights: ArrayLike | None

    NUMBER = 5
    FIELDS = {
        "joints": fields.Array("<u2", 4),
        "weights": fields.Array("<f4", 4),
    }


@dataclass(frozen=True, eq=False, kw_only=True)
class Target(Node):
    """A morph target: what a weight of 1 adds to each vertex of a part."""

    positions: ArrayLike | None = None
    normals: ArrayLike | None = None
    tangents: ArrayLike | None = None
    colours: ArrayLike | None = None
    uv0: ArrayLike | None = None
    uv1: ArrayLike | None = None
    uv2: ArrayLike | None = None
    uv3: ArrayLike | None = None

    NUMBER = 6
    FIELDS = {
        "positions": fields.Array("<f4", 3),
        "normals": fields.Array("<f4", 3),
        "tangents": fields.Array("<f4", 4),
        "colours": fields.Array("<f4", 4),
        "uv0": fields.Array("<f4", 2),
        "uv1": fields.Array("<f4", 2),
        "uv2": fields.Array("<f4", 2),
        "uv3": fields.Array("<f4", 2),
    }


@dataclass(frozen=True, eq=False, kw_only=True)
class Material(Node):
    """The standard surface. Its values mean what they do in glTF 2.0 and its KHR_materials extensions."""

    name: str = ""
    #: The same in every frame, for labels. 0 is none.
    id: int = 0
    double_sided: bool = False
    unlit: bool = False
    #: It bounds a volume, so transmitted light refracts and is absorbed.
    solid: bool = False
    #: `specular_colour` is the reflectance at normal incidence.
    specular_glossiness: bool = False
    #: It emits, but hides nothing, and the camera does not see it.
    area_lamp: bool = False
    alpha_mode: Literal["opaque", "mask", "blend"] = "opaque"
    alpha_cutoff: float = 0.5
    base_colour: ArrayLike = (1, 1, 1, 1)
    metallic: float = 1
    roughness: float = 1
    #: In cd/m².
    emission: ArrayLike = (0, 0, 0)
    normal_scale: float = 1
    ior: float = 1.5
    specular: float = 1
    specular_colour: ArrayLike = (1, 1, 1)
    transmission: float = 0
    #: Per unit of length within a solid.
    absorption: ArrayLike = (0, 0, 0)
    diffuse_transmission: float = 0
    diffuse_transmission_colour: ArrayLike = (1, 1, 1)
    clearcoat: float = 0
    clearcoat_roughness: float = 0
    clearcoat_normal_scale: float = 1
    sheen_colour: ArrayLike = (0, 0, 0)
    sheen_roughness: float = 0
    anisotropy: float = 0
    #: In radians.
    anisotropy_rotation: float = 0
    iridescence: float = 0
    iridescence_ior: float = 1.3
    #: Its range, in nanometres.
    iridescence_thickness: ArrayLike = (100, 400)
    #: At most one for each input.
    textures: Sequence[Texture] = ()
    #: A graph, in place of the standard surface.
    shader: int | None = None
    #: Of a solid: 20 over its Abbe number.
    dispersion: float = 0
    #: Of a deep solid, if it scatters.
    scatter_colour: ArrayLike = (0, 0, 0)
    #: The mean cosine of a scattering.
    scatter_anisotropy: float = 0

    NUMBER = 7
    FIELDS = {
        "name": fields.Text(),
        "id": fields.Integer(0),
        "double_sided": fields.Flag(),
        "unlit": fields.Flag(),
        "solid": fields.Flag(),
        "specular_glossiness": fields.Flag(),
        "area_lamp": fields.Flag(),
        "alpha_mode": fields.Choice("opaque", "mask", "blend"),
        "alpha_cutoff": fields.Numbers("<f4", 0.5),
        "base_colour": fields.Numbers("<f4", (1, 1, 1, 1)),
        "metallic": fields.Numbers("<f4", 1),
        "roughness": fields.Numbers("<f4", 1),
        "emission": fields.Numbers("<f4", (0, 0, 0)),
        "normal_scale": fields.Numbers("<f4", 1),
        "ior": fields.Numbers("<f4", 1.5),
        "specular": fields.Numbers("<f4", 1),
        "specular_colour": fields.Numbers("<f4", (1, 1, 1)),
        "transmission": fields.Numbers("<f4", 0),
        "absorption": fields.Numbers("<f4", (0, 0, 0)),
        "diffuse_transmission": fields.Numbers("<f4", 0),
        "diffuse_transmission_colour": fields.Numbers("<f4", (1, 1, 1)),
        "clearcoat": fields.Numbers("<f4", 0),
        "clearcoat_roughness": fields.Numbers("<f4", 0),
        "clearcoat_normal_scale": fields.Numbers("<f4", 1),
        "sheen_colour": fields.Numbers("<f4", (0, 0, 0)),
        "sheen_roughness": fields.Numbers("<f4", 0),
        "anisotropy": fields.Numbers("<f4", 0),
        "anisotropy_rotation": fields.Numbers("<f4", 0),
        "iridescence": fields.Numbers("<f4", 0),
        "iridescence_ior": fields.Numbers("<f4", 1.3),
        "iridescence_thickness": fields.Numbers("<f4", (100, 400)),
        "textures": fields.List("Texture"),
        "shader": fields.Integer(None),
        "dispersion": fields.Numbers("<f4", 0),
        "scatter_colour": fields.Numbers("<f4", (0, 0, 0)),
        "scatter_anisotropy": fields.Numbers("<f4", 0),
    }


@dataclass(frozen=True, eq=False, kw_only=True)
class Texture(Node):
    """An image that multiplies one of a material's inputs, through the channels that glTF gives that
    input."""

    input: Literal[
        "base_colour", "metallic_roughness", "normal", "emission", "specular", "specular_colour",
        "specular_glossiness", "transmission", "diffuse_transmission", "diffuse_transmission_colour",
        "clearcoat", "clearcoat_roughness", "clearcoat_normal", "sheen_colour", "sheen_roughness",
        "anisotropy", "iridescence", "iridescence_thickness"] = "base_colour"
    #: Required.
    image: int | None
    #: From 0 to 3.
    uv_set: int = 0
    wrap_u: Literal["repeat", "clamp", "mirror"] = "repeat"
    wrap_v: Literal["repeat", "clamp", "mirror"] = "repeat"
    #: Texels are not interpolated.
    nearest: bool = False
    #: Of (u, v, 1): two rows.
    transform: ArrayLike = (1, 0, 0, 0, 1, 0)

    NUMBER = 8
    FIELDS = {
        "input": fields.Choice(
            "base_colour", "metallic_roughness", "normal", "emission", "specular", "specular_colour",
            "specular_glossiness", "transmission", "diffuse_transmission", "diffuse_transmission_colour",
            "clearcoat", "clearcoat_roughness", "clearcoat_normal", "sheen_colour", "sheen_roughness",
            "anisotropy", "iridescence", "iridescence_thickness"),
        "image": fields.Integer(None),
        "uv_set": fields.Integer(0),
        "wrap_u": fields.Choice("repeat", "clamp", "mirror"),
        "wrap_v": fields.Choice("repeat", "clamp", "mirror"),
        "nearest": fields.Flag(),
        "transform": fields.Numbers("<f4", (1, 0, 0, 0, 1, 0)),
    }


@dataclass(frozen=True, eq=False, kw_only=True)
class Image(Node):
    """An image file, of its own size and depth. Only shaders heed the fields after `file`."""

    #: Stands for it in messages.
    name: str = ""
    #: It has either this or tiles.
    file: bytes = b""
    #: "sRGB", "Linear Rec.709" or "Non-Color". By default, the file's own.
    colour_space: str = ""
    #: Its colours have been multiplied by its alpha.
    premultiplied: bool = False
    tiles: Sequence[Tile] = ()
    #: Its alpha has nothing to do with its colours.
    channel_packed: bool = False
    #: Its alpha is to be taken as 1.
    opaque: bool = False

    NUMBER = 9
    FIELDS = {
        "name": fields.Text(),
        "file": fields.Asset(),
        "colour_space": fields.Text(),
        "premultiplied": fields.Flag(),
        "tiles": fields.List("Tile"),
        "channel_packed": fields.Flag(),
        "opaque": fields.Flag(),
    }


@dataclass(frozen=True, eq=False, kw_only=True)
class Tile(Node):
    """A UDIM tile of an image."""

    #: Required. From 1001 to 2000.
    number: int
    #: Required.
    file: bytes

    NUMBER = 10
    FIELDS = {
        "number": fields.Integer(0),
        "file": fields.Asset(),
    }


@dataclass(frozen=True, eq=False, kw_only=True)
class Camera(Node):
    """It looks down its object's -Z, with +Y up."""

    name: str = ""
    #: A second name that `--camera` takes.
    alias: str = ""
    #: Required.
    object: int | None
    orthographic: bool = False
    #: Required. Of the view, at distance 1 unless orthographic.
    half_height: float
    #: Width over height. 0 leaves it open.
    aspect: float = 0
    near_clip: float = 0
    #: Right and up, in image heights.
    shift: ArrayLike = (0, 0)
    lens_radius: float = 0
    #: With 0, the middle of the scene is sharp.
    focus_distance: float = 0
    #: 0 is none.
    far_clip: float = 0
    #: The aperture's sides. With fewer than 3, it is round.
    blades: int = 0
    #: In radians, from the right to a side.
    blade_rotation: float = 0
    panorama: Literal["none", "equirectangular", "cube_face", "cylindrical", "fisheye", "equisolid"] = "none"
    #: Of a fisheye, from its axis.
    max_angle: float = 3.141592653589793
    #: For `fisheye`, from power 0 up.
    polynomial: ArrayLike = (0, 1, 0, 0, 0)
    #: Multiplies the aperture's width.
    aperture_aspect: float = 1
    #: A pixel's width in the view, over its height.
    pixel_aspect: float = 1
    #: What holds at another aspect.
    fit: Literal["height", "width", "longer", "both"] = "height"
    #: Left and right change places.
    mirrored: bool = False
    #: Left, right, bottom, top. The rest is empty.
    region: ArrayLike = (0, 1, 0, 1)
    #: What multiplies `half_height`, at even steps over the shutter.
    zoom: ArrayLike | None = None

    NUMBER = 11
    FIELDS = {
        "name": fields.Text(),
        "alias": fields.Text(),
        "object": fields.Integer(None),
        "orthographic": fields.Flag(),
        "half_height": fields.Numbers("<f8", 0),
        "aspect": fields.Numbers("<f8", 0),
        "near_clip": fields.Numbers("<f8", 0),
        "shift": fields.Numbers("<f8", (0, 0)),
        "lens_radius": fields.Numbers("<f8", 0),
        "focus_distance": fields.Numbers("<f8", 0),
        "far_clip": fields.Numbers("<f8", 0),
        "blades": fields.Integer(0),
        "blade_rotation": fields.Numbers("<f8", 0),
        "panorama": fields.Choice(
            "none", "equirectangular", "cube_face", "cylindrical", "fisheye", "equisolid"),
        "max_angle": fields.Numbers("<f8", 3.141592653589793),
        "polynomial": fields.Numbers("<f4", (0, 1, 0, 0, 0)),
        "aperture_aspect": fields.Numbers("<f8", 1),
        "pixel_aspect": fields.Numbers("<f8", 1),
        "fit": fields.Choice("height", "width", "longer", "both"),
        "mirrored": fields.Flag(),
        "region": fields.Numbers("<f4", (0, 1, 0, 1)),
        "zoom": fields.Array("<f8", 1),
    }


@dataclass(frozen=True, eq=False, kw_only=True)
class Lamp(Node):
    name: str = ""
    kind: Literal[
        "point", "spot", "directional", "disc", "sphere", "rectangle", "ellipse", "distant"] = "point"
    #: In candela, or lux if directional or distant.
    intensity: ArrayLike = (1, 1, 1)
    #: 0 is no limit.
    range: float = 0
    #: A spot's, in radians from its axis.
    inner_angle: float = 0
    outer_angle: float = 0.7853981633974483
    #: A directional or distant lamp's, in radians.
    angular_radius: float = 0
    #: A disc's or a sphere's, whatever its object's scale.
    radius: float = 0
    #: Its emission multiplies the intensity.
    shader: int | None = None
    #: A disc or a sphere that fades by a smooth step between the two angles.
    spot: bool = False
    #: Of a rectangle or an ellipse, in its object's space.
    size: ArrayLike = (1, 1)
    #: Of those, in radians from the axis. It keeps their power.
    spread: float = 1.5707963267948966
    #: Rays, by bit: camera, diffuse, glossy, transmission.
    hidden_from: int = 1
    shadowless: bool = False
    #: No scattered ray finds it, so mirrors do not show it.
    only_sampled: bool = False
    #: A path that has made more does not sample it.
    max_bounces: int = 1024
    light_links: Sequence[LightLinks] = ()

    NUMBER = 12
    FIELDS = {
        "name": fields.Text(),
        "kind": fields.Choice(
            "point", "spot", "directional", "disc", "sphere", "rectangle", "ellipse", "distant"),
        "intensity": fields.Numbers("<f8", (1, 1, 1)),
        "range": fields.Numbers("<f8", 0),
        "inner_angle": fields.Numbers("<f8", 0),
        "outer_angle": fields.Numbers("<f8", 0.7853981633974483),
        "angular_radius": fields.Numbers("<f8", 0),
        "radius": fields.Numbers("<f8", 0),
        "shader": fields.Integer(None),
        "spot": fields.Flag(),
        "size": fields.Numbers("<f8", (1, 1)),
        "spread": fields.Numbers("<f8", 1.5707963267948966),
        "hidden_from": fields.Integer(1),
        "shadowless": fields.Flag(),
        "only_sampled": fields.Flag(),
        "max_bounces": fields.Integer(1024),
        "light_links": fields.List("LightLinks"),
    }


@dataclass(frozen=True, eq=False, kw_only=True)
class Skin(Node):
    """Only its joints place a skinned mesh: the transform of the mesh's own object does not."""

    #: Required.
    joints: ArrayLike | None
    #: One for each joint. Without them, each is the identity.
    inverse_binds: ArrayLike | None = None

    NUMBER = 13
    FIELDS = {
        "joints": fields.Array("<u4", 1),
        "inverse_binds": fields.Array("<f8", 12),
    }


@dataclass(frozen=True, eq=False, kw_only=True)
class Animation(Node):
    name: str = ""
    tracks: Sequence[Track] = ()
    value_tracks: Sequence[ValueTrack] = ()

    NUMBER = 14
    FIELDS = {
        "name": fields.Text(),
        "tracks": fields.List("Track"),
        "value_tracks": fields.List("ValueTrack"),
    }


@dataclass(frozen=True, eq=False, kw_only=True)
class Track(Node):
    """Keys for one property of one object. Where `visible` is 0, its mesh and lamp are gone, and all below
    it."""

    #: Required.
    object: int | None
    property: Literal["translation", "rotation", "scale", "weights", "visible"] = "translation"
    interpolation: Literal["linear", "step", "cubic"] = "linear"
    #: Required. In seconds, in rising order.
    times: ArrayLike | None
    #: Required. Key by key. A cubic key is in-tangent, value, out-tangent.
    values: ArrayLike | None

    NUMBER = 15
    FIELDS = {
        "object": fields.Integer(None),
        "property": fields.Choice("translation", "rotation", "scale", "weights", "visible"),
        "interpolation": fields.Choice("linear", "step", "cubic"),
        "times": fields.Array("<f4", 1),
        "values": fields.Array("<f4", 1),
    }


@dataclass(frozen=True, eq=False, kw_only=True)
class Variant(Node):
    """A choice of materials that `--variant` names."""

    name: str = ""

    NUMBER = 16
    FIELDS = {
        "name": fields.Text(),
    }


@dataclass(frozen=True, eq=False, kw_only=True)
class Shader(Node):
    """A graph, as docs/shaders.md explains. Each operation reads only earlier ones, and the last is the
    output."""

    name: str = ""
    #: Required.
    operations: Sequence[Operation]

    NUMBER = 17
    FIELDS = {
        "name": fields.Text(),
        "operations": fields.List("Operation"),
    }


@dataclass(frozen=True, eq=False, kw_only=True)
class Operation(Node):
    name: str = ""
    #: Required. Such as "noise_texture".
    kind: str
    inputs: Sequence[Input] = ()

    NUMBER = 18
    FIELDS = {
        "name": fields.Text(),
        "kind": fields.Text(),
        "inputs": fields.List("Input"),
    }


@dataclass(frozen=True, eq=False, kw_only=True)
class Input(Node):
    """One socket or setting of an operation: a link, or else a constant."""

    #: Required.
    name: str
    #: How many operations back the link begins. 0 is no link.
    source: int = 0
    #: The socket at which it begins.
    output: str = ""
    #: A value, a vector or colour, or a ramp's or curve's samples.
    numbers: ArrayLike | None = None
    #: A mode, or the name of an attribute.
    text: str = ""
    image: int | None = None
    object: int | None = None
    #: Reserved.
    file: bytes = b""

    NUMBER = 19
    FIELDS = {
        "name": fields.Text(),
        "source": fields.Integer(0),
        "output": fields.Text(),
        "numbers": fields.Array("<f4", 1),
        "text": fields.Text(),
        "image": fields.Integer(None),
        "object": fields.Integer(None),
        "file": fields.Asset(),
    }


@dataclass(frozen=True, eq=False, kw_only=True)
class Attribute(Node):
    """Values that a shader reads by name."""

    #: Required.
    name: str
    domain: Literal["vertex", "corner", "face", "curve", "instance", "object"] = "vertex"
    #: From 1 to 4 numbers for each element of the domain.
    width: int = 1
    #: Required.
    values: ArrayLike | None

    NUMBER = 20
    FIELDS = {
        "name": fields.Text(),
        "domain": fields.Choice("vertex", "corner", "face", "curve", "instance", "object"),
        "width": fields.Integer(1),
        "values": fields.Array("<f4", 1),
    }


@dataclass(frozen=True, eq=False, kw_only=True)
class Curves(Node):
    """Makes a part's vertices the points of strands, or the centres of spheres. A ribbon faces each ray."""

    shape: Literal["round", "ribbon", "spheres", "polyline"] = "round"
    #: Required. One for each vertex.
    radii: ArrayLike | None
    #: Each curve's first vertex, rising from 0. Spheres have none.
    starts: ArrayLike | None = None
    #: Up to 4. A ribbon has 2 to this many flat pieces between points.
    subdivisions: int = 2

    NUMBER = 21
    FIELDS = {
        "shape": fields.Choice("round", "ribbon", "spheres", "polyline"),
        "radii": fields.Array("<f4", 1),
        "starts": fields.Array("<u4", 1),
        "subdivisions": fields.Integer(2),
    }


@dataclass(frozen=True, eq=False, kw_only=True)
class Volume(Node):
    """Sparse grids of voxels, in the space of each object that names them."""

    #: Stands for it in messages.
    name: str = ""
    #: Voxels are blended by a cubic B-spline, and not along straight lines.
    cubic: bool = False
    #: Densities are per unit of the object's space, so scaling it up thins them.
    object_space: bool = False
    #: Required.
    grids: Sequence[Grid]

    NUMBER = 22
    FIELDS = {
        "name": fields.Text(),
        "cubic": fields.Flag(),
        "object_space": fields.Flag(),
        "grids": fields.List("Grid"),
    }


@dataclass(frozen=True, eq=False, kw_only=True)
class Grid(Node):
    """Blocks of 8 voxels each way. The one at place P begins at voxel 8 P, and within it z varies fastest."""

    #: Required. The attribute that it is, such as "geometry:density".
    name: str
    #: From a voxel's indices.
    matrix: ArrayLike = (1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0)
    #: 1, 3 or 4 numbers for each voxel.
    width: int = 1
    #: The value where there is no block.
    background: ArrayLike = (0, 0, 0, 0)
    #: The places of the blocks whose voxels differ.
    leaves: ArrayLike | None = None
    #: `width` elements for each leaf, which hold it voxel by voxel.
    values: ArrayLike | None = None
    #: For a width of 1, in place of `values`.
    codes: ArrayLike | None = None
    #: For each leaf of codes: what code 0 stands for, and what each step adds.
    ranges: ArrayLike | None = None
    #: The places of the blocks that have one value throughout.
    tiles: ArrayLike | None = None
    #: `width` for each tile.
    tile_values: ArrayLike | None = None

    NUMBER = 23
    FIELDS = {
        "name": fields.Text(),
        "matrix": fields.Numbers("<f8", (1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0)),
        "width": fields.Integer(1),
        "background": fields.Numbers("<f4", (0, 0, 0, 0)),
        "leaves": fields.Array("<u4", 3),
        "values": fields.Array("<f4", 512),
        "codes": fields.Array("<u2", 512),
        "ranges": fields.Array("<f4", 2),
        "tiles": fields.Array("<u4", 3),
        "tile_values": fields.Array("<f4", 1),
    }


@dataclass(frozen=True, eq=False, kw_only=True)
class LightLinks(Node):
    """Which objects an emitter lights, and which cast its shadows. Sets are numbered from 1 to 16, and 0 is
    none."""

    #: That it is in as an emitter.
    light_set: int = 0
    #: Likewise.
    shadow_set: int = 0
    #: The light sets that do not light it, by bit. Set 1 is the lowest.
    unlit_by: int = 0
    #: The shadow sets whose light goes through it, likewise.
    shadowless_in: int = 0

    NUMBER = 24
    FIELDS = {
        "light_set": fields.Integer(0),
        "shadow_set": fields.Integer(0),
        "unlit_by": fields.Integer(0),
        "shadowless_in": fields.Integer(0),
    }


@dataclass(frozen=True, eq=False, kw_only=True)
class Project(Node):
    """A .blend and the files that it needs. A place is a path within the folder in which a worker lays them
    out."""

    #: Required. The place of the file to open.
    blend: str
    #: Without it, the one that was open when the file was saved.
    scene: str = ""
    #: Without it, all that the scene renders.
    view_layer: str = ""
    overrides: Sequence[Override] = ()
    #: Required. In rising order of place, byte by byte.
    files: Sequence[ProjectFile]
    paths: Sequence[ProjectPath] = ()

    NUMBER = 25
    FIELDS = {
        "blend": fields.Text(),
        "scene": fields.Text(),
        "view_layer": fields.Text(),
        "overrides": fields.List("Override"),
        "files": fields.List("ProjectFile"),
        "paths": fields.List("ProjectPath"),
    }


@dataclass(frozen=True, eq=False, kw_only=True)
class Override(Node):
    """An option that the user gave, so that the job's setting replaces the file's own."""

    #: Required. Such as "samples".
    name: str

    NUMBER = 26
    FIELDS = {
        "name": fields.Text(),
    }


@dataclass(frozen=True, eq=False, kw_only=True)
class ProjectFile(Node):
    #: Required. Names joined by `/`. None is empty, `.` or `..`.
    place: str
    #: Without it, the file is empty.
    content: bytes = b""

    NUMBER = 27
    FIELDS = {
        "place": fields.Text(),
        "content": fields.Asset(),
    }


@dataclass(frozen=True, eq=False, kw_only=True)
class ProjectPath(Node):
    """Where a path that a .blend holds leads. It may stand for a file, a folder, or numbered frames or
    tiles."""

    #: Required. The place of that .blend.
    owner: str
    #: Required. As it is written there, percent-encoded.
    stored: str
    #: Without it, the job does without what the path names.
    place: str = ""

    NUMBER = 28
    FIELDS = {
        "owner": fields.Text(),
        "stored": fields.Text(),
        "place": fields.Text(),
    }


@dataclass(frozen=True, eq=False, kw_only=True)
class Integrator(Node):
    """Cycles' settings that no option gives. All but `exposure` bear only on shaders."""

    filter_glossy: float = 0
    no_reflective_caustics: bool = False
    no_refractive_caustics: bool = False
    #: Above 60, there is no limit.
    transparent_bounces: int = 1024
    #: Multiplies the picture's light.
    exposure: float = 1
    #: A transparent film shows through glass.
    transparent_glass: bool = False
    #: The roughest glass that it does.
    transparent_roughness: float = 0.1
    #: How often media may scatter a path after the first time.
    volume_bounces: int = 250
    #: The Mist pass is 0 up to this distance.
    mist_start: float = 5
    #: It rises to 1 over this one.
    mist_depth: float = 25
    #: It does so by this power.
    mist_exponent: float = 2
    #: The least alpha that has depth and a normal.
    alpha_threshold: float = 0.5

    NUMBER = 29
    FIELDS = {
        "filter_glossy": fields.Numbers("<f4", 0),
        "no_reflective_caustics": fields.Flag(),
        "no_refractive_caustics": fields.Flag(),
        "transparent_bounces": fields.Integer(1024),
        "exposure": fields.Numbers("<f4", 1),
        "transparent_glass": fields.Flag(),
        "transparent_roughness": fields.Numbers("<f4", 0.1),
        "volume_bounces": fields.Integer(250),
        "mist_start": fields.Numbers("<f4", 5),
        "mist_depth": fields.Numbers("<f4", 25),
        "mist_exponent": fields.Numbers("<f4", 2),
        "alpha_threshold": fields.Numbers("<f4", 0.5),
    }


@dataclass(frozen=True, eq=False, kw_only=True)
class ValueTrack(Node):
    """Keys for one number of a material, a lamp or a camera, of which it names just one. Straight lines join
    them."""

    #: Any number but a solid's dispersion and scattering.
    material: int | None = None
    #: Its intensity, range or a spot's angles.
    lamp: int | None = None
    #: From `half_height` to `focus_distance`.
    camera: int | None = None
    #: Required. Such as "base_colour", or "transform" for one of a material's textures.
    field: str
    #: That texture's position in the material's list.
    texture: int = 0
    #: Which of the field's numbers.
    element: int = 0
    #: Required. In seconds, in rising order.
    times: ArrayLike | None
    #: Required. One for each time, within the field's range.
    values: ArrayLike | None

    NUMBER = 30
    FIELDS = {
        "material": fields.Integer(None),
        "lamp": fields.Integer(None),
        "camera": fields.Integer(None),
        "field": fields.Text(),
        "texture": fields.Integer(0),
        "element": fields.Integer(0),
        "times": fields.Array("<f4", 1),
        "values": fields.Array("<f4", 1),
    }
