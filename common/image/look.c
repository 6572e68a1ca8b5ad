/* Pixels go through four at a time, with each channel in a register of its own. */
#include "common/image/look.h"

#include <math.h>
#include <pthread.h>
#include <string.h>
#include <sys/param.h>

#include "common/base/memory.h"
#include "common/image/float4.h"

/* A loop over channels, unrolled so that a colour stays in registers. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define EACH(i, count) _Pragma("GCC unroll 4") for (int i = 0; (i) < (count); (i)++)

/* Far beyond white under any tone map, and far enough from infinity for their arithmetic. */
static const float BRIGHTEST = 1e12f;

static void transform(const float matrix[3][3], Float4 colour[3]) {
    Float4 result[3];
    EACH(i, 3)
        result[i] = matrix[i][0] * colour[0] + matrix[i][1] * colour[1] + matrix[i][2] * colour[2];
    memcpy(colour, result, sizeof result);
}

/* The Khronos PBR Neutral Tone Mapper Specification, in its own symbols. */
static inline void tone_map_neutral(Float4 colour[3]) {
    const float f90 = 0.04f, k_s = 0.8f - f90, k_d = 0.15f;
    Float4 x = float4_lesser(colour[0], float4_lesser(colour[1], colour[2]));
    Float4 f = float4_choose(x <= 2 * f90, x - x * x / (4 * f90), float4_of(f90));
    Float4 p = float4_greater(colour[0], float4_greater(colour[1], colour[2])) - f;
    Float4 p_n = 1 - (1 - k_s) * (1 - k_s) / (p + 1 - 2 * k_s);
    Float4 g = 1 / (k_d * (p - p_n) + 1);
    EACH(i, 3) {
        colour[i] -= f;
        colour[i] = float4_choose(p <= k_s, colour[i], colour[i] * (p_n / p) * g + p_n * (1 - g));
    }
}

/* Troy Sobotka's AgX curve over 16.5 stops, by Benjamin Wrensch's polynomial fit. */
static Float4 agx_curve(Float4 linear) {
    const float darkest = -12.47393f, brightest = 4.026069f;
    static const float terms[] = {15.5f, -40.14f, 31.96f, -6.868f, 0.4298f, 0.1191f, -0.00232f};
    Float4 stops = {log2f(linear[0]), log2f(linear[1]), log2f(linear[2]), log2f(linear[3])};
    Float4 x = float4_clamp((stops - darkest) / (brightest - darkest), 1), y = {0};
    for (size_t i = 0; i < COUNT_OF(terms); i++)
        y = y * x + terms[i];
    return y;
}

/* In Rec. 2020, with the primaries drawn in before the curve and let out after it, as Blender has it. */
static void tone_map_agx(Float4 colour[3]) {
    static const float to_rec2020[3][3] = {
        {0.6274f, 0.3293f, 0.0433f}, {0.0691f, 0.9195f, 0.0114f}, {0.0164f, 0.0880f, 0.8956f}};
    static const float inset[3][3] = {{0.856627f, 0.095121f, 0.048252f},
                                      {0.137319f, 0.761242f, 0.101439f},
                                      {0.111898f, 0.076799f, 0.811303f}};
    static const float outset[3][3] = {{1.127101f, -0.110607f, -0.016494f},
                                       {-0.141330f, 1.157824f, -0.016494f},
                                       {-0.141330f, -0.110607f, 1.251937f}};
    static const float to_rec709[3][3] = {
        {1.6605f, -0.5876f, -0.0729f}, {-0.1246f, 1.1329f, -0.0083f}, {-0.0182f, -0.1006f, 1.1188f}};
    transform(to_rec2020, colour);
    transform(inset, colour);
    EACH(i, 3)
        colour[i] = agx_curve(colour[i]);
    transform(outset, colour);
    EACH(i, 3)
        EACH(pixel, 4)
            colour[i][pixel] = powf(MAX(colour[i][pixel], 0), 2.2f);
    transform(to_rec709, colour);
}

/* The power part of the sRGB curve, from 2^-9 to 1, as straight pieces that a float's high bits choose among.
 * It is within a fifth of a 16-bit level, and several times as fast as powf. */
enum {
    PIECE_SHIFT = 16,
    FIRST_PIECE = (127 - 9) << (23 - PIECE_SHIFT),
    PIECES = (9 << (23 - PIECE_SHIFT)) + 1
};
static float srgb_knots[PIECES + 1];
static pthread_once_t srgb_knots_once = PTHREAD_ONCE_INIT;

typedef union FloatBits {
    float value;
    uint32_t bits;
} FloatBits;

static void fill_srgb_knots(void) {
    for (uint32_t i = 0; i <= PIECES; i++) {
        FloatBits linear = {.bits = (FIRST_PIECE + i) << PIECE_SHIFT};
        srgb_knots[i] = (float)(1.055 * pow(linear.value, 1 / 2.4) - 0.055);
    }
}

static inline Float4 srgb_from_linear(Float4 linear) {
    const float toe = 0.0031308f;
    Int4 bits = (Int4)float4_greater(linear, float4_of(toe));
    Int4 at = (bits >> PIECE_SHIFT) - FIRST_PIECE;
    const float *a = srgb_knots + at[0], *b = srgb_knots + at[1], *c = srgb_knots + at[2],
                *d = srgb_knots + at[3];
    Float4 from = {a[0], b[0], c[0], d[0]}, to = {a[1], b[1], c[1], d[1]};
    Float4 along = __builtin_convertvector(bits & ((1 << PIECE_SHIFT) - 1), Float4);
    return float4_choose(linear <= toe, 12.92f * linear, from + (to - from) * along / (1 << PIECE_SHIFT));
}

double srgb_to_linear(double shown) {
    return shown <= 0.04045 ? shown / 12.92 : pow((shown + 0.055) / 1.055, 2.4);
}

/* What is the same for every pixel: the gain, and the curve's knots. */
static float prepare(const Look *look) {
    pthread_once(&srgb_knots_once, fill_srgb_knots);
    return exp2f((float)look->exposure);
}

/* `linear` has a pixel every `stride` floats. Places beyond `count` repeat the last one. */
static inline __attribute__((always_inline)) void show(const Look *look, float gain, const float *linear,
                                                       size_t stride, size_t count, Float4 shown[4]) {
    const float *a = linear, *b = a + (count > 1) * stride, *c = b + (count > 2) * stride,
                *d = c + (count > 3) * stride;
    /* A tone map bends the colour of a surface, not that colour thinned by how much of the pixel it covers.
     * Light that covers nothing, such as a glow, is added to the backdrop. */
    Float4 alpha = float4_clamp((Float4){a[3], b[3], c[3], d[3]}, 1);
    Float4 coverage = float4_choose(alpha > 0, alpha, float4_of(1));
    Float4 colour[3];
    EACH(i, 3)
        colour[i] = float4_clamp((Float4){a[i], b[i], c[i], d[i]} * (gain / coverage), BRIGHTEST);

    if (look->tone_map == TONE_MAP_NEUTRAL)
        tone_map_neutral(colour);
    else if (look->tone_map == TONE_MAP_AGX)
        tone_map_agx(colour);

    EACH(i, 3) {
        Float4 value = float4_clamp(colour[i], 1);
        if (look->has_backdrop)
            value = float4_clamp(value * coverage + (float)look->backdrop[i] * (1 - alpha), 1);
        shown[i] = srgb_from_linear(value);
    }
    shown[3] = look->has_backdrop ? float4_of(1) : alpha;
}

void look_apply(const Look *look, const float linear[4], float shown[4]) {
    Float4 channels[4];
    show(look, prepare(look), linear, 4, 1, channels);
    EACH(i, 4)
        shown[i] = channels[i][0];
}

static inline void store_bytes(const Int4 levels[4], size_t count, uint8_t *out) {
    typedef uint32_t Words __attribute__((vector_size(sizeof(Float4))));
    Words pixels = {0};
    EACH(i, 4)
        pixels |= (Words)levels[i] << 8 * i;
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "red is the first byte");
    if (count == 4)
        memcpy(out, &pixels, sizeof pixels); /* one instruction, as its size is known */
    else
        memcpy(out, &pixels, 4 * count);
}

static inline void store_pairs(const Int4 levels[4], size_t count, uint8_t *out) {
    for (size_t pixel = 0; pixel < count; pixel++)
        EACH(i, 4) {
            *out++ = (uint8_t)(levels[i][pixel] >> 8);
            *out++ = (uint8_t)levels[i][pixel];
        }
}

void look_develop_row(const Look *look, const FloatImage *image, uint32_t y, uint32_t bits, uint8_t *row) {
    size_t width = image->width, stride = image->channels;
    const float *linear = image->pixels + y * width * stride;
    float gain = prepare(look), white = (float)((1u << bits) - 1);
    for (size_t x = 0; x < width; x += 4) {
        size_t count = MIN(width - x, 4);
        Float4 shown[4];
        Int4 levels[4];
        show(look, gain, linear + x * stride, stride, count, shown);
        EACH(i, 4)
            levels[i] = __builtin_convertvector(shown[i] * white + 0.5f, Int4);
        if (bits == 16)
            store_pairs(levels, count, row + 8 * x);
        else
            store_bytes(levels, count, row + 4 * x);
    }
}
