/* The names that hide the language. Outside opencl/ and cpp/, the kernels use only what both of these headers
 * define: vectors with arithmetic and swizzles, and C's own maths functions. */
#pragma once

/* The brackets keep the C++ header out of the text that the host joins for an OpenCL driver. */
#ifdef __cplusplus
#include <kernels/cpp/compat.h>
#else
#include "kernels/opencl/compat.h"
#endif
