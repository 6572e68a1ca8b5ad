/* The output of a material, and the closures that are not BSDFs. kernels/shader/nodes.h explains the rows. */
/* clang-format off */

NODE(undisplace, None, POINT, DISPLACEMENT)
ATTRIBUTE(undisplace, offsets, "displacement", any)
ATTRIBUTE(undisplace, normals, "point_normal", any)
OUTPUT(undisplace, offset, VECTOR)
END(undisplace)

/* `displacement` bends the normal, and `true_displacement` moves the vertices. With both, `undisplaced` is linked to
 * the node above. It comes before them, so that its node runs before theirs. */
NODE(material_output, OutputMaterial, POINT, GRAPHS)
SHADER_INPUT(material_output, surface)
SHADER_INPUT(material_output, volume)
INPUT(material_output, undisplaced, VECTOR, 0, 0, 0)
INPUT(material_output, displacement, VECTOR, 0, 0, 0)
INPUT(material_output, true_displacement, VECTOR, 0, 0, 0)
NUMBER(material_output, filter_width, 0.1)
FLAG(material_output, use_transparent_shadow, 1)
FLAG(material_output, use_bump_map_correction, 1)
FLAG(material_output, is_sampled_as_light, 1)
NUMBER(material_output, pass_index, 0)
SHIFTED(material_output, displacement_x, displacement, VECTOR, filter_width, 0)
SHIFTED(material_output, displacement_y, displacement, VECTOR, filter_width, 1)
SHIFTED(material_output, undisplaced_x, undisplaced, VECTOR, filter_width, 0)
SHIFTED(material_output, undisplaced_y, undisplaced, VECTOR, filter_width, 1)
END(material_output)

NODE(mix_shader, MixShader, WIRING, GRAPHS)
INPUT(mix_shader, fac, FLOAT, 0.5)
SHADER_INPUT(mix_shader, shader)
SHADER_INPUT(mix_shader, shader_001)
SHADER_OUTPUT(mix_shader, shader)
END(mix_shader)

NODE(add_shader, AddShader, WIRING, GRAPHS)
SHADER_INPUT(add_shader, shader)
SHADER_INPUT(add_shader, shader_001)
SHADER_OUTPUT(add_shader, shader)
END(add_shader)

/* The compiler makes these of the two above: it is `total` plus the part of `whole` that `fac` gives to one side. */
NODE(closure_weight, None, PURE, GRAPHS)
INPUT(closure_weight, total, FLOAT, 0)
INPUT(closure_weight, whole, FLOAT, 1)
INPUT(closure_weight, fac, FLOAT, 1)
FLAG(closure_weight, complement, 0)
OUTPUT(closure_weight, value, FLOAT)
END(closure_weight)

NODE(emission, Emission, CLOSURE, GRAPHS)
INPUT(emission, color, COLOR, 1, 1, 1)
INPUT(emission, strength, FLOAT, 1)
SHADER_OUTPUT(emission, emission)
END(emission)

NODE(transparent_bsdf, BsdfTransparent, CLOSURE, GRAPHS)
INPUT(transparent_bsdf, color, COLOR, 1, 1, 1)
SHADER_OUTPUT(transparent_bsdf, bsdf)
END(transparent_bsdf)

NODE(holdout, Holdout, CLOSURE, GRAPHS)
SHADER_OUTPUT(holdout, holdout)
END(holdout)
