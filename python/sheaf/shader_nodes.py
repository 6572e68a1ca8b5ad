"""The shader nodes that Sheaf renders, and the limits of a graph.

python/generate.py makes this file from kernels/shader/nodes.h: edit that instead.
"""

from .shader_rows import NodeKind, Option, Socket

LIMIT_SHADER_OPERATIONS = 4096
LIMIT_SHADER_VALUES = 1000
LIMIT_SHADER_SHIFTS = 16
LIMIT_SHADER_ATTRIBUTES = 64
LIMIT_SHADER_TABLE_NUMBERS = 1000000
LIMIT_LINK_SETS = 16
LIMIT_DISPLACED_POINTS = 16777216
LIMIT_IMAGE_TILES = 1000
LIMIT_ATTRIBUTE_NAMES = 256
LIMIT_GRID_SIDE = 32768
LIMIT_GRID_VOXELS = 4294967296
LIMIT_GRID_BYTES = 4000000000

NODES = {
    "uv_map": NodeKind(
        "ShaderNodeUVMap",
        inputs={},
        options={
            "uv_map": Option("text"),
        },
        outputs={
            "uv": "vector",
        },
        attribute_patterns=(
            ("uv:{uv_map}", None),
        ),
    ),
    "attribute": NodeKind(
        "ShaderNodeAttribute",
        inputs={},
        options={
            "attribute_type": Option("choice", choices=("geometry", "object", "instancer", "view_layer")),
            "attribute_name": Option("text"),
        },
        outputs={
            "color": "color",
            "vector": "vector",
            "fac": "float",
            "alpha": "float",
        },
        attribute_patterns=(
            ("{attribute_type}:{attribute_name}", None),
        ),
    ),
    "color_attribute": NodeKind(
        "ShaderNodeVertexColor",
        inputs={},
        options={
            "layer_name": Option("text"),
        },
        outputs={
            "color": "color",
            "alpha": "float",
        },
        attribute_patterns=(
            ("color:{layer_name}", None),
        ),
    ),
    "object_info": NodeKind(
        "ShaderNodeObjectInfo",
        inputs={},
        options={
            "pass_index": Option("number", 0),
        },
        outputs={
            "location": "vector",
            "color": "color",
            "alpha": "float",
            "object_index": "float",
            "material_index": "float",
            "random": "float",
        },
        attribute_patterns=(
            ("object_color", "color"),
            ("object_alpha", "alpha"),
            ("object_index", "object_index"),
            ("object_random", "random"),
        ),
    ),
    "particle_info": NodeKind(
        "ShaderNodeParticleInfo",
        inputs={},
        options={},
        outputs={
            "index": "float",
            "random": "float",
            "age": "float",
            "lifetime": "float",
            "location": "vector",
            "size": "float",
            "velocity": "vector",
            "angular_velocity": "vector",
        },
        attribute_patterns=(
            ("particle_index", "index"),
            ("particle_random", "random"),
            ("particle_age", "age"),
            ("particle_lifetime", "lifetime"),
            ("particle_location", "location"),
            ("particle_size", "size"),
            ("particle_velocity", "velocity"),
            ("particle_angular_velocity", "angular_velocity"),
        ),
    ),
    "curves_info": NodeKind(
        "ShaderNodeHairInfo",
        inputs={},
        options={},
        outputs={
            "is_strand": "float",
            "intercept": "float",
            "length": "float",
            "thickness": "float",
            "tangent_normal": "vector",
            "random": "float",
        },
        attribute_patterns=(
            ("curve_intercept", "intercept"),
            ("curve_length", "length"),
            ("curve_random", "random"),
        ),
    ),
    "point_info": NodeKind(
        "ShaderNodePointInfo",
        inputs={},
        options={},
        outputs={
            "position": "vector",
            "radius": "float",
            "random": "float",
        },
        attribute_patterns=(
            ("point_random", "random"),
        ),
    ),
    "principled_bsdf": NodeKind(
        "ShaderNodeBsdfPrincipled",
        inputs={
            "base_color": Socket("color", (0.8, 0.8, 0.8)),
            "metallic": Socket("float", (0,)),
            "roughness": Socket("float", (0.5,)),
            "ior": Socket("float", (1.5,)),
            "alpha": Socket("float", (1,)),
            "thin_wall": Socket("float", (0,)),
            "normal": Socket("vector", fallback=("geometry", "normal")),
            "diffuse_roughness": Socket("float", (0,)),
            "subsurface_weight": Socket("float", (0,)),
            "subsurface_radius": Socket("vector", (1, 0.2, 0.1)),
            "subsurface_scale": Socket("float", (0.005,)),
            "subsurface_ior": Socket("float", (1.4,)),
            "subsurface_anisotropy": Socket("float", (0,)),
            "specular_ior_level": Socket("float", (0.5,)),
            "specular_tint": Socket("color", (1, 1, 1)),
            "anisotropic": Socket("float", (0,)),
            "anisotropic_rotation": Socket("float", (0,)),
            "tangent": Socket("vector", fallback=("geometry", "tangent")),
            "transmission_weight": Socket("float", (0,)),
            "coat_weight": Socket("float", (0,)),
            "coat_roughness": Socket("float", (0.03,)),
            "coat_ior": Socket("float", (1.5,)),
            "coat_tint": Socket("color", (1, 1, 1)),
            "coat_normal": Socket("vector", fallback=("geometry", "normal")),
            "sheen_weight": Socket("float", (0,)),
            "sheen_roughness": Socket("float", (0.5,)),
            "sheen_tint": Socket("color", (1, 1, 1)),
            "emission_color": Socket("color", (1, 1, 1)),
            "emission_strength": Socket("float", (0,)),
            "thin_film_thickness": Socket("float", (0,)),
            "thin_film_ior": Socket("float", (1.33,)),
        },
        options={
            "distribution": Option("choice", choices=("multi_ggx", "ggx")),
            "subsurface_method": Option("choice", choices=(
                "random_walk", "random_walk_legacy", "random_walk_skin", "burley")),
            "is_matt_after_diffuse": Option("flag", 0),
        },
        outputs={
            "bsdf": "shader",
        },
    ),
    "diffuse_bsdf": NodeKind(
        "ShaderNodeBsdfDiffuse",
        inputs={
            "color": Socket("color", (0.8, 0.8, 0.8)),
            "roughness": Socket("float", (0,)),
            "normal": Socket("vector", fallback=("geometry", "normal")),
        },
        options={},
        outputs={
            "bsdf": "shader",
        },
    ),
    "glossy_bsdf": NodeKind(
        "ShaderNodeBsdfAnisotropic",
        inputs={
            "color": Socket("color", (0.8, 0.8, 0.8)),
            "roughness": Socket("float", (0.5,)),
            "anisotropy": Socket("float", (0,)),
            "rotation": Socket("float", (0,)),
            "normal": Socket("vector", fallback=("geometry", "normal")),
            "tangent": Socket("vector", fallback=("geometry", "tangent")),
        },
        options={
            "distribution": Option("choice", choices=("multi_ggx", "ggx", "beckmann", "ashikhmin_shirley")),
        },
        outputs={
            "bsdf": "shader",
        },
    ),
    "metallic_bsdf": NodeKind(
        "ShaderNodeBsdfMetallic",
        inputs={
            "base_color": Socket("color", (0.617, 0.577, 0.54)),
            "edge_tint": Socket("color", (0.695, 0.726, 0.77)),
            "ior": Socket("vector", (2.757, 2.513, 2.231)),
            "extinction": Socket("vector", (3.867, 3.404, 3.009)),
            "roughness": Socket("float", (0.5,)),
            "anisotropy": Socket("float", (0,)),
            "rotation": Socket("float", (0,)),
            "normal": Socket("vector", fallback=("geometry", "normal")),
            "tangent": Socket("vector", fallback=("geometry", "tangent")),
            "thin_film_thickness": Socket("float", (0,)),
            "thin_film_ior": Socket("float", (1.33,)),
        },
        options={
            "distribution": Option("choice", choices=("multi_ggx", "ggx", "beckmann")),
            "fresnel_type": Option("choice", choices=("f82", "physical_conductor")),
        },
        outputs={
            "bsdf": "shader",
        },
    ),
    "glass_bsdf": NodeKind(
        "ShaderNodeBsdfGlass",
        inputs={
            "color": Socket("color", (1, 1, 1)),
            "roughness": Socket("float", (0,)),
            "ior": Socket("float", (1.5,)),
            "normal": Socket("vector", fallback=("geometry", "normal")),
            "thin_film_thickness": Socket("float", (0,)),
            "thin_film_ior": Socket("float", (1.33,)),
        },
        options={
            "distribution": Option("choice", choices=("multi_ggx", "ggx", "beckmann")),
        },
        outputs={
            "bsdf": "shader",
        },
    ),
    "refraction_bsdf": NodeKind(
        "ShaderNodeBsdfRefraction",
        inputs={
            "color": Socket("color", (1, 1, 1)),
            "roughness": Socket("float", (0,)),
            "ior": Socket("float", (1.45,)),
            "normal": Socket("vector", fallback=("geometry", "normal")),
        },
        options={
            "distribution": Option("choice", choices=("beckmann", "ggx")),
        },
        outputs={
            "bsdf": "shader",
        },
    ),
    "translucent_bsdf": NodeKind(
        "ShaderNodeBsdfTranslucent",
        inputs={
            "color": Socket("color", (0.8, 0.8, 0.8)),
            "normal": Socket("vector", fallback=("geometry", "normal")),
        },
        options={},
        outputs={
            "bsdf": "shader",
        },
    ),
    "subsurface_scattering": NodeKind(
        "ShaderNodeSubsurfaceScattering",
        inputs={
            "color": Socket("color", (0.8, 0.8, 0.8)),
            "scale": Socket("float", (0.005,)),
            "radius": Socket("vector", (1, 0.2, 0.1)),
            "ior": Socket("float", (1.4,)),
            "roughness": Socket("float", (1,)),
            "anisotropy": Socket("float", (0,)),
            "normal": Socket("vector", fallback=("geometry", "normal")),
        },
        options={
            "falloff": Option("choice", choices=(
                "random_walk", "random_walk_legacy", "random_walk_skin", "burley")),
            "is_matt_after_diffuse": Option("flag", 0),
        },
        outputs={
            "bssrdf": "shader",
        },
    ),
    "sheen_bsdf": NodeKind(
        "ShaderNodeBsdfSheen",
        inputs={
            "color": Socket("color", (0.8, 0.8, 0.8)),
            "roughness": Socket("float", (0.5,)),
            "normal": Socket("vector", fallback=("geometry", "normal")),
        },
        options={
            "distribution": Option("choice", choices=("microfiber", "ashikhmin")),
        },
        outputs={
            "bsdf": "shader",
        },
    ),
    "toon_bsdf": NodeKind(
        "ShaderNodeBsdfToon",
        inputs={
            "color": Socket("color", (0.8, 0.8, 0.8)),
            "size": Socket("float", (0.5,)),
            "smooth": Socket("float", (0,)),
            "normal": Socket("vector", fallback=("geometry", "normal")),
        },
        options={
            "component": Option("choice", choices=("diffuse", "glossy")),
        },
        outputs={
            "bsdf": "shader",
        },
    ),
    "hue_saturation": NodeKind(
        "ShaderNodeHueSaturation",
        inputs={
            "hue": Socket("float", (0.5,)),
            "saturation": Socket("float", (1,)),
            "value": Socket("float", (1,)),
            "fac": Socket("float", (1,)),
            "color": Socket("color", (0.8, 0.8, 0.8)),
        },
        options={},
        outputs={
            "color": "color",
        },
    ),
    "brightness_contrast": NodeKind(
        "ShaderNodeBrightContrast",
        inputs={
            "color": Socket("color", (1, 1, 1)),
            "bright": Socket("float", (0,)),
            "contrast": Socket("float", (0,)),
        },
        options={},
        outputs={
            "color": "color",
        },
    ),
    "gamma": NodeKind(
        "ShaderNodeGamma",
        inputs={
            "color": Socket("color", (1, 1, 1)),
            "gamma": Socket("float", (1,)),
        },
        options={},
        outputs={
            "color": "color",
        },
    ),
    "invert": NodeKind(
        "ShaderNodeInvert",
        inputs={
            "fac": Socket("float", (1,)),
            "color": Socket("color", (0, 0, 0)),
        },
        options={},
        outputs={
            "color": "color",
        },
    ),
    "separate_color": NodeKind(
        "ShaderNodeSeparateColor",
        inputs={
            "color": Socket("color", (0.8, 0.8, 0.8)),
        },
        options={
            "mode": Option("choice", choices=("rgb", "hsv", "hsl")),
        },
        outputs={
            "red": "float",
            "green": "float",
            "blue": "float",
        },
    ),
    "combine_color": NodeKind(
        "ShaderNodeCombineColor",
        inputs={
            "red": Socket("float", (0,)),
            "green": Socket("float", (0,)),
            "blue": Socket("float", (0,)),
        },
        options={
            "mode": Option("choice", choices=("rgb", "hsv", "hsl")),
        },
        outputs={
            "color": "color",
        },
    ),
    "separate_rgb": NodeKind(
        "ShaderNodeSeparateRGB",
        inputs={
            "image": Socket("color", (0.8, 0.8, 0.8)),
        },
        options={},
        outputs={
            "r": "float",
            "g": "float",
            "b": "float",
        },
    ),
    "combine_rgb": NodeKind(
        "ShaderNodeCombineRGB",
        inputs={
            "r": Socket("float", (0,)),
            "g": Socket("float", (0,)),
            "b": Socket("float", (0,)),
        },
        options={},
        outputs={
            "image": "color",
        },
    ),
    "separate_hsv": NodeKind(
        "ShaderNodeSeparateHSV",
        inputs={
            "color": Socket("color", (0.8, 0.8, 0.8)),
        },
        options={},
        outputs={
            "h": "float",
            "s": "float",
            "v": "float",
        },
    ),
    "combine_hsv": NodeKind(
        "ShaderNodeCombineHSV",
        inputs={
            "h": Socket("float", (0,)),
            "s": Socket("float", (0,)),
            "v": Socket("float", (0,)),
        },
        options={},
        outputs={
            "color": "color",
        },
    ),
    "value": NodeKind(
        "ShaderNodeValue",
        inputs={
            "value": Socket("float", (0,)),
        },
        options={},
        outputs={
            "value": "float",
        },
    ),
    "rgb": NodeKind(
        "ShaderNodeRGB",
        inputs={
            "color": Socket("color", (0.5, 0.5, 0.5)),
        },
        options={},
        outputs={
            "color": "color",
        },
    ),
    "rgb_to_bw": NodeKind(
        "ShaderNodeRGBToBW",
        inputs={
            "color": Socket("color", (0.5, 0.5, 0.5)),
        },
        options={},
        outputs={
            "val": "float",
        },
    ),
    "vector_to_float": NodeKind(
        None,
        inputs={
            "vector": Socket("vector", (0, 0, 0)),
        },
        options={},
        outputs={
            "value": "float",
        },
    ),
    "float_to_integer": NodeKind(
        None,
        inputs={
            "value": Socket("float", (0,)),
        },
        options={},
        outputs={
            "value": "float",
        },
    ),
    "world_output": NodeKind(
        "ShaderNodeOutputWorld",
        inputs={
            "surface": Socket("shader"),
            "volume": Socket("shader"),
        },
        options={},
        outputs={},
    ),
    "light_output": NodeKind(
        "ShaderNodeOutputLight",
        inputs={
            "surface": Socket("shader"),
        },
        options={},
        outputs={},
    ),
    "background": NodeKind(
        "ShaderNodeBackground",
        inputs={
            "color": Socket("color", (0.8, 0.8, 0.8)),
            "strength": Socket("float", (1,)),
        },
        options={},
        outputs={
            "background": "shader",
        },
    ),
    "environment_texture": NodeKind(
        "ShaderNodeTexEnvironment",
        inputs={
            "vector": Socket("vector", fallback=("geometry", "position")),
        },
        options={
            "image": Option("image"),
            "projection": Option("choice", choices=("equirectangular", "mirror_ball")),
            "interpolation": Option("choice", choices=("linear", "closest", "cubic", "smart")),
        },
        outputs={
            "color": "color",
        },
    ),
    "sky_texture": NodeKind(
        "ShaderNodeTexSky",
        inputs={
            "vector": Socket("vector", fallback=("texture_coordinate", "generated")),
        },
        options={
            "sky": Option("table", width=3),
            "disc": Option("table", width=3),
            "sun_azimuth": Option("number", 0),
            "sun_elevation": Option("number", 0),
            "sun_radius": Option("number", 0),
        },
        outputs={
            "color": "color",
        },
    ),
    "ies_texture": NodeKind(
        "ShaderNodeTexIES",
        inputs={
            "vector": Socket("vector", (0, 0, 0)),
            "strength": Socket("float", (1,)),
        },
        options={
            "horizontal": Option("table", width=1),
            "vertical": Option("table", width=1),
            "candelas": Option("table", width=1),
        },
        outputs={
            "fac": "float",
        },
    ),
    "geometry": NodeKind(
        "ShaderNodeNewGeometry",
        inputs={},
        options={},
        outputs={
            "position": "vector",
            "normal": "vector",
            "tangent": "vector",
            "true_normal": "vector",
            "incoming": "vector",
            "parametric": "vector",
            "backfacing": "float",
            "pointiness": "float",
            "random_per_island": "float",
        },
        attribute_patterns=(
            ("generated", "tangent"),
            ("pointiness", "pointiness"),
            ("random_per_island", "random_per_island"),
        ),
    ),
    "texture_coordinate": NodeKind(
        "ShaderNodeTexCoord",
        inputs={},
        options={
            "object": Option("object"),
        },
        outputs={
            "generated": "vector",
            "normal": "vector",
            "uv": "vector",
            "object": "vector",
            "camera": "vector",
            "window": "vector",
            "reflection": "vector",
        },
        attribute_patterns=(
            ("generated", "generated"),
            ("uv:", "uv"),
        ),
    ),
    "camera_data": NodeKind(
        "ShaderNodeCameraData",
        inputs={},
        options={},
        outputs={
            "view_vector": "vector",
            "view_z_depth": "float",
            "view_distance": "float",
        },
    ),
    "light_path": NodeKind(
        "ShaderNodeLightPath",
        inputs={},
        options={},
        outputs={
            "is_camera_ray": "float",
            "is_shadow_ray": "float",
            "is_diffuse_ray": "float",
            "is_glossy_ray": "float",
            "is_singular_ray": "float",
            "is_reflection_ray": "float",
            "is_transmission_ray": "float",
            "is_volume_scatter_ray": "float",
            "ray_length": "float",
            "ray_depth": "float",
            "diffuse_depth": "float",
            "glossy_depth": "float",
            "transparent_depth": "float",
            "transmission_depth": "float",
            "portal_depth": "float",
        },
    ),
    "fresnel": NodeKind(
        "ShaderNodeFresnel",
        inputs={
            "ior": Socket("float", (1.5,)),
            "normal": Socket("vector", fallback=("geometry", "normal")),
        },
        options={},
        outputs={
            "fac": "float",
        },
    ),
    "layer_weight": NodeKind(
        "ShaderNodeLayerWeight",
        inputs={
            "blend": Socket("float", (0.5,)),
            "normal": Socket("vector", fallback=("geometry", "normal")),
        },
        options={},
        outputs={
            "fresnel": "float",
            "facing": "float",
        },
    ),
    "wireframe": NodeKind(
        "ShaderNodeWireframe",
        inputs={
            "size": Socket("float", (0.01,)),
        },
        options={
            "use_pixel_size": Option("flag", 0),
        },
        outputs={
            "fac": "float",
        },
    ),
    "volume_info": NodeKind(
        "ShaderNodeVolumeInfo",
        inputs={},
        options={},
        outputs={
            "color": "color",
            "density": "float",
            "flame": "float",
            "temperature": "float",
        },
        attribute_patterns=(
            ("geometry:color", "color"),
            ("geometry:density", "density"),
            ("geometry:flame", "flame"),
            ("geometry:temperature", "temperature"),
        ),
    ),
    "principled_hair_bsdf": NodeKind(
        "ShaderNodeBsdfHairPrincipled",
        inputs={
            "color": Socket("color", (0.017513, 0.005763, 0.002059)),
            "melanin": Socket("float", (0.8,)),
            "melanin_redness": Socket("float", (1,)),
            "tint": Socket("color", (1, 1, 1)),
            "absorption_coefficient": Socket("vector", (0.245531, 0.52, 1.365)),
            "roughness": Socket("float", (0.3,)),
            "radial_roughness": Socket("float", (0.3,)),
            "coat": Socket("float", (0,)),
            "ior": Socket("float", (1.55,)),
            "offset": Socket("float", (0.0349066,)),
            "random_color": Socket("float", (0,)),
            "random_roughness": Socket("float", (0,)),
            "random": Socket("float", fallback=("curves_info", "random")),
        },
        options={
            "model": Option("choice", choices=("chiang",)),
            "parametrization": Option("choice", choices=("color", "melanin", "absorption")),
        },
        outputs={
            "bsdf": "shader",
        },
    ),
    "image_texture": NodeKind(
        "ShaderNodeTexImage",
        inputs={
            "vector": Socket("vector", fallback=("texture_coordinate", "uv")),
        },
        options={
            "image": Option("image"),
            "projection": Option("choice", choices=("flat", "box", "sphere", "tube")),
            "projection_blend": Option("number", 0),
            "interpolation": Option("choice", choices=("linear", "closest", "cubic", "smart")),
            "extension": Option("choice", choices=("repeat", "extend", "clip", "mirror")),
        },
        outputs={
            "color": "color",
            "alpha": "float",
        },
    ),
    "blackbody": NodeKind(
        "ShaderNodeBlackbody",
        inputs={
            "temperature": Socket("float", (6500,)),
        },
        options={},
        outputs={
            "color": "color",
        },
    ),
    "wavelength": NodeKind(
        "ShaderNodeWavelength",
        inputs={
            "wavelength": Socket("float", (500,)),
        },
        options={},
        outputs={
            "color": "color",
        },
    ),
    "light_falloff": NodeKind(
        "ShaderNodeLightFalloff",
        inputs={
            "strength": Socket("float", (100,)),
            "smooth": Socket("float", (0,)),
        },
        options={},
        outputs={
            "quadratic": "float",
            "linear": "float",
            "constant": "float",
        },
    ),
    "math": NodeKind(
        "ShaderNodeMath",
        inputs={
            "value": Socket("float", (0.5,)),
            "value_001": Socket("float", (0.5,)),
            "value_002": Socket("float", (0.5,)),
        },
        options={
            "operation": Option("choice", choices=(
                "add", "subtract", "multiply", "divide", "multiply_add", "power", "absolute", "minimum",
                "maximum", "sign", "round", "floor", "ceil", "fract", "modulo", "wrap", "snap", "sine",
                "cosine", "tangent", "logarithm", "sqrt", "inverse_sqrt", "exponent", "less_than",
                "greater_than", "compare", "smooth_min", "smooth_max", "trunc", "floored_modulo", "pingpong",
                "arcsine", "arccosine", "arctangent", "arctan2", "sinh", "cosh", "tanh", "radians",
                "degrees")),
            "use_clamp": Option("flag", 0),
            "infinite_powers": Option("flag", 0),
        },
        outputs={
            "value": "float",
        },
    ),
    "vector_math": NodeKind(
        "ShaderNodeVectorMath",
        inputs={
            "vector": Socket("vector", (0, 0, 0)),
            "vector_001": Socket("vector", (0, 0, 0)),
            "vector_002": Socket("vector", (0, 0, 0)),
            "scale": Socket("float", (1,)),
        },
        options={
            "operation": Option("choice", choices=(
                "add", "subtract", "multiply", "divide", "multiply_add", "power", "absolute", "minimum",
                "maximum", "sign", "round", "floor", "ceil", "fraction", "modulo", "wrap", "snap", "sine",
                "cosine", "tangent", "cross_product", "project", "reflect", "refract", "faceforward", "scale",
                "normalize", "dot_product", "distance", "length")),
            "infinite_powers": Option("flag", 0),
        },
        outputs={
            "vector": "vector",
            "value": "float",
        },
    ),
    "map_range": NodeKind(
        "ShaderNodeMapRange",
        inputs={
            "value": Socket("float", (1,)),
            "from_min": Socket("float", (0,)),
            "from_max": Socket("float", (1,)),
            "to_min": Socket("float", (0,)),
            "to_max": Socket("float", (1,)),
            "steps": Socket("float", (4,)),
            "vector": Socket("vector", (0, 0, 0)),
            "from_min_float3": Socket("vector", (0, 0, 0)),
            "from_max_float3": Socket("vector", (1, 1, 1)),
            "to_min_float3": Socket("vector", (0, 0, 0)),
            "to_max_float3": Socket("vector", (1, 1, 1)),
            "steps_float3": Socket("vector", (4, 4, 4)),
        },
        options={
            "data_type": Option("choice", choices=("float", "float_vector")),
            "interpolation_type": Option("choice", choices=(
                "linear", "stepped", "smoothstep", "smootherstep")),
            "clamp": Option("flag", 1),
        },
        outputs={
            "result": "float",
            "vector": "vector",
        },
    ),
    "clamp": NodeKind(
        "ShaderNodeClamp",
        inputs={
            "value": Socket("float", (1,)),
            "min": Socket("float", (0,)),
            "max": Socket("float", (1,)),
        },
        options={
            "clamp_type": Option("choice", choices=("minmax", "range")),
        },
        outputs={
            "result": "float",
        },
    ),
    "mix": NodeKind(
        "ShaderNodeMix",
        inputs={
            "factor_float": Socket("float", (0.5,)),
            "factor_vector": Socket("vector", (0.5, 0.5, 0.5)),
            "a_float": Socket("float", (0,)),
            "b_float": Socket("float", (0,)),
            "a_vector": Socket("vector", (0, 0, 0)),
            "b_vector": Socket("vector", (0, 0, 0)),
            "a_color": Socket("color", (0.5, 0.5, 0.5)),
            "b_color": Socket("color", (0.5, 0.5, 0.5)),
        },
        options={
            "data_type": Option("choice", choices=("float", "vector", "rgba")),
            "factor_mode": Option("choice", choices=("uniform", "non_uniform")),
            "blend_type": Option("choice", choices=(
                "mix", "darken", "multiply", "burn", "lighten", "screen", "dodge", "add", "overlay",
                "soft_light", "linear_light", "difference", "exclusion", "subtract", "divide", "hue",
                "saturation", "color", "value")),
            "clamp_factor": Option("flag", 1),
            "clamp_result": Option("flag", 0),
        },
        outputs={
            "result_float": "float",
            "result_vector": "vector",
            "result_color": "color",
        },
    ),
    "mix_rgb": NodeKind(
        "ShaderNodeMixRGB",
        inputs={
            "fac": Socket("float", (0.5,)),
            "color1": Socket("color", (0.5, 0.5, 0.5)),
            "color2": Socket("color", (0.5, 0.5, 0.5)),
        },
        options={
            "blend_type": Option("choice", choices=(
                "mix", "darken", "multiply", "burn", "lighten", "screen", "dodge", "add", "overlay",
                "soft_light", "linear_light", "difference", "exclusion", "subtract", "divide", "hue",
                "saturation", "color", "value")),
            "use_clamp": Option("flag", 0),
        },
        outputs={
            "color": "color",
        },
    ),
    "tangent": NodeKind(
        "ShaderNodeTangent",
        inputs={},
        options={
            "direction_type": Option("choice", choices=("radial", "uv_map")),
            "axis": Option("choice", choices=("z", "x", "y")),
            "uv_map": Option("text"),
        },
        outputs={
            "tangent": "vector",
        },
        attribute_patterns=(
            ("generated", None),
            ("tangent:{uv_map}", None),
        ),
    ),
    "normal_map": NodeKind(
        "ShaderNodeNormalMap",
        inputs={
            "strength": Socket("float", (1,)),
            "color": Socket("color", (0.5, 0.5, 1)),
        },
        options={
            "space": Option("choice", choices=(
                "tangent", "object", "world", "blender_object", "blender_world")),
            "convention": Option("choice", choices=("opengl", "directx")),
            "uv_map": Option("text"),
        },
        outputs={
            "normal": "vector",
        },
        attribute_patterns=(
            ("tangent:{uv_map}", None),
        ),
    ),
    "bump": NodeKind(
        "ShaderNodeBump",
        inputs={
            "strength": Socket("float", (1,)),
            "distance": Socket("float", (0.001,)),
            "height": Socket("float", (1,)),
            "normal": Socket("vector", fallback=("geometry", "normal")),
        },
        options={
            "filter_width": Option("number", 0.1),
            "invert": Option("flag", 0),
        },
        outputs={
            "normal": "vector",
        },
        shifted=(
            ("height", "filter_width"),
        ),
    ),
    "displacement": NodeKind(
        "ShaderNodeDisplacement",
        inputs={
            "height": Socket("float", (0,)),
            "midlevel": Socket("float", (0.5,)),
            "scale": Socket("float", (0.01,)),
            "normal": Socket("vector", fallback=("geometry", "normal")),
        },
        options={
            "space": Option("choice", choices=("object", "world")),
        },
        outputs={
            "displacement": "vector",
        },
    ),
    "vector_displacement": NodeKind(
        "ShaderNodeVectorDisplacement",
        inputs={
            "vector": Socket("color", (0.8, 0.8, 0.8)),
            "midlevel": Socket("float", (0,)),
            "scale": Socket("float", (0.01,)),
        },
        options={
            "space": Option("choice", choices=("tangent", "object", "world")),
        },
        outputs={
            "displacement": "vector",
        },
        attribute_patterns=(
            ("tangent:", None),
        ),
    ),
    "ambient_occlusion": NodeKind(
        "ShaderNodeAmbientOcclusion",
        inputs={
            "color": Socket("color", (1, 1, 1)),
            "distance": Socket("float", (1,)),
            "normal": Socket("vector", fallback=("geometry", "normal")),
        },
        options={
            "samples": Option("number", 16),
            "inside": Option("flag", 0),
            "only_local": Option("flag", 0),
        },
        outputs={
            "color": "color",
            "ao": "float",
        },
    ),
    "bevel": NodeKind(
        "ShaderNodeBevel",
        inputs={
            "radius": Socket("float", (0.05,)),
            "normal": Socket("vector", fallback=("geometry", "normal")),
        },
        options={
            "samples": Option("number", 4),
        },
        outputs={
            "normal": "vector",
        },
    ),
    "color_ramp": NodeKind(
        "ShaderNodeValToRGB",
        inputs={
            "fac": Socket("float", (0.5,)),
        },
        options={
            "color_ramp": Option("table", width=4),
            "interpolate": Option("flag", 1),
        },
        outputs={
            "color": "color",
            "alpha": "float",
        },
    ),
    "rgb_curves": NodeKind(
        "ShaderNodeRGBCurve",
        inputs={
            "fac": Socket("float", (1,)),
            "color": Socket("color", (1, 1, 1)),
        },
        options={
            "mapping": Option("table", width=3),
            "min_x": Option("number", 0),
            "max_x": Option("number", 1),
            "extrapolate": Option("flag", 1),
        },
        outputs={
            "color": "color",
        },
    ),
    "vector_curves": NodeKind(
        "ShaderNodeVectorCurve",
        inputs={
            "fac": Socket("float", (1,)),
            "vector": Socket("vector", (0, 0, 0)),
        },
        options={
            "mapping": Option("table", width=3),
            "min_x": Option("number", -1),
            "max_x": Option("number", 1),
            "extrapolate": Option("flag", 1),
        },
        outputs={
            "vector": "vector",
        },
    ),
    "float_curve": NodeKind(
        "ShaderNodeFloatCurve",
        inputs={
            "factor": Socket("float", (1,)),
            "value": Socket("float", (1,)),
        },
        options={
            "mapping": Option("table", width=1),
            "min_x": Option("number", 0),
            "max_x": Option("number", 1),
            "extrapolate": Option("flag", 1),
        },
        outputs={
            "value": "float",
        },
    ),
    "undisplace": NodeKind(
        None,
        inputs={},
        options={},
        outputs={
            "offset": "vector",
        },
        attribute_patterns=(
            ("displacement", None),
            ("point_normal", None),
        ),
    ),
    "material_output": NodeKind(
        "ShaderNodeOutputMaterial",
        inputs={
            "surface": Socket("shader"),
            "volume": Socket("shader"),
            "undisplaced": Socket("vector", (0, 0, 0)),
            "displacement": Socket("vector", (0, 0, 0)),
            "true_displacement": Socket("vector", (0, 0, 0)),
        },
        options={
            "filter_width": Option("number", 0.1),
            "use_transparent_shadow": Option("flag", 1),
            "use_bump_map_correction": Option("flag", 1),
            "is_sampled_as_light": Option("flag", 1),
            "pass_index": Option("number", 0),
        },
        outputs={},
        shifted=(
            ("displacement", "filter_width"),
            ("undisplaced", "filter_width"),
        ),
    ),
    "mix_shader": NodeKind(
        "ShaderNodeMixShader",
        inputs={
            "fac": Socket("float", (0.5,)),
            "shader": Socket("shader"),
            "shader_001": Socket("shader"),
        },
        options={},
        outputs={
            "shader": "shader",
        },
    ),
    "add_shader": NodeKind(
        "ShaderNodeAddShader",
        inputs={
            "shader": Socket("shader"),
            "shader_001": Socket("shader"),
        },
        options={},
        outputs={
            "shader": "shader",
        },
    ),
    "closure_weight": NodeKind(
        None,
        inputs={
            "total": Socket("float", (0,)),
            "whole": Socket("float", (1,)),
            "fac": Socket("float", (1,)),
        },
        options={
            "complement": Option("flag", 0),
        },
        outputs={
            "value": "float",
        },
    ),
    "emission": NodeKind(
        "ShaderNodeEmission",
        inputs={
            "color": Socket("color", (1, 1, 1)),
            "strength": Socket("float", (1,)),
        },
        options={},
        outputs={
            "emission": "shader",
        },
    ),
    "transparent_bsdf": NodeKind(
        "ShaderNodeBsdfTransparent",
        inputs={
            "color": Socket("color", (1, 1, 1)),
        },
        options={},
        outputs={
            "bsdf": "shader",
        },
    ),
    "holdout": NodeKind(
        "ShaderNodeHoldout",
        inputs={},
        options={},
        outputs={
            "holdout": "shader",
        },
    ),
    "noise_texture": NodeKind(
        "ShaderNodeTexNoise",
        inputs={
            "vector": Socket("vector", fallback=("texture_coordinate", "generated")),
            "w": Socket("float", (0,)),
            "scale": Socket("float", (5,)),
            "detail": Socket("float", (2,)),
            "roughness": Socket("float", (0.5,)),
            "lacunarity": Socket("float", (2,)),
            "offset": Socket("float", (0,)),
            "gain": Socket("float", (1,)),
            "distortion": Socket("float", (0,)),
        },
        options={
            "noise_dimensions": Option("choice", choices=("3d", "4d", "1d", "2d")),
            "noise_type": Option("choice", choices=(
                "fbm", "multifractal", "hybrid_multifractal", "ridged_multifractal", "hetero_terrain")),
            "normalize": Option("flag", 1),
        },
        outputs={
            "fac": "float",
            "color": "color",
        },
    ),
    "white_noise_texture": NodeKind(
        "ShaderNodeTexWhiteNoise",
        inputs={
            "vector": Socket("vector", (0, 0, 0)),
            "w": Socket("float", (0,)),
        },
        options={
            "noise_dimensions": Option("choice", choices=("3d", "4d", "1d", "2d")),
        },
        outputs={
            "value": "float",
            "color": "color",
        },
    ),
    "wave_texture": NodeKind(
        "ShaderNodeTexWave",
        inputs={
            "vector": Socket("vector", fallback=("texture_coordinate", "generated")),
            "scale": Socket("float", (5,)),
            "distortion": Socket("float", (0,)),
            "detail": Socket("float", (2,)),
            "detail_scale": Socket("float", (1,)),
            "detail_roughness": Socket("float", (0.5,)),
            "phase_offset": Socket("float", (0,)),
        },
        options={
            "wave_type": Option("choice", choices=("bands", "rings")),
            "bands_direction": Option("choice", choices=("x", "y", "z", "diagonal")),
            "rings_direction": Option("choice", choices=("x", "y", "z", "spherical")),
            "wave_profile": Option("choice", choices=("sin", "saw", "tri")),
        },
        outputs={
            "color": "color",
            "fac": "float",
        },
    ),
    "checker_texture": NodeKind(
        "ShaderNodeTexChecker",
        inputs={
            "vector": Socket("vector", fallback=("texture_coordinate", "generated")),
            "color1": Socket("color", (0.8, 0.8, 0.8)),
            "color2": Socket("color", (0.2, 0.2, 0.2)),
            "scale": Socket("float", (5,)),
        },
        options={},
        outputs={
            "color": "color",
            "fac": "float",
        },
    ),
    "gradient_texture": NodeKind(
        "ShaderNodeTexGradient",
        inputs={
            "vector": Socket("vector", fallback=("texture_coordinate", "generated")),
        },
        options={
            "gradient_type": Option("choice", choices=(
                "linear", "quadratic", "easing", "diagonal", "spherical", "quadratic_sphere", "radial")),
        },
        outputs={
            "color": "color",
            "fac": "float",
        },
    ),
    "brick_texture": NodeKind(
        "ShaderNodeTexBrick",
        inputs={
            "vector": Socket("vector", fallback=("texture_coordinate", "generated")),
            "color1": Socket("color", (0.8, 0.8, 0.8)),
            "color2": Socket("color", (0.2, 0.2, 0.2)),
            "mortar": Socket("color", (0, 0, 0)),
            "scale": Socket("float", (5,)),
            "mortar_size": Socket("float", (0.02,)),
            "mortar_smooth": Socket("float", (0.1,)),
            "bias": Socket("float", (0,)),
            "brick_width": Socket("float", (0.5,)),
            "row_height": Socket("float", (0.25,)),
        },
        options={
            "offset": Option("number", 0.5),
            "offset_frequency": Option("number", 2),
            "squash": Option("number", 1),
            "squash_frequency": Option("number", 2),
        },
        outputs={
            "color": "color",
            "fac": "float",
        },
    ),
    "magic_texture": NodeKind(
        "ShaderNodeTexMagic",
        inputs={
            "vector": Socket("vector", fallback=("texture_coordinate", "generated")),
            "scale": Socket("float", (5,)),
            "distortion": Socket("float", (1,)),
        },
        options={
            "turbulence_depth": Option("number", 2),
        },
        outputs={
            "color": "color",
            "fac": "float",
        },
    ),
    "voronoi_texture": NodeKind(
        "ShaderNodeTexVoronoi",
        inputs={
            "vector": Socket("vector", fallback=("texture_coordinate", "generated")),
            "w": Socket("float", (0,)),
            "scale": Socket("float", (5,)),
            "detail": Socket("float", (0,)),
            "roughness": Socket("float", (0.5,)),
            "lacunarity": Socket("float", (2,)),
            "smoothness": Socket("float", (1,)),
            "exponent": Socket("float", (0.5,)),
            "randomness": Socket("float", (1,)),
        },
        options={
            "voronoi_dimensions": Option("choice", choices=("3d", "4d", "1d", "2d")),
            "feature": Option("choice", choices=(
                "f1", "f2", "smooth_f1", "distance_to_edge", "n_sphere_radius")),
            "distance": Option("choice", choices=("euclidean", "manhattan", "chebychev", "minkowski")),
            "normalize": Option("flag", 0),
            "pcg_hash": Option("flag", 1),
        },
        outputs={
            "distance": "float",
            "color": "color",
            "position": "vector",
            "w": "float",
            "radius": "float",
        },
    ),
    "gabor_texture": NodeKind(
        "ShaderNodeTexGabor",
        inputs={
            "vector": Socket("vector", fallback=("texture_coordinate", "generated")),
            "scale": Socket("float", (5,)),
            "frequency": Socket("float", (2,)),
            "anisotropy": Socket("float", (1,)),
            "orientation_2d": Socket("float", (0.7853982,)),
            "orientation_3d": Socket("vector", (1.4142135, 1.4142135, 0)),
        },
        options={
            "gabor_type": Option("choice", choices=("2d", "3d")),
        },
        outputs={
            "value": "float",
            "phase": "float",
            "intensity": "float",
        },
    ),
    "mapping": NodeKind(
        "ShaderNodeMapping",
        inputs={
            "vector": Socket("vector", (0, 0, 0)),
            "location": Socket("vector", (0, 0, 0)),
            "rotation": Socket("vector", (0, 0, 0)),
            "scale": Socket("vector", (1, 1, 1)),
        },
        options={
            "vector_type": Option("choice", choices=("point", "texture", "vector", "normal")),
        },
        outputs={
            "vector": "vector",
        },
    ),
    "vector_rotate": NodeKind(
        "ShaderNodeVectorRotate",
        inputs={
            "vector": Socket("vector", (0, 0, 0)),
            "center": Socket("vector", (0, 0, 0)),
            "axis": Socket("vector", (0, 0, 1)),
            "angle": Socket("float", (0,)),
            "rotation": Socket("vector", (0, 0, 0)),
        },
        options={
            "rotation_type": Option("choice", choices=(
                "axis_angle", "x_axis", "y_axis", "z_axis", "euler_xyz")),
            "invert": Option("flag", 0),
        },
        outputs={
            "vector": "vector",
        },
    ),
    "vector_transform": NodeKind(
        "ShaderNodeVectorTransform",
        inputs={
            "vector": Socket("vector", (0.5, 0.5, 0.5)),
        },
        options={
            "vector_type": Option("choice", choices=("vector", "point", "normal")),
            "convert_from": Option("choice", choices=("world", "object", "camera")),
            "convert_to": Option("choice", choices=("object", "world", "camera")),
        },
        outputs={
            "vector": "vector",
        },
    ),
    "normal": NodeKind(
        "ShaderNodeNormal",
        inputs={
            "normal": Socket("vector", (0, 0, 1)),
            "direction": Socket("vector", (0, 0, 1)),
        },
        options={},
        outputs={
            "normal": "vector",
            "dot": "float",
        },
    ),
    "separate_xyz": NodeKind(
        "ShaderNodeSeparateXYZ",
        inputs={
            "vector": Socket("vector", (0, 0, 0)),
        },
        options={},
        outputs={
            "x": "float",
            "y": "float",
            "z": "float",
        },
    ),
    "combine_xyz": NodeKind(
        "ShaderNodeCombineXYZ",
        inputs={
            "x": Socket("float", (0,)),
            "y": Socket("float", (0,)),
            "z": Socket("float", (0,)),
        },
        options={},
        outputs={
            "vector": "vector",
        },
    ),
    "volume_absorption": NodeKind(
        "ShaderNodeVolumeAbsorption",
        inputs={
            "color": Socket("color", (0.8, 0.8, 0.8)),
            "density": Socket("float", (1,)),
        },
        options={},
        outputs={
            "volume": "shader",
        },
    ),
    "volume_scatter": NodeKind(
        "ShaderNodeVolumeScatter",
        inputs={
            "color": Socket("color", (0.8, 0.8, 0.8)),
            "density": Socket("float", (1,)),
            "anisotropy": Socket("float", (0,)),
            "alpha": Socket("float", (0.5,)),
        },
        options={
            "phase": Option("choice", choices=("henyey_greenstein", "draine", "rayleigh")),
        },
        outputs={
            "volume": "shader",
        },
    ),
    "volume_coefficients": NodeKind(
        "ShaderNodeVolumeCoefficients",
        inputs={
            "absorption_coefficients": Socket("vector", (1, 1, 1)),
            "scatter_coefficients": Socket("vector", (1, 1, 1)),
            "emission_coefficients": Socket("vector", (0, 0, 0)),
            "anisotropy": Socket("float", (0,)),
            "alpha": Socket("float", (0.5,)),
        },
        options={
            "phase": Option("choice", choices=("henyey_greenstein", "draine", "rayleigh")),
        },
        outputs={
            "volume": "shader",
        },
    ),
    "principled_volume": NodeKind(
        "ShaderNodeVolumePrincipled",
        inputs={
            "color": Socket("color", (0.5, 0.5, 0.5)),
            "density": Socket("float", (1,)),
            "anisotropy": Socket("float", (0,)),
            "absorption_color": Socket("color", (0, 0, 0)),
            "emission_strength": Socket("float", (0,)),
            "emission_color": Socket("color", (1, 1, 1)),
            "blackbody_intensity": Socket("float", (0,)),
            "blackbody_tint": Socket("color", (1, 1, 1)),
            "temperature": Socket("float", (1000,)),
        },
        options={
            "color_attribute": Option("text"),
            "density_attribute": Option("text"),
            "temperature_attribute": Option("text"),
        },
        outputs={
            "volume": "shader",
        },
        attribute_patterns=(
            ("geometry:{color_attribute}", None),
            ("geometry:{density_attribute}", None),
            ("geometry:{temperature_attribute}", None),
        ),
    ),
}
