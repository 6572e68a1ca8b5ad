#include "client/deliver/hint.h"

#include <math.h>
#include <stdio.h>

/* A hint goes by a grid of pixels, so that it costs the same for a frame of any size. */
enum { GRID = 64, PROBES = GRID * GRID };

/* Linear values, after the exposure. */
#define WHITE 2.0
#define BLACK 0.003
#define MIDDLE_GREY 0.18

/* The share of the picture that counts as nearly all of it, and the least that counts as a subject. */
#define NEARLY_ALL 0.9
#define SOME 0.02

static int compare_floats(const void *left, const void *right) {
    float a = *(const float *)left, b = *(const float *)right;
    return (a > b) - (a < b);
}

/* The brightness of the opaque pixels on a grid, in rising order. Gives their count. */
static size_t probe(const FloatImage *image, double gain, float *values) {
    size_t count = 0;
    for (size_t i = 0; i < PROBES; i++) {
        size_t x = (2 * (i % GRID) + 1) * image->width / (2 * GRID);
        size_t y = (2 * (i / GRID) + 1) * image->height / (2 * GRID);
        const float *pixel = image->pixels + (y * image->width + x) * image->channels;
        if (pixel[3] > 0.5F)
            values[count++] = (float)(gain * fmaxf(0, fmaxf(pixel[0], fmaxf(pixel[1], pixel[2]))));
    }
    qsort(values, count, sizeof *values, compare_floats);
    return count;
}

/* The options that would multiply the picture by `change`. Scaling lamps does nothing to a model that has
 * only the environment that its user gave it. */
static char *suggest(const char *looks, const Look *look, const Settings *settings, bool has_world,
                     double change) {
    char environment[48] = "";
    if (has_world || settings->environment == ENVIRONMENT_COLOUR || settings->environment == ENVIRONMENT_MAP)
        snprintf(environment, sizeof environment, " --env-strength %.1g,",
                 settings->environment_strength * change);
    else if (settings->environment == ENVIRONMENT_DEFAULT && change > 1)
        snprintf(environment, sizeof environment, " --env studio,");
    return string_format(
        "is nearly all %s: try%s --light-scale %.1g if its lamps are in the wrong unit, or --exposure %.0f",
        looks, environment, settings->light_scale * change, look->exposure + log2(change));
}

/* A blown-out model on a black void is as white as a blown-out room, so exposure goes by what is lit. */
char *exposure_hint(const FloatImage *image, const Look *look, const Settings *settings, bool has_world) {
    float values[PROBES];
    size_t count = probe(image, look_gain(look), values), unlit = 0;
    if (!count)
        return NULL;
    while (unlit < count && values[unlit] == 0)
        unlit++;
    size_t lit = count - unlit;
    if (!lit)
        return string_copy("is black: try --env studio for some light, or --camera auto to find the model");

    double change = MIDDLE_GREY / values[unlit + lit / 2];
    if (lit > SOME * PROBES && values[unlit + (size_t)(lit * (1 - NEARLY_ALL))] > WHITE)
        return suggest("white", look, settings, has_world, change);
    if (values[unlit + (size_t)(lit * (1 - SOME))] < BLACK)
        return suggest("black", look, settings, has_world, change);
    if (!has_world && settings->environment == ENVIRONMENT_DEFAULT &&
        values[(size_t)(count * NEARLY_ALL)] < BLACK)
        return string_copy(
            "is nearly all black: a scene with lamps and a camera gets no environment, so its metal and glass "
            "have nothing to show. Try --env studio");
    return NULL;
}
