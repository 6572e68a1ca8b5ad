/* Mixing numbers, vectors and colours. kernels/shader/nodes.h explains the rows. */
/* clang-format off */

NODE(mix, Mix, PURE, GRAPHS)
INPUT(mix, factor_float, FLOAT, 0.5)
INPUT(mix, factor_vector, VECTOR, 0.5, 0.5, 0.5)
INPUT(mix, a_float, FLOAT, 0)
INPUT(mix, b_float, FLOAT, 0)
INPUT(mix, a_vector, VECTOR, 0, 0, 0)
INPUT(mix, b_vector, VECTOR, 0, 0, 0)
INPUT(mix, a_color, COLOR, 0.5, 0.5, 0.5)
INPUT(mix, b_color, COLOR, 0.5, 0.5, 0.5)
CHOICE(mix, data_type, MIXED_FLOAT, MIXED_VECTOR, MIXED_RGBA)
CHOICE(mix, factor_mode, FACTOR_UNIFORM, FACTOR_NON_UNIFORM)
CHOICE(mix, blend_type, BLEND_MIX, BLEND_DARKEN, BLEND_MULTIPLY, BLEND_BURN, BLEND_LIGHTEN, BLEND_SCREEN,
       BLEND_DODGE, BLEND_ADD, BLEND_OVERLAY, BLEND_SOFT_LIGHT, BLEND_LINEAR_LIGHT, BLEND_DIFFERENCE,
       BLEND_EXCLUSION, BLEND_SUBTRACT, BLEND_DIVIDE, BLEND_HUE, BLEND_SATURATION, BLEND_COLOR, BLEND_VALUE)
FLAG(mix, clamp_factor, 1)
FLAG(mix, clamp_result, 0)
OUTPUT(mix, result_float, FLOAT)
OUTPUT(mix, result_vector, VECTOR)
OUTPUT(mix, result_color, COLOR)
END(mix)

/* Blender's menus no longer have it, but scripts still make it. Its blends are in the order of Mix's. */
NODE(mix_rgb, MixRGB, PURE, RARE_CONVERTERS)
INPUT(mix_rgb, fac, FLOAT, 0.5)
INPUT(mix_rgb, color1, COLOR, 0.5, 0.5, 0.5)
INPUT(mix_rgb, color2, COLOR, 0.5, 0.5, 0.5)
CHOICE(mix_rgb, blend_type, LEGACY_MIX, LEGACY_DARKEN, LEGACY_MULTIPLY, LEGACY_BURN, LEGACY_LIGHTEN,
       LEGACY_SCREEN, LEGACY_DODGE, LEGACY_ADD, LEGACY_OVERLAY, LEGACY_SOFT_LIGHT, LEGACY_LINEAR_LIGHT,
       LEGACY_DIFFERENCE, LEGACY_EXCLUSION, LEGACY_SUBTRACT, LEGACY_DIVIDE, LEGACY_HUE, LEGACY_SATURATION,
       LEGACY_COLOR, LEGACY_VALUE)
FLAG(mix_rgb, use_clamp, 0)
OUTPUT(mix_rgb, color, COLOR)
END(mix_rgb)
