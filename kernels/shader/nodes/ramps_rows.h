/* Ramps and curves, as tables of even samples. kernels/shader/nodes.h explains the rows. */
/* clang-format off */

/* The rows are RGBA, from 0 to 1. */
NODE(color_ramp, ValToRGB, PURE, GRAPHS)
INPUT(color_ramp, fac, FLOAT, 0.5)
TABLE(color_ramp, color_ramp, 4)
FLAG(color_ramp, interpolate, 1)
OUTPUT(color_ramp, color, COLOR)
OUTPUT(color_ramp, alpha, FLOAT)
END(color_ramp)

/* Each column is the curve of a component, from min_x to max_x. */
NODE(rgb_curves, RGBCurve, PURE, GRAPHS)
INPUT(rgb_curves, fac, FLOAT, 1)
INPUT(rgb_curves, color, COLOR, 1, 1, 1)
TABLE(rgb_curves, mapping, 3)
NUMBER(rgb_curves, min_x, 0)
NUMBER(rgb_curves, max_x, 1)
FLAG(rgb_curves, extrapolate, 1)
OUTPUT(rgb_curves, color, COLOR)
END(rgb_curves)

NODE(vector_curves, VectorCurve, PURE, RARE_CONVERTERS)
INPUT(vector_curves, fac, FLOAT, 1)
INPUT(vector_curves, vector, VECTOR, 0, 0, 0)
TABLE(vector_curves, mapping, 3)
NUMBER(vector_curves, min_x, -1)
NUMBER(vector_curves, max_x, 1)
FLAG(vector_curves, extrapolate, 1)
OUTPUT(vector_curves, vector, VECTOR)
END(vector_curves)

NODE(float_curve, FloatCurve, PURE, GRAPHS)
INPUT(float_curve, factor, FLOAT, 1)
INPUT(float_curve, value, FLOAT, 1)
TABLE(float_curve, mapping, 1)
NUMBER(float_curve, min_x, 0)
NUMBER(float_curve, max_x, 1)
FLAG(float_curve, extrapolate, 1)
OUTPUT(float_curve, value, FLOAT)
END(float_curve)
