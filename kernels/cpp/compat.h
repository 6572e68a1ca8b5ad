// The names of kernels/opencl/compat.h in C++, so that the host can run the stages, on one thread. Define
// FEATURES before including any of the kernels' headers.
#pragma once

#include <algorithm>
#include <cfloat>
#include <cstdint>
#include <cstring>
#include <math.h>

#include "kernels/cpp/vector.h"

// As in C, the kernels leave out of an initialiser the members that are to be 0.
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

#define GLOBAL
#define CONSTANT const
#define INLINE static inline
#define OUTLINE INLINE
#define UNROLL
#define NO_UNROLL

using float2 = Vector2<float>;
using float3 = Vector3<float>;
using float4 = Vector4<float>;
using uint2 = Vector2<uint32_t>;
using uint3 = Vector3<uint32_t>;
using uint4 = Vector4<uint32_t>;

#define FLOAT2 float2
#define FLOAT3 float3
#define FLOAT4 float4
#define UINT2 uint2
#define UINT3 uint3
#define UINT4 uint4

// Converts to a pointer to anything, as C's `const void *` does.
struct AnyPointer {
    const void *address;

    AnyPointer(const void *pointer) : address(pointer) {
    }
    template <typename T> operator const T *() const {
        return static_cast<const T *>(address);
    }
};

#define ELEMENTWISE(function)                                                      \
    INLINE float3 function(float3 v) {                                             \
        return float3(function(v.x), function(v.y), function(v.z));                \
    }                                                                              \
    INLINE float4 function(float4 v) {                                             \
        return float4(function(v.x), function(v.y), function(v.z), function(v.w)); \
    }
ELEMENTWISE(cos)
ELEMENTWISE(exp)
ELEMENTWISE(fabs)
ELEMENTWISE(sqrt)

using std::max;
using std::min;

INLINE float uint_as_float(uint32_t word) {
    float value;
    memcpy(&value, &word, sizeof value);
    return value;
}

INLINE uint32_t float_as_uint(float value) {
    uint32_t word;
    memcpy(&word, &value, sizeof word);
    return word;
}

INLINE uint32_t reverse_bits(uint32_t word) {
    word = (word >> 1 & 0x55555555u) | (word & 0x55555555u) << 1;
    word = (word >> 2 & 0x33333333u) | (word & 0x33333333u) << 2;
    word = (word >> 4 & 0x0f0f0f0fu) | (word & 0x0f0f0f0fu) << 4;
    return __builtin_bswap32(word);
}

#define count_bits __builtin_popcount
#define highest_bit(word) (31 - __builtin_clz(word))
#define round_to_int64 llrintf

#define fast_fma fmaf
#define fast_sqrt sqrtf
#define fast_rsqrt(x) (1.0f / sqrtf(x))
#define fast_floor floorf
#define reciprocal(x) (1.0f / (x))
#define minf fminf
#define maxf fmaxf

#define BYTE_BIAS 0.0f
#define byte_of(word, index) ((word) >> 8 * (index)&0xffu)
#define biased_byte(word, index) ((float)byte_of(word, index))

INLINE void atomic_add_64(int64_t *sum, int64_t amount) {
    *sum += amount;
}

/* A thread has no warp to keep in step with. */
inline uint32_t warp_active_mask() {
    return 1;
}
inline bool warp_any(uint32_t, bool yes) {
    return yes;
}
