/* The names of kernels/compat.h in OpenCL C, some in a form for one vendor. The stages use only these, and
 * arithmetic. The host defines at most one of TARGET_CPU and TARGET_NVIDIA; with neither, the code is plain
 * OpenCL C 1.2 for any GPU. */
#pragma once

typedef uchar uint8_t;
typedef uint uint32_t;
typedef long int64_t;

#define GLOBAL __global
#define CONSTANT __constant
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")

/* For what is large and called from several places. A CPU compiles it once; a GPU must inline it to keep its
 * arguments in registers. */
#ifdef TARGET_CPU
#define OUTLINE static __attribute__((noinline))
#else
#define OUTLINE INLINE
#endif

/* The kernels use only the keyword's longer form, and a shader node has an output of this name. */
#undef constant
#define constant constant_

typedef GLOBAL const void *AnyPointer;

#define FLOAT2 (float2)
#define FLOAT3 (float3)
#define FLOAT4 (float4)
#define UINT2 (uint2)
#define UINT3 (uint3)
#define UINT4 (uint4)

#define uint_as_float as_float
#define float_as_uint as_uint
#define count_bits popcount
#define highest_bit(word) (31 - clz(word))
#define round_to_int64 convert_long_rte

/* PoCL's own forms of these take care over infinities and rounding that costs several times their work. */
#ifdef TARGET_CPU
#define fast_fma(a, b, c) __builtin_fmaf(a, b, c)
#define fast_sqrt(x) __builtin_sqrtf(x)
#define fast_rsqrt(x) (1.0f / __builtin_sqrtf(x))
#define reciprocal(x) (1.0f / (x))
#define fast_floor(x) __builtin_floorf(x)
INLINE float minf(float a, float b) {
    return a < b ? a : b;
}
INLINE float maxf(float a, float b) {
    return a > b ? a : b;
}
#else
/* OpenCL promises nothing of the native forms' accuracy, so the host defines PRECISE_MATHS for a device that
 * renders wrongly with them. */
#ifdef PRECISE_MATHS
#define fast_sqrt sqrt
#define fast_rsqrt rsqrt
#define reciprocal(x) (1.0f / (x))
#else
#define fast_sqrt native_sqrt
#define fast_rsqrt native_rsqrt
#define reciprocal native_recip
#endif
#define fast_fma fma
#define fast_floor floor
#define minf fmin
#define maxf fmax
#endif

#ifdef TARGET_NVIDIA
INLINE uint reverse_bits(uint word) {
    __asm__("brev.b32 %0, %0;" : "+r"(word));
    return word;
}
#else
INLINE uint reverse_bits(uint word) {
    word = (word >> 1 & 0x55555555u) | (word & 0x55555555u) << 1;
    word = (word >> 2 & 0x33333333u) | (word & 0x33333333u) << 2;
    word = (word >> 4 & 0x0f0f0f0fu) | (word & 0x0f0f0f0fu) << 4;
    return word >> 24 | (word >> 8 & 0xff00u) | (word & 0xff00u) << 8 | word << 24;
}
#endif

/* One byte of a word, and that plus BYTE_BIAS as a float. NVIDIA's unit for shifts and comparisons is what
 * limits traversal, and its conversions are slower still, so there a dot product picks the byte, and drops it
 * into a float's mantissa. */
#ifdef TARGET_NVIDIA
#define BYTE_BIAS 65536.0f
INLINE uint dot_bytes(uint a, uint b, uint sum) {
    __asm__("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    return sum;
}
#define byte_of(word, index) dot_bytes(word, 1u << 8 * (index), 0)
#define biased_byte(word, index) as_float(dot_bytes(word, 128u << 8 * (index), as_uint(BYTE_BIAS)))
#else
#define BYTE_BIAS 0.0f
#define byte_of(word, index) ((word) >> 8 * (index)&0xffu)
#define biased_byte(word, index) ((float)byte_of(word, index))
#endif

/* The threads that run in step with this one, and whether any of them says yes. All of them must ask, and
 * they are in step again afterwards. Where there are no votes, a thread is alone. */
#ifdef TARGET_NVIDIA
/* A bit for each thread that says yes. `warp` is the mask of the threads that vote. */
INLINE uint warp_ballot(uint warp, bool yes) {
    uint votes;
    __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }"
                     : "=r"(votes)
                     : "r"((uint)yes), "r"(warp));
    return votes;
}

INLINE uint warp_active_mask(void) {
    uint warp;
    __asm__ volatile("activemask.b32 %0;" : "=r"(warp));
    return warp;
}

#define warp_any(warp, yes) (warp_ballot(warp, yes) != 0)
#else
#define warp_active_mask() 1u
#define warp_any(warp, yes) ((void)(warp), (yes))
#endif

/* Returns the value before. */
#define atomic_add_32(counter, amount) atomic_add(counter, amount)

#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif

#if defined(cl_khr_int64_base_atomics) && (defined(TARGET_CPU) || defined(TARGET_NVIDIA))
INLINE void atomic_add_64(GLOBAL int64_t *sum, int64_t amount) {
    atom_add(sum, amount);
}
#else
/* Two halves with a carry: exact once every add is done. */
INLINE void atomic_add_64(GLOBAL int64_t *sum, int64_t amount) {
    GLOBAL uint *halves = (GLOBAL uint *)sum;
    uint low = (uint)amount, before = atomic_add(halves, low);
    uint high = (uint)(amount >> 32) + (before + low < low);
    if (high)
        atomic_add(halves + 1, high);
}
#endif
