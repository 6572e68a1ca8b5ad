/* Constants, and what a link between sockets of different types stands for. */
#pragma once

#include "kernels/shader/node.h"

NODE_FUNCTION(value) {
    out->value = in->value;
}

NODE_FUNCTION(rgb) {
    out->color = in->color;
}

NODE_FUNCTION(rgb_to_bw) {
    out->val = luminance(in->color);
}

NODE_FUNCTION(vector_to_float) {
    out->value = average(in->vector);
}

NODE_FUNCTION(float_to_integer) {
    out->value = trunc(in->value);
}
