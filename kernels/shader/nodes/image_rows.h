/* Images. kernels/shader/nodes.h explains the rows. */
/* clang-format off */

NODE(image_texture, TexImage, POINT, GRAPHS)
INPUT_OR(image_texture, vector, VECTOR, texture_coordinate, uv)
IMAGE(image_texture, image)
CHOICE(image_texture, projection, PROJECTION_FLAT, PROJECTION_BOX, PROJECTION_SPHERE, PROJECTION_TUBE)
NUMBER(image_texture, projection_blend, 0)
CHOICE(image_texture, interpolation, LOOKUP_LINEAR, LOOKUP_CLOSEST, LOOKUP_CUBIC, LOOKUP_SMART)
CHOICE(image_texture, extension, EXTENSION_REPEAT, EXTENSION_EXTEND, EXTENSION_CLIP, EXTENSION_MIRROR)
OUTPUT(image_texture, color, COLOR)
OUTPUT(image_texture, alpha, FLOAT)
END(image_texture)
