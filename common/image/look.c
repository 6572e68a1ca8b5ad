/* Pixels go through four at a time, with each channel in a register of its own. */
#include "common/image/look.h"

#include <float.h>
#include <math.h>
#include <pthread.h>
#include <string.h>
#include <sys/param.h>

#include "common/image/agx.h"

/* Far beyond white under any tone map, and far enough from infinity for their arithmetic. */
static const float BRIGHTEST = 1e12f;

/* Less alpha than this counts as none, so that the greatest exposure, 2^100, can be divided by it. */
static const float MIN_COVERAGE = 1e-8f;

/* The Khronos PBR Neutral Tone Mapper Specification, in its own symbols. */
static inline void tone_map_neutral(Float4 colour[3]) {
    const float f90 = 0.04f, k_s = 0.8f - f90, k_d = 0.15f;
    Float4 x = float4_min(colour[0], float4_min(colour[1], colour[2]));
    Float4 f = float4_choose(x <= 2 * f90, x - x * x / (4 * f90), float4_of(f90));
    Float4 p = float4_max(colour[0], float4_max(colour[1], colour[2])) - f;
    Float4 p_n = 1 - (1 - k_s) * (1 - k_s) / (p + 1 - 2 * k_s);
    Float4 g = 1 / (k_d * (p - p_n) + 1);
    EACH(i, 3) {
        colour[i] -= f;
        colour[i] = float4_choose(p <= k_s, colour[i], colour[i] * (p_n / p) * g + p_n * (1 - g));
    }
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
    Int4 bits = (Int4)float4_max(linear, float4_of(toe));
    Int4 at = (bits >> PIECE_SHIFT) - FIRST_PIECE;
    Float4 along = __builtin_convertvector(bits & ((1 << PIECE_SHIFT) - 1), Float4) / (1 << PIECE_SHIFT);
    return float4_choose(linear <= toe, 12.92f * linear, float4_interpolate(srgb_knots, at, along));
}

double look_gain(const Look *look) {
    const float *green = look->grade ? look->grade->matrix[1] : NULL;
    return exp2(look->exposure) * (green ? green[0] + green[1] + green[2] : 1);
}

Look look_on_white(const Look *look) {
    Look opaque = *look;
    opaque.has_backdrop = true;
    for (int i = 0; i < 3 && !look->has_backdrop; i++)
        opaque.backdrop[i] = 1;
    return opaque;
}

/* What is the same for every pixel. */
typedef struct Prepared {
    const Look *look;
    float gain;
    const ViewTable *table; /* or NULL */
} Prepared;

static Prepared prepare(const Look *look) {
    pthread_once(&srgb_knots_once, fill_srgb_knots);
    const ViewTable *own = look->tone_map == TONE_MAP_SRGB ? NULL : look->view_table;
    return (Prepared){look, exp2f((float)look->exposure), look->tone_map == TONE_MAP_AGX ? agx_table() : own};
}

/* From premultiplied light to the screen's light for a whole pixel of that surface. As in Blender, a grade's
 * curves come first, even before the division by coverage. They may give negative values, which go on. */
static inline __attribute__((always_inline)) void tone_map(const Prepared *prepared, Float4 coverage,
                                                           Float4 colour[3]) {
    const Grade *grade = prepared->look->grade;
    if (grade)
        grade_apply_curves(grade, colour);
    EACH(i, 3)
        colour[i] = float4_min(colour[i] * (prepared->gain / coverage), float4_of(BRIGHTEST));
    if (grade)
        float4_transform(grade->matrix, colour);
    if (prepared->table)
        view_table_apply(prepared->table, colour);
    else if (prepared->look->tone_map != TONE_MAP_SRGB)
        tone_map_neutral(colour);
}

/* `linear` has a pixel every `stride` floats. Places beyond `count` repeat the last one. */
static inline __attribute__((always_inline)) void show(const Prepared *prepared, const float *linear,
                                                       size_t stride, size_t count, Float4 shown[4]) {
    const Look *look = prepared->look;
    const float *a = linear, *b = a + (count > 1) * stride, *c = b + (count > 2) * stride,
                *d = c + (count > 3) * stride;
    Float4 alpha = float4_clamp((Float4){a[3], b[3], c[3], d[3]}, 1), colour[3];
    EACH(i, 3)
        colour[i] = float4_clamp((Float4){a[i], b[i], c[i], d[i]}, FLT_MAX);
    /* A tone map bends the colour of a surface, not that colour thinned by how much of the pixel it covers.
     * Light that covers nothing, such as a glow, is added to the backdrop. An empty pixel adds nothing, even
     * under a view that lifts black. */
    Int4 is_empty = alpha + colour[0] + colour[1] + colour[2] == 0;
    Float4 coverage = float4_choose(alpha > MIN_COVERAGE, alpha, float4_of(1));
    tone_map(prepared, coverage, colour);
    EACH(i, 3) {
        Float4 value = float4_choose(is_empty, float4_of(0), float4_clamp(colour[i], 1));
        if (look->has_backdrop)
            value = float4_clamp(value * coverage + (float)look->backdrop[i] * (1 - alpha), 1);
        shown[i] = srgb_from_linear(value);
    }
    shown[3] = look->has_backdrop ? float4_of(1) : alpha;
}

void look_apply(const Look *look, const float linear[4], float shown[4]) {
    Prepared prepared = prepare(look);
    Float4 channels[4];
    show(&prepared, linear, 4, 1, channels);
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
    Prepared prepared = prepare(look);
    float white = (float)((1u << bits) - 1);
    for (size_t x = 0; x < width; x += 4) {
        size_t count = MIN(width - x, 4);
        Float4 shown[4];
        Int4 levels[4];
        show(&prepared, linear + x * stride, stride, count, shown);
        EACH(i, 4)
            levels[i] = __builtin_convertvector(shown[i] * white + 0.5f, Int4);
        if (bits == 16)
            store_pairs(levels, count, row + 8 * x);
        else
            store_bytes(levels, count, row + 4 * x);
    }
}
