/* Moving and turning a vector, and taking it apart. kernels/shader/nodes.h explains the rows. */
/* clang-format off */

NODE(mapping, Mapping, PURE, GRAPHS)
INPUT(mapping, vector, VECTOR, 0, 0, 0)
INPUT(mapping, location, VECTOR, 0, 0, 0)
INPUT(mapping, rotation, VECTOR, 0, 0, 0)
INPUT(mapping, scale, VECTOR, 1, 1, 1)
CHOICE(mapping, vector_type, MAPPING_POINT, MAPPING_TEXTURE, MAPPING_VECTOR, MAPPING_NORMAL)
OUTPUT(mapping, vector, VECTOR)
END(mapping)

NODE(vector_rotate, VectorRotate, PURE, RARE_CONVERTERS)
INPUT(vector_rotate, vector, VECTOR, 0, 0, 0)
INPUT(vector_rotate, center, VECTOR, 0, 0, 0)
INPUT(vector_rotate, axis, VECTOR, 0, 0, 1)
INPUT(vector_rotate, angle, FLOAT, 0)
INPUT(vector_rotate, rotation, VECTOR, 0, 0, 0)
CHOICE(vector_rotate, rotation_type, ROTATION_AXIS_ANGLE, ROTATION_X_AXIS, ROTATION_Y_AXIS, ROTATION_Z_AXIS,
       ROTATION_EULER_XYZ)
FLAG(vector_rotate, invert, 0)
OUTPUT(vector_rotate, vector, VECTOR)
END(vector_rotate)

NODE(vector_transform, VectorTransform, POINT, RARE_CONVERTERS)
INPUT(vector_transform, vector, VECTOR, 0.5, 0.5, 0.5)
CHOICE(vector_transform, vector_type, TRANSFORM_VECTOR, TRANSFORM_POINT, TRANSFORM_NORMAL)
CHOICE(vector_transform, convert_from, FROM_WORLD, FROM_OBJECT, FROM_CAMERA)
CHOICE(vector_transform, convert_to, TO_OBJECT, TO_WORLD, TO_CAMERA)
OUTPUT(vector_transform, vector, VECTOR)
END(vector_transform)

/* `direction` is the one that the node's ball shows. */
NODE(normal, Normal, PURE, GRAPHS)
INPUT(normal, normal, VECTOR, 0, 0, 1)
INPUT(normal, direction, VECTOR, 0, 0, 1)
OUTPUT(normal, normal, VECTOR)
OUTPUT(normal, dot, FLOAT)
END(normal)

NODE(separate_xyz, SeparateXYZ, PURE, GRAPHS)
INPUT(separate_xyz, vector, VECTOR, 0, 0, 0)
OUTPUT(separate_xyz, x, FLOAT)
OUTPUT(separate_xyz, y, FLOAT)
OUTPUT(separate_xyz, z, FLOAT)
END(separate_xyz)

NODE(combine_xyz, CombineXYZ, PURE, GRAPHS)
INPUT(combine_xyz, x, FLOAT, 0)
INPUT(combine_xyz, y, FLOAT, 0)
INPUT(combine_xyz, z, FLOAT, 0)
OUTPUT(combine_xyz, vector, VECTOR)
END(combine_xyz)
