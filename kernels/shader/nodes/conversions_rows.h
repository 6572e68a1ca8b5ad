/* Constants, and what a link between sockets of different types stands for. kernels/shader/nodes.h explains
 * the rows. */
/* clang-format off */

NODE(value, Value, PURE, GRAPHS)
INPUT(value, value, FLOAT, 0)
OUTPUT(value, value, FLOAT)
END(value)

NODE(rgb, RGB, PURE, GRAPHS)
INPUT(rgb, color, COLOR, 0.5, 0.5, 0.5)
OUTPUT(rgb, color, COLOR)
END(rgb)

/* Also a colour's conversion to a number. */
NODE(rgb_to_bw, RGBToBW, PURE, GRAPHS)
INPUT(rgb_to_bw, color, COLOR, 0.5, 0.5, 0.5)
OUTPUT(rgb_to_bw, val, FLOAT)
END(rgb_to_bw)

NODE(vector_to_float, None, PURE, GRAPHS)
INPUT(vector_to_float, vector, VECTOR, 0, 0, 0)
OUTPUT(vector_to_float, value, FLOAT)
END(vector_to_float)

NODE(float_to_integer, None, PURE, GRAPHS)
INPUT(float_to_integer, value, FLOAT, 0)
OUTPUT(float_to_integer, value, FLOAT)
END(float_to_integer)
