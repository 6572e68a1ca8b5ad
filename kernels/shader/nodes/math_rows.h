/* Arithmetic on numbers and vectors. kernels/shader/nodes.h explains the rows. */
/* clang-format off */

/* The operations up to the tangent are Vector Math's too, in the same order. With `infinite_powers`, 0 to a
 * negative power is infinite, as in Blender 4, and not 0. */
NODE(math, Math, PURE, GRAPHS)
INPUT(math, value, FLOAT, 0.5)
INPUT(math, value_001, FLOAT, 0.5)
INPUT(math, value_002, FLOAT, 0.5)
CHOICE(math, operation, MATH_ADD, MATH_SUBTRACT, MATH_MULTIPLY, MATH_DIVIDE, MATH_MULTIPLY_ADD, MATH_POWER,
       MATH_ABSOLUTE, MATH_MINIMUM, MATH_MAXIMUM, MATH_SIGN, MATH_ROUND, MATH_FLOOR, MATH_CEIL, MATH_FRACT,
       MATH_MODULO, MATH_WRAP, MATH_SNAP, MATH_SINE, MATH_COSINE, MATH_TANGENT,
       MATH_LOGARITHM, MATH_SQRT, MATH_INVERSE_SQRT, MATH_EXPONENT, MATH_LESS_THAN, MATH_GREATER_THAN,
       MATH_COMPARE, MATH_SMOOTH_MIN, MATH_SMOOTH_MAX, MATH_TRUNC, MATH_FLOORED_MODULO, MATH_PINGPONG,
       MATH_ARCSINE, MATH_ARCCOSINE, MATH_ARCTANGENT, MATH_ARCTAN2, MATH_SINH, MATH_COSH, MATH_TANH,
       MATH_RADIANS, MATH_DEGREES)
FLAG(math, use_clamp, 0)
FLAG(math, infinite_powers, 0)
OUTPUT(math, value, FLOAT)
END(math)

NODE(vector_math, VectorMath, PURE, GRAPHS)
INPUT(vector_math, vector, VECTOR, 0, 0, 0)
INPUT(vector_math, vector_001, VECTOR, 0, 0, 0)
INPUT(vector_math, vector_002, VECTOR, 0, 0, 0)
INPUT(vector_math, scale, FLOAT, 1)
CHOICE(vector_math, operation, VECMATH_ADD, VECMATH_SUBTRACT, VECMATH_MULTIPLY, VECMATH_DIVIDE,
       VECMATH_MULTIPLY_ADD, VECMATH_POWER, VECMATH_ABSOLUTE, VECMATH_MINIMUM, VECMATH_MAXIMUM, VECMATH_SIGN,
       VECMATH_ROUND, VECMATH_FLOOR, VECMATH_CEIL, VECMATH_FRACTION, VECMATH_MODULO, VECMATH_WRAP,
       VECMATH_SNAP, VECMATH_SINE, VECMATH_COSINE, VECMATH_TANGENT,
       VECMATH_CROSS_PRODUCT, VECMATH_PROJECT, VECMATH_REFLECT, VECMATH_REFRACT, VECMATH_FACEFORWARD,
       VECMATH_SCALE, VECMATH_NORMALIZE, VECMATH_DOT_PRODUCT, VECMATH_DISTANCE, VECMATH_LENGTH)
FLAG(vector_math, infinite_powers, 0)
OUTPUT(vector_math, vector, VECTOR)
OUTPUT(vector_math, value, FLOAT)
END(vector_math)

NODE(map_range, MapRange, PURE, GRAPHS)
INPUT(map_range, value, FLOAT, 1)
INPUT(map_range, from_min, FLOAT, 0)
INPUT(map_range, from_max, FLOAT, 1)
INPUT(map_range, to_min, FLOAT, 0)
INPUT(map_range, to_max, FLOAT, 1)
INPUT(map_range, steps, FLOAT, 4)
INPUT(map_range, vector, VECTOR, 0, 0, 0)
INPUT(map_range, from_min_float3, VECTOR, 0, 0, 0)
INPUT(map_range, from_max_float3, VECTOR, 1, 1, 1)
INPUT(map_range, to_min_float3, VECTOR, 0, 0, 0)
INPUT(map_range, to_max_float3, VECTOR, 1, 1, 1)
INPUT(map_range, steps_float3, VECTOR, 4, 4, 4)
CHOICE(map_range, data_type, RANGED_FLOAT, RANGED_FLOAT_VECTOR)
CHOICE(map_range, interpolation_type, RANGE_LINEAR, RANGE_STEPPED, RANGE_SMOOTHSTEP, RANGE_SMOOTHERSTEP)
FLAG(map_range, clamp, 1)
OUTPUT(map_range, result, FLOAT)
OUTPUT(map_range, vector, VECTOR)
END(map_range)

NODE(clamp, Clamp, PURE, GRAPHS)
INPUT(clamp, value, FLOAT, 1)
INPUT(clamp, min, FLOAT, 0)
INPUT(clamp, max, FLOAT, 1)
CHOICE(clamp, clamp_type, CLAMP_MINMAX, CLAMP_RANGE)
OUTPUT(clamp, result, FLOAT)
END(clamp)
