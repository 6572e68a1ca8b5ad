#include "worker/render/environment.h"

#include "common/base/parallel.h"
#include "worker/render/sky.h"

/* A patch of sky is cut into at most 2^4 by 2^4 cells for sampling: finer ones cost memory and time to fill,
 * and a sun still falls within a few. */
enum { MAX_CELL_LOG = 4 };

typedef struct CellTask {
    Environment *environment;
    const float (*texels)[4];
    Bin *cells;
} CellTask;

/* Bilinear filtering makes each texel a tent two texels wide. This is the integral of one up to `x`. */
static double tent_integral(double x) {
    x = fmin(fmax(x, -1), 1);
    return 0.5 + x - x * fabs(x) / 2;
}

/* The mean over a cell of what sky_radiance() in kernels/light/sky.h reads. */
static double cell_mean(const CellTask *task, uint32_t column, uint32_t row) {
    const Sky *sky = &task->environment->sky;
    double rows = SKY_PATCH_ROWS << sky->cell_log, wide = sky->width / (2 * rows), high = sky->height / rows;
    double left = column * wide - 0.5, top = row * high - 0.5, sum = 0;
    for (int64_t y = (int64_t)floor(top); (double)y < top + high + 1; y++) {
        const float(*line)[4] = task->texels + (y < 0             ? 0
                                                : y < sky->height ? y
                                                                  : sky->height - 1) *
                                                   sky->width;
        double down = tent_integral(top + high - (double)y) - tent_integral(top - (double)y);
        for (int64_t x = (int64_t)floor(left); (double)x < left + wide + 1; x++)
            sum += down * (tent_integral(left + wide - (double)x) - tent_integral(left - (double)x)) *
                   vector_average(VECTOR_FROM(line[x < 0            ? sky->width - 1
                                                   : x < sky->width ? x
                                                                    : x - sky->width]));
    }
    return sum / (wide * high);
}

static void fill_patch_row(void *context, size_t patch_row) {
    const CellTask *task = context;
    uint32_t log = task->environment->sky.cell_log, side = 1u << log;
    for (uint32_t patch_column = 0; patch_column < 2 * SKY_PATCH_ROWS; patch_column++) {
        uint32_t patch = sky_curve_index(patch_column, (uint32_t)patch_row);
        double weights[1 << 2 * MAX_CELL_LOG];
        for (uint32_t y = 0; y < side; y++) {
            uint32_t row = (uint32_t)patch_row * side + y;
            double solid_angle =
                sky_row_solid_angle(row, SKY_PATCH_ROWS * side) / (2 * SKY_PATCH_ROWS * side);
            for (uint32_t x = 0; x < side; x++)
                task->environment->patch_light[patch] += weights[sky_curve_index(x, y)] =
                    cell_mean(task, patch_column * side + x, row) * solid_angle;
        }
        bins_fill(task->cells + (size_t)patch * side * side, weights, side * side);
    }
}

/* Real maps hold negative texels and NaN, which become 0. Infinity is taken for a half float that overflowed.
 * This also sums the light that falls on a surface facing up. */
static void copy_texels(Environment *environment, const FloatImage *map, float (*texels)[4]) {
    for (uint32_t y = 0; y < map->height; y++) {
        double top = fmin(M_PI * y / map->height, M_PI_2),
               bottom = fmin(M_PI * (y + 1) / map->height, M_PI_2);
        double share = M_PI * (sin(bottom) * sin(bottom) - sin(top) * sin(top)) / map->width;
        for (size_t i = (size_t)y * map->width; i < (size_t)(y + 1) * map->width; i++) {
            for (int channel = 0; channel < 3; channel++) {
                float value = map->pixels[i * map->channels + channel];
                texels[i][channel] = value == INFINITY ? LARGEST_HALF : value > 0 ? value : 0;
            }
            environment->upward_irradiance += share * vector_luminance(VECTOR_FROM(texels[i]));
        }
    }
}

Environment *environment_from_map(const FloatImage *map, Error *error) {
    Environment *environment = NEW(Environment);
    Sky *sky = &environment->sky;
    environment->references = 1;
    environment->section = section_new(PAGE_ENVIRONMENT, UINT64_MAX);
    *sky = (Sky){.width = map->width, .height = map->height};
    while (sky->cell_log < MAX_CELL_LOG && (uint32_t)SKY_PATCH_ROWS << sky->cell_log < map->height)
        sky->cell_log++;
    Section *section = &environment->section;
    if (!section_add(section, (uint64_t)map->width * map->height * sizeof(float[4]), &sky->texels, error) ||
        !section_add(section, sizeof(Bin) * SKY_PATCHES << 2 * sky->cell_log, &sky->cells, error)) {
        environment_release(environment);
        return NULL;
    }
    float(*texels)[4] = pages_at(section->pages, sky->texels);
    Bin *cells = pages_at(section->pages, sky->cells);
    copy_texels(environment, map, texels);
    parallel_for(SKY_PATCH_ROWS, fill_patch_row, &(CellTask){environment, (const float(*)[4])texels, cells});
    return environment;
}

Environment *environment_retain(Environment *environment) {
    if (environment)
        atomic_fetch_add(&environment->references, 1);
    return environment;
}

void environment_release(Environment *environment) {
    if (!environment || atomic_fetch_sub(&environment->references, 1) > 1)
        return;
    section_release(&environment->section);
    free(environment);
}
