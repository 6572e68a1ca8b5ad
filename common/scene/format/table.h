/* The node types of Sheaf's scene format. docs/scene-format.md explains the format.
 *
 * This table is the only place that lists them. nodes.h and nodes.c include it, with different definitions of
 * its macros, to make the structs and the descriptions that drive the reader, the checks and the writer.
 * python/generate.py makes the Python classes and the document's reference from it, comments included, and
 * needs each row to end its line. Run it after any change.
 *
 * Types, fields and choices are numbered by their positions, and farms store those numbers. So add each at
 * the end of its list, and never remove one.
 *
 *     NODE(Type) ... END(Type)
 *     FLAG(Type, name, use)                                 false by default
 *     INTEGER(Type, name, use, default)                     32 bits, unsigned
 *     CHOICE(Type, name, use, constants...)                 the first is the default
 *     NUMBER(Type, name, use, ctype, min, max, default)
 *     NUMBERS(Type, name, use, ctype, width, min, max, defaults...)
 *     TEXT(Type, name, use)
 *     INDEX(Type, name, use, Target)                        a position in the scene's list of Target
 *     INDICES(Type, name, use, Target)                      an array of those
 *     VALUES(Type, name, use, ctype, width)                 an array of elements of `width` components
 *     ASSET(Type, name, use)                                a file in another format
 *     LIST(Type, name, use, Child, max)
 *
 * `use` is OPTIONAL, REQUIRED or RESERVED. A scene that sets a RESERVED field is refused by that field's
 * name, so whoever teaches the renderer a feature changes the word. */

/* clang-format off */

/* The one node of a root. Indices in all other nodes count from 0 in these lists. */
NODE(Scene)
TEXT(Scene, name, OPTIONAL) /* Stands for the scene in messages. */
LIST(Scene, objects, OPTIONAL, Object, MANY)
LIST(Scene, meshes, OPTIONAL, Mesh, MANY)
LIST(Scene, materials, OPTIONAL, Material, MANY)
LIST(Scene, images, OPTIONAL, Image, MANY)
LIST(Scene, cameras, OPTIONAL, Camera, MANY) /* The first is the default. */
LIST(Scene, lamps, OPTIONAL, Lamp, MANY)
LIST(Scene, skins, OPTIONAL, Skin, MANY)
LIST(Scene, animations, OPTIONAL, Animation, MANY)
LIST(Scene, variants, OPTIONAL, Variant, MANY)
LIST(Scene, shaders, OPTIONAL, Shader, MANY)
LIST(Scene, volumes, OPTIONAL, Volume, MANY)
INDEX(Scene, world, OPTIONAL, Shader) /* What rays that leave the scene see, unless `--env` is given. */
VALUES(Scene, shutter, OPTIONAL, float, 1) /* When even shares of the light have come in, from -1 to 1. */
LIST(Scene, projects, OPTIONAL, Project, 1) /* For Blender to render. The scene then holds nothing else. */
LIST(Scene, integrators, OPTIONAL, Integrator, 1)
INTEGER(Scene, world_hidden_from, OPTIONAL, 0) /* Rays, by bit: camera, diffuse, glossy, transmission. */
END(Scene)

/* A place in the hierarchy, and what stands there. */
NODE(Object)
TEXT(Object, name, OPTIONAL) /* Stands for it in messages. */
INTEGER(Object, id, OPTIONAL, 0) /* The same in every frame, for labels. 0 is none. */
INDEX(Object, parent, OPTIONAL, Object)
NUMBERS(Object, translation, OPTIONAL, double, 3, -ANY, ANY, 0, 0, 0)
NUMBERS(Object, rotation, OPTIONAL, double, 4, -ANY, ANY, 0, 0, 0, 1) /* A quaternion (x, y, z, w). */
NUMBERS(Object, scale, OPTIONAL, double, 3, -ANY, ANY, 1, 1, 1)
VALUES(Object, matrix, OPTIONAL, double, 12) /* One, which replaces those three unless a track drives any. */
FLAG(Object, moves, OPTIONAL) /* Other frames' roots may have it elsewhere, or otherwise changed. */
INDEX(Object, mesh, OPTIONAL, Mesh)
INDEX(Object, lamp, OPTIONAL, Lamp)
INDEX(Object, skin, OPTIONAL, Skin)
VALUES(Object, weights, OPTIONAL, double, 1) /* One for each of its mesh's morph targets. */
LIST(Object, instances, OPTIONAL, Instances, 1) /* Copies of its mesh, which stand in its place. */
INDEX(Object, volume, OPTIONAL, Volume) /* Grids, which the media within its mesh read. */
VALUES(Object, motion, OPTIONAL, double, 12) /* Its matrices in the world, at even steps over the shutter. */
INTEGER(Object, hidden_from, OPTIONAL, 0) /* Rays, by bit: camera, diffuse, glossy, transmission, volume, shadow. */
FLAG(Object, holdout, OPTIONAL) /* It cuts a hole in the picture. This and `hidden_from` need shaders. */
FLAG(Object, shadow_catcher, OPTIONAL) /* On a transparent film, only shadows show on it. It needs shaders. */
LIST(Object, light_links, OPTIONAL, LightLinks, 1) /* Of its mesh. They need shaders. */
INDICES(Object, materials, OPTIONAL, Material) /* Replace those of its mesh's parts, in order. */
LIST(Object, attributes, OPTIONAL, Attribute, MANY)
NUMBER(Object, terminator_geometry_offset, OPTIONAL, float, 0, BIG, 0.1) /* Cycles' Shadow Terminator. */
NUMBER(Object, terminator_shading_offset, OPTIONAL, float, 0, 1, 0)
INTEGER(Object, pass_index, OPTIONAL, 0) /* What the Object Index pass shows. */
FLAG(Object, hidden, OPTIONAL) /* With all below it, while no track of `visible` plays. */
END(Object)

/* A table of placements within an object. Its arrays have one length. Give the matrices or any of the rest. */
NODE(Instances)
VALUES(Instances, matrices, OPTIONAL, double, 12)
VALUES(Instances, translations, OPTIONAL, float, 3)
VALUES(Instances, rotations, OPTIONAL, float, 4)
VALUES(Instances, scales, OPTIONAL, float, 3)
VALUES(Instances, ids, RESERVED, uint32_t, 1)
VALUES(Instances, motion, OPTIONAL, double, 12) /* For each in turn, as an object's `motion`. */
LIST(Instances, attributes, OPTIONAL, Attribute, MANY)
END(Instances)

NODE(Mesh)
TEXT(Mesh, name, OPTIONAL)
FLAG(Mesh, changes, OPTIONAL) /* Other frames' roots may have other vertices or triangles in its place. */
LIST(Mesh, parts, REQUIRED, Part, MANY)
END(Mesh)

/* Triangles or curves of one material. Each array from `positions` to `uv3` has an element for each vertex. */
NODE(Part)
INDEX(Part, material, OPTIONAL, Material) /* Without one, it wears a material of default values. */
INDICES(Part, variant_materials, OPTIONAL, Material) /* One for each of the scene's variants. */
VALUES(Part, triangles, OPTIONAL, uint32_t, 3) /* Anticlockwise. Without them, vertices are taken in threes. */
VALUES(Part, positions, REQUIRED, float, 3)
VALUES(Part, normals, OPTIONAL, float, 3) /* Of any length. Without them, shading is flat. */
VALUES(Part, tangents, OPTIONAL, float, 4) /* With the bitangent's sign. Made by MikkTSpace where needed. */
VALUES(Part, colours, OPTIONAL, float, 4) /* Linear RGBA, which is clamped to 0 to 1. */
VALUES(Part, uv0, OPTIONAL, float, 2) /* (0, 0) is an image's top left corner. */
VALUES(Part, uv1, OPTIONAL, float, 2)
VALUES(Part, uv2, OPTIONAL, float, 2)
VALUES(Part, uv3, OPTIONAL, float, 2)
LIST(Part, influences, OPTIONAL, Influences, MANY)
LIST(Part, targets, OPTIONAL, Target, MANY)
VALUES(Part, motion, OPTIONAL, float, 3) /* For each vertex in turn, its offsets at even steps over the shutter. */
LIST(Part, attributes, OPTIONAL, Attribute, MANY)
VALUES(Part, motion_normals, OPTIONAL, float, 3) /* Likewise, what is added to its unit normal. */
LIST(Part, curves, OPTIONAL, Curves, 1) /* In place of triangles. It then has no normals, tangents or UV sets. */
VALUES(Part, dual_quaternion_shares, OPTIONAL, float, 1) /* Of each vertex's skinning. The rest is linear. */
END(Part)

/* Four joints for each vertex of a part. */
NODE(Influences)
VALUES(Influences, joints, REQUIRED, uint16_t, 4) /* Positions in the `joints` of the object's skin. */
VALUES(Influences, weights, REQUIRED, float, 4) /* They need not sum to 1. */
END(Influences)

/* A morph target: what a weight of 1 adds to each vertex of a part. */
NODE(Target)
VALUES(Target, positions, OPTIONAL, float, 3)
VALUES(Target, normals, OPTIONAL, float, 3)
VALUES(Target, tangents, OPTIONAL, float, 4)
VALUES(Target, colours, OPTIONAL, float, 4)
VALUES(Target, uv0, OPTIONAL, float, 2)
VALUES(Target, uv1, OPTIONAL, float, 2)
VALUES(Target, uv2, OPTIONAL, float, 2)
VALUES(Target, uv3, OPTIONAL, float, 2)
END(Target)

/* The standard surface. Its values mean what they do in glTF 2.0 and its KHR_materials extensions. */
NODE(Material)
TEXT(Material, name, OPTIONAL)
INTEGER(Material, id, OPTIONAL, 0) /* The same in every frame, for labels. 0 is none. */
FLAG(Material, double_sided, OPTIONAL)
FLAG(Material, unlit, OPTIONAL)
FLAG(Material, solid, OPTIONAL) /* It bounds a volume, so transmitted light refracts and is absorbed. */
FLAG(Material, specular_glossiness, OPTIONAL) /* `specular_colour` is the reflectance at normal incidence. */
FLAG(Material, area_lamp, OPTIONAL) /* It emits, but hides nothing, and the camera does not see it. */
CHOICE(Material, alpha_mode, OPTIONAL, ALPHA_OPAQUE, ALPHA_MASK, ALPHA_BLEND)
NUMBER(Material, alpha_cutoff, OPTIONAL, float, 0, BIG, 0.5)
NUMBERS(Material, base_colour, OPTIONAL, float, 4, 0, 1, 1, 1, 1, 1)
NUMBER(Material, metallic, OPTIONAL, float, 0, 1, 1)
NUMBER(Material, roughness, OPTIONAL, float, 0, 1, 1)
NUMBERS(Material, emission, OPTIONAL, float, 3, 0, BIG, 0, 0, 0) /* In cd/m². */
NUMBER(Material, normal_scale, OPTIONAL, float, -BIG, BIG, 1)
NUMBER(Material, ior, OPTIONAL, float, 1, 1000, 1.5)
NUMBER(Material, specular, OPTIONAL, float, 0, 1, 1)
NUMBERS(Material, specular_colour, OPTIONAL, float, 3, 0, BIG, 1, 1, 1)
NUMBER(Material, transmission, OPTIONAL, float, 0, 1, 0)
NUMBERS(Material, absorption, OPTIONAL, float, 3, 0, BIG, 0, 0, 0) /* Per unit of length within a solid. */
NUMBER(Material, diffuse_transmission, OPTIONAL, float, 0, 1, 0)
NUMBERS(Material, diffuse_transmission_colour, OPTIONAL, float, 3, 0, 1, 1, 1, 1)
NUMBER(Material, clearcoat, OPTIONAL, float, 0, 1, 0)
NUMBER(Material, clearcoat_roughness, OPTIONAL, float, 0, 1, 0)
NUMBER(Material, clearcoat_normal_scale, OPTIONAL, float, -BIG, BIG, 1)
NUMBERS(Material, sheen_colour, OPTIONAL, float, 3, 0, 1, 0, 0, 0)
NUMBER(Material, sheen_roughness, OPTIONAL, float, 0, 1, 0)
NUMBER(Material, anisotropy, OPTIONAL, float, 0, 1, 0)
NUMBER(Material, anisotropy_rotation, OPTIONAL, float, -BIG, BIG, 0) /* In radians. */
NUMBER(Material, iridescence, OPTIONAL, float, 0, 1, 0)
NUMBER(Material, iridescence_ior, OPTIONAL, float, 1, 1000, 1.3)
NUMBERS(Material, iridescence_thickness, OPTIONAL, float, 2, 0, BIG, 100, 400) /* Its range, in nanometres. */
LIST(Material, textures, OPTIONAL, Texture, MANY) /* At most one for each input. */
INDEX(Material, shader, OPTIONAL, Shader) /* A graph, in place of the standard surface. */
NUMBER(Material, dispersion, OPTIONAL, float, 0, BIG, 0) /* Of a solid: 20 over its Abbe number. */
NUMBERS(Material, scatter_colour, OPTIONAL, float, 3, 0, 1, 0, 0, 0) /* Of a deep solid, if it scatters. */
NUMBER(Material, scatter_anisotropy, OPTIONAL, float, -1, 1, 0) /* The mean cosine of a scattering. */
END(Material)

/* An image that multiplies one of a material's inputs, through the channels that glTF gives that input. */
NODE(Texture)
CHOICE(Texture, input, OPTIONAL, TEXTURE_BASE_COLOUR, TEXTURE_METALLIC_ROUGHNESS, TEXTURE_NORMAL,
       TEXTURE_EMISSION, TEXTURE_SPECULAR, TEXTURE_SPECULAR_COLOUR, TEXTURE_SPECULAR_GLOSSINESS,
       TEXTURE_TRANSMISSION, TEXTURE_DIFFUSE_TRANSMISSION, TEXTURE_DIFFUSE_TRANSMISSION_COLOUR,
       TEXTURE_CLEARCOAT, TEXTURE_CLEARCOAT_ROUGHNESS, TEXTURE_CLEARCOAT_NORMAL, TEXTURE_SHEEN_COLOUR,
       TEXTURE_SHEEN_ROUGHNESS, TEXTURE_ANISOTROPY, TEXTURE_IRIDESCENCE, TEXTURE_IRIDESCENCE_THICKNESS)
INDEX(Texture, image, REQUIRED, Image)
INTEGER(Texture, uv_set, OPTIONAL, 0) /* From 0 to 3. */
CHOICE(Texture, wrap_u, OPTIONAL, WRAP_REPEAT, WRAP_CLAMP, WRAP_MIRROR)
CHOICE(Texture, wrap_v, OPTIONAL, WRAP_REPEAT, WRAP_CLAMP, WRAP_MIRROR)
FLAG(Texture, nearest, OPTIONAL) /* Texels are not interpolated. */
NUMBERS(Texture, transform, OPTIONAL, float, 6, -BIG, BIG, 1, 0, 0, 0, 1, 0) /* Of (u, v, 1): two rows. */
END(Texture)

/* An image file, of its own size and depth. Only shaders heed the fields after `file`. */
NODE(Image)
TEXT(Image, name, OPTIONAL) /* Stands for it in messages. */
ASSET(Image, file, OPTIONAL) /* It has either this or tiles. */
TEXT(Image, colour_space, OPTIONAL) /* "sRGB", "Linear Rec.709" or "Non-Color". By default, the file's own. */
FLAG(Image, premultiplied, OPTIONAL) /* Its colours have been multiplied by its alpha. */
LIST(Image, tiles, OPTIONAL, Tile, MANY)
FLAG(Image, channel_packed, OPTIONAL) /* Its alpha has nothing to do with its colours. */
FLAG(Image, opaque, OPTIONAL) /* Its alpha is to be taken as 1. */
END(Image)

/* A UDIM tile of an image. */
NODE(Tile)
INTEGER(Tile, number, REQUIRED, 0) /* From 1001 to 2000. */
ASSET(Tile, file, REQUIRED)
END(Tile)

/* It looks down its object's -Z, with +Y up. */
NODE(Camera)
TEXT(Camera, name, OPTIONAL)
TEXT(Camera, alias, OPTIONAL) /* A second name that `--camera` takes. */
INDEX(Camera, object, REQUIRED, Object)
FLAG(Camera, orthographic, OPTIONAL)
NUMBER(Camera, half_height, REQUIRED, double, 0, BIG, 0) /* Of the view, at distance 1 unless orthographic. */
NUMBER(Camera, aspect, OPTIONAL, double, 0, 32768, 0) /* Width over height. 0 leaves it open. */
NUMBER(Camera, near_clip, OPTIONAL, double, 0, BIG, 0)
NUMBERS(Camera, shift, OPTIONAL, double, 2, -BIG, BIG, 0, 0) /* Right and up, in image heights. */
NUMBER(Camera, lens_radius, OPTIONAL, double, 0, BIG, 0)
NUMBER(Camera, focus_distance, OPTIONAL, double, 0, BIG, 0) /* With 0, the middle of the scene is sharp. */
NUMBER(Camera, far_clip, OPTIONAL, double, 0, BIG, 0) /* 0 is none. */
INTEGER(Camera, blades, OPTIONAL, 0) /* The aperture's sides. With fewer than 3, it is round. */
NUMBER(Camera, blade_rotation, OPTIONAL, double, -BIG, BIG, 0) /* In radians, from the right to a side. */
CHOICE(Camera, panorama, OPTIONAL, PANORAMA_NONE, PANORAMA_EQUIRECTANGULAR, PANORAMA_CUBE_FACE,
       PANORAMA_CYLINDRICAL, PANORAMA_FISHEYE, PANORAMA_EQUISOLID)
NUMBER(Camera, max_angle, OPTIONAL, double, 0, BIG, 3.141592653589793) /* Of a fisheye, from its axis. */
NUMBERS(Camera, polynomial, OPTIONAL, float, 5, -BIG, BIG, 0, 1, 0, 0, 0) /* For `fisheye`, from power 0 up. */
NUMBER(Camera, aperture_aspect, OPTIONAL, double, 1e-6, 1e6, 1) /* Multiplies the aperture's width. */
NUMBER(Camera, pixel_aspect, OPTIONAL, double, 1e-6, 1e6, 1) /* A pixel's width in the view, over its height. */
CHOICE(Camera, fit, OPTIONAL, FIT_HEIGHT, FIT_WIDTH, FIT_LONGER, FIT_BOTH) /* What holds at another aspect. */
FLAG(Camera, mirrored, OPTIONAL) /* Left and right change places. */
NUMBERS(Camera, region, OPTIONAL, float, 4, 0, 1, 0, 1, 0, 1) /* Left, right, bottom, top. The rest is empty. */
VALUES(Camera, zoom, OPTIONAL, double, 1) /* What multiplies `half_height`, at even steps over the shutter. */
END(Camera)

/* It shines down its object's -Z. The first three kinds are glTF's, and heed no field from `radius` on. The
 * others are Blender's, and have no `range`. A disc turns to face what it lights. */
NODE(Lamp)
TEXT(Lamp, name, OPTIONAL)
CHOICE(Lamp, kind, OPTIONAL, LIGHT_POINT, LIGHT_SPOT, LIGHT_DIRECTIONAL, LIGHT_DISC, LIGHT_SPHERE,
       LIGHT_RECTANGLE, LIGHT_ELLIPSE, LIGHT_DISTANT)
NUMBERS(Lamp, intensity, OPTIONAL, double, 3, 0, BIG, 1, 1, 1) /* In candela, or lux if directional or distant. */
NUMBER(Lamp, range, OPTIONAL, double, 0, BIG, 0) /* 0 is no limit. */
NUMBER(Lamp, inner_angle, OPTIONAL, double, 0, M_PI_2, 0) /* A spot's, in radians from its axis. */
NUMBER(Lamp, outer_angle, OPTIONAL, double, 0, M_PI_2, 0.7853981633974483)
NUMBER(Lamp, angular_radius, OPTIONAL, double, 0, M_PI_2, 0) /* A directional or distant lamp's, in radians. */
NUMBER(Lamp, radius, OPTIONAL, double, 0, BIG, 0) /* A disc's or a sphere's, whatever its object's scale. */
INDEX(Lamp, shader, OPTIONAL, Shader) /* Its emission multiplies the intensity. */
FLAG(Lamp, spot, OPTIONAL) /* A disc or a sphere that fades by a smooth step between the two angles. */
NUMBERS(Lamp, size, OPTIONAL, double, 2, 0, BIG, 1, 1) /* Of a rectangle or an ellipse, in its object's space. */
NUMBER(Lamp, spread, OPTIONAL, double, 0, M_PI_2, 1.5707963267948966) /* Of those, in radians from the axis. It keeps their power. */
INTEGER(Lamp, hidden_from, OPTIONAL, 1) /* Rays, by bit: camera, diffuse, glossy, transmission. */
FLAG(Lamp, shadowless, OPTIONAL)
FLAG(Lamp, only_sampled, OPTIONAL) /* No scattered ray finds it, so mirrors do not show it. */
INTEGER(Lamp, max_bounces, OPTIONAL, 1024) /* A path that has made more does not sample it. */
LIST(Lamp, light_links, OPTIONAL, LightLinks, 1)
END(Lamp)

/* Only its joints place a skinned mesh: the transform of the mesh's own object does not. */
NODE(Skin)
INDICES(Skin, joints, REQUIRED, Object)
VALUES(Skin, inverse_binds, OPTIONAL, double, 12) /* One for each joint. Without them, each is the identity. */
END(Skin)

NODE(Animation)
TEXT(Animation, name, OPTIONAL)
LIST(Animation, tracks, OPTIONAL, Track, MANY)
LIST(Animation, value_tracks, OPTIONAL, ValueTrack, MANY)
END(Animation)

/* Keys for one property of one object. Where `visible` is 0, its mesh and lamp are gone, and all below it. */
NODE(Track)
INDEX(Track, object, REQUIRED, Object)
CHOICE(Track, property, OPTIONAL, PROPERTY_TRANSLATION, PROPERTY_ROTATION, PROPERTY_SCALE, PROPERTY_WEIGHTS, PROPERTY_VISIBLE)
CHOICE(Track, interpolation, OPTIONAL, INTERPOLATION_LINEAR, INTERPOLATION_STEP, INTERPOLATION_CUBIC)
VALUES(Track, times, REQUIRED, float, 1) /* In seconds, in rising order. */
VALUES(Track, values, REQUIRED, float, 1) /* Key by key. A cubic key is in-tangent, value, out-tangent. */
END(Track)

/* A choice of materials that `--variant` names. */
NODE(Variant)
TEXT(Variant, name, OPTIONAL)
END(Variant)

/* A graph, as docs/shaders.md explains. Each operation reads only earlier ones, and the last is the output. */
NODE(Shader)
TEXT(Shader, name, OPTIONAL)
LIST(Shader, operations, REQUIRED, Operation, MANY)
END(Shader)

NODE(Operation)
TEXT(Operation, name, OPTIONAL)
TEXT(Operation, kind, REQUIRED) /* Such as "noise_texture". */
LIST(Operation, inputs, OPTIONAL, Input, MANY)
END(Operation)

/* One socket or setting of an operation: a link, or else a constant. */
NODE(Input)
TEXT(Input, name, REQUIRED)
INTEGER(Input, source, OPTIONAL, 0) /* How many operations back the link begins. 0 is no link. */
TEXT(Input, output, OPTIONAL) /* The socket at which it begins. */
VALUES(Input, numbers, OPTIONAL, float, 1) /* A value, a vector or colour, or a ramp's or curve's samples. */
TEXT(Input, text, OPTIONAL) /* A mode, or the name of an attribute. */
INDEX(Input, image, OPTIONAL, Image)
INDEX(Input, object, OPTIONAL, Object)
ASSET(Input, file, RESERVED)
END(Input)

/* Values that a shader reads by name. */
NODE(Attribute)
TEXT(Attribute, name, REQUIRED)
CHOICE(Attribute, domain, OPTIONAL, DOMAIN_VERTEX, DOMAIN_CORNER, DOMAIN_FACE, DOMAIN_CURVE, DOMAIN_INSTANCE,
       DOMAIN_OBJECT)
INTEGER(Attribute, width, OPTIONAL, 1) /* From 1 to 4 numbers for each element of the domain. */
VALUES(Attribute, values, REQUIRED, float, 1)
END(Attribute)

/* Makes a part's vertices the points of strands, or the centres of spheres. A ribbon faces each ray. */
NODE(Curves)
CHOICE(Curves, shape, OPTIONAL, CURVES_ROUND, CURVES_RIBBON, CURVES_SPHERES, CURVES_POLYLINE)
VALUES(Curves, radii, REQUIRED, float, 1) /* One for each vertex. */
VALUES(Curves, starts, OPTIONAL, uint32_t, 1) /* Each curve's first vertex, rising from 0. Spheres have none. */
INTEGER(Curves, subdivisions, OPTIONAL, 2) /* Up to 4. A ribbon has 2 to this many flat pieces between points. */
END(Curves)

/* Sparse grids of voxels, in the space of each object that names them. */
NODE(Volume)
TEXT(Volume, name, OPTIONAL) /* Stands for it in messages. */
FLAG(Volume, cubic, OPTIONAL) /* Voxels are blended by a cubic B-spline, and not along straight lines. */
FLAG(Volume, object_space, OPTIONAL) /* Densities are per unit of the object's space, so scaling it up thins them. */
LIST(Volume, grids, REQUIRED, Grid, 64)
END(Volume)

/* Blocks of 8 voxels each way. The one at place P begins at voxel 8 P, and within it z varies fastest. */
NODE(Grid)
TEXT(Grid, name, REQUIRED) /* The attribute that it is, such as "geometry:density". */
NUMBERS(Grid, matrix, OPTIONAL, double, 12, -BIG, BIG, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0) /* From a voxel's indices. */
INTEGER(Grid, width, OPTIONAL, 1) /* 1, 3 or 4 numbers for each voxel. */
NUMBERS(Grid, background, OPTIONAL, float, 4, -BIG, BIG, 0, 0, 0, 0) /* The value where there is no block. */
VALUES(Grid, leaves, OPTIONAL, uint32_t, 3) /* The places of the blocks whose voxels differ. */
VALUES(Grid, values, OPTIONAL, float, 512) /* `width` elements for each leaf, which hold it voxel by voxel. */
VALUES(Grid, codes, OPTIONAL, uint16_t, 512) /* For a width of 1, in place of `values`. */
VALUES(Grid, ranges, OPTIONAL, float, 2) /* For each leaf of codes: what code 0 stands for, and what each step adds. */
VALUES(Grid, tiles, OPTIONAL, uint32_t, 3) /* The places of the blocks that have one value throughout. */
VALUES(Grid, tile_values, OPTIONAL, float, 1) /* `width` for each tile. */
END(Grid)

/* Which objects an emitter lights, and which cast its shadows. Sets are numbered from 1 to 16, and 0 is none. */
NODE(LightLinks)
INTEGER(LightLinks, light_set, OPTIONAL, 0) /* That it is in as an emitter. */
INTEGER(LightLinks, shadow_set, OPTIONAL, 0) /* Likewise. */
INTEGER(LightLinks, unlit_by, OPTIONAL, 0) /* The light sets that do not light it, by bit. Set 1 is the lowest. */
INTEGER(LightLinks, shadowless_in, OPTIONAL, 0) /* The shadow sets whose light goes through it, likewise. */
END(LightLinks)

/* A .blend and the files that it needs. A place is a path within the folder in which a worker lays them out. */
NODE(Project)
TEXT(Project, blend, REQUIRED) /* The place of the file to open. */
TEXT(Project, scene, OPTIONAL) /* Without it, the one that was open when the file was saved. */
TEXT(Project, view_layer, OPTIONAL) /* Without it, all that the scene renders. */
LIST(Project, overrides, OPTIONAL, Override, 256)
LIST(Project, files, REQUIRED, ProjectFile, MANY) /* In rising order of place, byte by byte. */
LIST(Project, paths, OPTIONAL, ProjectPath, MANY)
END(Project)

/* An option that the user gave, so that the job's setting replaces the file's own. */
NODE(Override)
TEXT(Override, name, REQUIRED) /* Such as "samples". */
END(Override)

NODE(ProjectFile)
TEXT(ProjectFile, place, REQUIRED) /* Names joined by `/`. None is empty, `.` or `..`. */
ASSET(ProjectFile, content, OPTIONAL) /* Without it, the file is empty. */
END(ProjectFile)

/* Where a path that a .blend holds leads. It may stand for a file, a folder, or numbered frames or tiles. */
NODE(ProjectPath)
TEXT(ProjectPath, owner, REQUIRED) /* The place of that .blend. */
TEXT(ProjectPath, stored, REQUIRED) /* As it is written there, percent-encoded. */
TEXT(ProjectPath, place, OPTIONAL) /* Without it, the job does without what the path names. */
END(ProjectPath)

/* Cycles' settings that no option gives. All but `exposure` bear only on shaders. */
NODE(Integrator)
NUMBER(Integrator, filter_glossy, OPTIONAL, float, 0, BIG, 0)
FLAG(Integrator, no_reflective_caustics, OPTIONAL)
FLAG(Integrator, no_refractive_caustics, OPTIONAL)
INTEGER(Integrator, transparent_bounces, OPTIONAL, 1024) /* Above 60, there is no limit. */
NUMBER(Integrator, exposure, OPTIONAL, float, 0, BIG, 1) /* Multiplies the picture's light. */
FLAG(Integrator, transparent_glass, OPTIONAL) /* A transparent film shows through glass. */
NUMBER(Integrator, transparent_roughness, OPTIONAL, float, 0, 1, 0.1) /* The roughest glass that it does. */
INTEGER(Integrator, volume_bounces, OPTIONAL, 250) /* How often media may scatter a path after the first time. */
NUMBER(Integrator, mist_start, OPTIONAL, float, 0, BIG, 5) /* The Mist pass is 0 up to this distance. */
NUMBER(Integrator, mist_depth, OPTIONAL, float, 0, BIG, 25) /* It rises to 1 over this one. */
NUMBER(Integrator, mist_exponent, OPTIONAL, float, 0.5, 2, 2) /* It does so by this power. */
NUMBER(Integrator, alpha_threshold, OPTIONAL, float, 0, 1, 0.5) /* The least alpha that has depth and a normal. */
END(Integrator)

/* Keys for one number of a material, a lamp or a camera, of which it names just one. Straight lines join them. */
NODE(ValueTrack)
INDEX(ValueTrack, material, OPTIONAL, Material) /* Any number but a solid's dispersion and scattering. */
INDEX(ValueTrack, lamp, OPTIONAL, Lamp) /* Its intensity, range or a spot's angles. */
INDEX(ValueTrack, camera, OPTIONAL, Camera) /* From `half_height` to `focus_distance`. */
TEXT(ValueTrack, field, REQUIRED) /* Such as "base_colour", or "transform" for one of a material's textures. */
INTEGER(ValueTrack, texture, OPTIONAL, 0) /* That texture's position in the material's list. */
INTEGER(ValueTrack, element, OPTIONAL, 0) /* Which of the field's numbers. */
VALUES(ValueTrack, times, REQUIRED, float, 1) /* In seconds, in rising order. */
VALUES(ValueTrack, values, REQUIRED, float, 1) /* One for each time, within the field's range. */
END(ValueTrack)

/* clang-format on */

#undef NODE
#undef END
#undef FLAG
#undef INTEGER
#undef CHOICE
#undef NUMBER
#undef NUMBERS
#undef TEXT
#undef INDEX
#undef INDICES
#undef VALUES
#undef ASSET
#undef LIST
