/* The outputs of the world and of lamps, and their textures. kernels/shader/nodes.h explains the rows. */
/* clang-format off */

/* Of what their surfaces are linked to, only the emission counts. */
NODE(world_output, OutputWorld, WIRING, GRAPHS)
SHADER_INPUT(world_output, surface)
SHADER_INPUT(world_output, volume)
END(world_output)

NODE(light_output, OutputLight, WIRING, GRAPHS)
SHADER_INPUT(light_output, surface)
END(light_output)

NODE(background, Background, CLOSURE, GRAPHS)
INPUT(background, color, COLOR, 0.8, 0.8, 0.8)
INPUT(background, strength, FLOAT, 1)
SHADER_OUTPUT(background, background)
END(background)

NODE(environment_texture, TexEnvironment, POINT, GRAPHS)
INPUT_OR(environment_texture, vector, VECTOR, geometry, position)
IMAGE(environment_texture, image)
CHOICE(environment_texture, projection, SURROUNDINGS_EQUIRECTANGULAR, SURROUNDINGS_MIRROR_BALL)
CHOICE(environment_texture, interpolation, BLENDING_LINEAR, BLENDING_CLOSEST, BLENDING_CUBIC, BLENDING_SMART)
OUTPUT(environment_texture, color, COLOR)
END(environment_texture)

/* Any model of the sky, as a table. `sky` is a square of colours from corner to corner: across, from the sun's
 * azimuth to the opposite one; and row by row, at elevations of t |t| quarter turns for t from -1 to 1. `disc` is
 * the colour of the sun's centre at even steps of height, from the bottom of its disc to the top. */
NODE(sky_texture, TexSky, POINT, GRAPHS)
INPUT_OR(sky_texture, vector, VECTOR, texture_coordinate, generated)
TABLE(sky_texture, sky, 3)
TABLE(sky_texture, disc, 3)
NUMBER(sky_texture, sun_azimuth, 0)
NUMBER(sky_texture, sun_elevation, 0)
NUMBER(sky_texture, sun_radius, 0)
OUTPUT(sky_texture, color, COLOR)
END(sky_texture)

/* `candelas` has a row for each of the `horizontal` angles, and in it a value for each of the `vertical` ones, in
 * radians from the lamp's -Z. Without a vector, it takes the way that the light leaves. */
NODE(ies_texture, TexIES, POINT, GRAPHS)
INPUT(ies_texture, vector, VECTOR, 0, 0, 0)
INPUT(ies_texture, strength, FLOAT, 1)
TABLE(ies_texture, horizontal, 1)
TABLE(ies_texture, vertical, 1)
TABLE(ies_texture, candelas, 1)
OUTPUT(ies_texture, fac, FLOAT)
END(ies_texture)
