/* Fresnel's equations for a complex index, and interference in a film on top of it (Belcour and Barla 2017,
 * "A practical extension to microfacet theory for the modeling of varying iridescence"). A float2 is a
 * complex number, indices are relative to the medium that the light comes from, and a function works on one
 * colour channel. */
#pragma once

#include "kernels/closure/lobe.h"

#define MIN_IOR 1e-5f /* it keeps ratios of indices finite */

/* In nanometres. Anything thinner is no film. */
#define MIN_FILM_THICKNESS 0.1f

INLINE bool has_film(ThinFilm film) {
    return HAS(RARE_CLOSURES) && film.thickness > MIN_FILM_THICKNESS;
}

INLINE float complex_norm(float2 z) {
    return z.x * z.x + z.y * z.y;
}
INLINE float2 complex_multiply(float2 a, float2 b) {
    return FLOAT2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}
/* For a number in the upper half of the plane. */
INLINE float2 complex_sqrt(float2 z) {
    float size = fast_sqrt(complex_norm(z));
    return FLOAT2(safe_sqrt(0.5f * (size + z.x)), safe_sqrt(0.5f * (size - z.x)));
}
/* (a - b) / (a + b) */
INLINE float2 complex_contrast(float2 a, float2 b) {
    float2 sum = a + b;
    return complex_multiply(a - b, FLOAT2(sum.x, -sum.y)) * reciprocal(maxf(complex_norm(sum), 1e-30f));
}

/* The reflected amplitudes of the two polarisations. */
typedef struct Amplitudes {
    float2 s, p;
} Amplitudes;

/* For light that travels at `cosine` in a medium of index `from`, and meets one of index `to`. */
INLINE Amplitudes fresnel_amplitudes(float from, float2 to, float cosine) {
    float2 to_squared = complex_multiply(to, to);
    float2 beyond = complex_sqrt(to_squared - FLOAT2(from * from * (1.0f - cosine * cosine), 0.0f));
    Amplitudes amplitudes = {complex_contrast(FLOAT2(from * cosine, 0.0f), beyond),
                             complex_contrast(to_squared * cosine, beyond * from)};
    return amplitudes;
}

INLINE float unpolarised_reflectance(Amplitudes amplitudes) {
    return 0.5f * (complex_norm(amplitudes.s) + complex_norm(amplitudes.p));
}

INLINE float2 film_sensitivity(GLOBAL const ClosureTables *tables, int channel, float path) {
    float place = minf(path * (1.0f / FILM_STEP_NANOMETRES), FILM_STEPS - 1.001f);
    GLOBAL const float *entry = tables->film[channel][(int)place];
    float share = place - fast_floor(place);
    return FLOAT2(lerp(entry[0], entry[2], share), lerp(entry[1], entry[3], share));
}

/* Airy's sum for one polarisation, integrated over the spectrum: the paper's equation 10, to three orders.
 * `path` is the optical path of one round trip, in nanometres. */
INLINE float film_echoes(GLOBAL const ClosureTables *tables, int channel, float top, float2 bottom,
                         float path) {
    float through = 1.0f - top * top;
    float2 round_trip = -top * bottom, phasor = round_trip;
    float echoes =
        square(through) * complex_norm(bottom) * reciprocal(maxf(1.0f - complex_norm(round_trip), 1e-12f));
    float fringes = 0.0f;
    NO_UNROLL for (int order = 1; order <= 3; order++) {
        fringes += complex_multiply(phasor, film_sensitivity(tables, channel, (float)order * path)).x;
        phasor = complex_multiply(phasor, round_trip);
    }
    return top * top + echoes + 2.0f * (echoes - through) * fringes;
}

/* The model does not tend to the bare base as the film vanishes, so its last nanometre fades it out. */
INLINE float film_ior(ThinFilm film) {
    float fade = minf(film.thickness, 1.0f);
    return lerp(1.0f, maxf(film.ior, MIN_IOR), square(fade) * (3.0f - 2.0f * fade));
}

/* `inside` is the cosine within the film, and `bottom` is what its base reflects there. */
INLINE float film_reflectance(GLOBAL const ClosureTables *tables, int channel, ThinFilm film, float cosine,
                              float inside, Amplitudes bottom) {
    Amplitudes top = fresnel_amplitudes(1.0f, FLOAT2(film_ior(film), 0.0f), cosine);
    float path = 2.0f * film_ior(film) * film.thickness * inside;
    return saturate(0.5f * (film_echoes(tables, channel, top.s.x, bottom.s, path) +
                            film_echoes(tables, channel, top.p.x, bottom.p, path)));
}
