/* One octave of cellular noise (Worley 1996, "A cellular texture basis function"). Each cell of the lattice
 * has one site. As in Blender, only the cells around a point are searched, although a nearer site may lie
 * beyond them. The search is done relative to the point's own cell, which keeps the precision. */
#pragma once

#include "kernels/shader/node.h"
#include "kernels/shader/textures/hashes.h"
#include "kernels/shader/textures/shapes.h"

typedef struct Sites {
    uint32_t dimensions, metric;
    bool by_pcg;
    float randomness; /* from 0, where the sites are the lattice's corners, to 1 */
    float exponent;   /* of Minkowski's metric */
} Sites;

/* A site, or a blend of several. */
typedef struct Site {
    float distance;
    float4 step;     /* to its cell */
    float4 position; /* from the corner of the point's cell */
} Site;

INLINE float4 cell_randoms(const Sites *sites, float4 cell, bool for_colour) {
    if (!sites->by_pcg)
        return randoms_at(cell, sites->dimensions, for_colour);
    return pcg_randoms(cell_words(cell), for_colour && sites->dimensions == 2 ? 3 : sites->dimensions);
}

INLINE float4 site_position(const Sites *sites, float4 cell, float4 step) {
    return step + cell_randoms(sites, cell + step, false) * sites->randomness;
}

/* The sum of the components' powers, and then its root, take turns at one call, to keep the code small. */
OUTLINE float minkowski_length(float4 v, uint32_t dimensions, float exponent) {
    float sum = 0.0f, power = 0.0f;
    NO_UNROLL for (uint32_t axis = 0; axis <= dimensions; axis++) {
        power =
            safe_power(axis < dimensions ? fabs(v.x) : sum, axis < dimensions ? exponent : 1.0f / exponent);
        sum += power;
        v = FLOAT4(v.y, v.z, v.w, 0.0f);
    }
    return power;
}

INLINE float metric_length(const Sites *sites, float4 v) {
    if (sites->metric == METRIC_EUCLIDEAN)
        return fast_sqrt(squared_length4(v));
    if (sites->metric == METRIC_MANHATTAN)
        return fabs(v.x) + fabs(v.y) + fabs(v.z) + fabs(v.w);
    if (sites->metric == METRIC_CHEBYCHEV)
        return largest_magnitude(v);
    return minkowski_length(v, sites->dimensions, sites->exponent);
}

/* ---- The usual search, in three dimensions and by any metric but Minkowski's ----
 * A site's rank is the bits of a number that rises with its distance, with its cell's number among the 27 in
 * place of the lowest five. So one integer's minimum keeps the nearest site, and the first of equals. */

enum { RANK_CELL_MASK = 31 };

INLINE uint32_t distance_rank(uint32_t metric, float3 v) {
    float3 size = fabs(v);
    float squared = dot3(v, v), sum = size.x + size.y + size.z, largest = max_component(size);
    float other = metric == METRIC_MANHATTAN ? sum : largest;
    return float_as_uint(metric == METRIC_EUCLIDEAN ? squared : other) & ~RANK_CELL_MASK;
}

/* The least distance along an axis from `inside` to any site of the cells that lie `step` away. */
INLINE float gap_to_cells(float inside, float step, float randomness) {
    return maxf(maxf(step - inside, inside - step - randomness), 0.0f);
}

/* Rows of three cells along x, as y + 3 z. The nearer come first, so that the farther can mostly be left out.
 */
static CONSTANT uint8_t ROWS_BY_DISTANCE[9] = {4, 1, 3, 5, 7, 0, 2, 6, 8};

/* The step to the site's cell. `by_pcg` must be a constant. */
INLINE float4 nearest_step_in_space(const Sites *sites, bool by_pcg, float4 cell, float3 inside,
                                    bool second_nearest) {
    uint4 words = cell_words(cell);
    uint32_t first = NO_INDEX, second = NO_INDEX;
    NO_UNROLL for (uint32_t i = 0; i < 9; i++) {
        uint32_t row = ROWS_BY_DISTANCE[i], y = row % 3, z = row / 3;
        float3 gap = FLOAT3(0.0f, gap_to_cells(inside.y, (float)y - 1.0f, sites->randomness),
                            gap_to_cells(inside.z, (float)z - 1.0f, sites->randomness));
        if (distance_rank(sites->metric, gap) > (second_nearest ? second : first))
            continue;
        UNROLL for (uint32_t x = 0; x < 3; x++) {
            float3 step = FLOAT3((float)x, (float)y, (float)z) - 1.0f;
            float3 randoms = by_pcg ? (float3)pcg_randoms(words + UINT4(x - 1, y - 1, z - 1, 0), 3).xyz
                                    : randoms_in_space(cell.xyz + step);
            uint32_t rank =
                distance_rank(sites->metric, step - inside + randoms * sites->randomness) | (x + 3 * row);
            second = min(second, max(first, rank));
            first = min(first, rank);
        }
    }
    uint32_t found = (second_nearest ? second : first) & RANK_CELL_MASK, y = found / 3 % 3, z = found / 9;
    return FLOAT4(FLOAT3((float)(found % 3), (float)y, (float)z) - 1.0f, 0.0f);
}

/* ---- Any search ---- */

/* The nearest to `inside`, a point of `cell`, or else the second nearest. Of equals, the first found wins. */
INLINE Site nearest_site(const Sites *sites, float4 cell, float4 inside, float reach, bool second_nearest) {
    if (sites->dimensions == 3 && sites->metric != METRIC_MINKOWSKI) {
        float4 step = sites->by_pcg ? nearest_step_in_space(sites, true, cell, inside.xyz, second_nearest)
                                    : nearest_step_in_space(sites, false, cell, inside.xyz, second_nearest);
        float4 position = site_position(sites, cell, step);
        Site site = {metric_length(sites, position - inside), step, position};
        return site;
    }
    Site first = {FAR, FLOAT4(0.0f), FLOAT4(0.0f)}, second = first;
    NO_UNROLL for (Neighbours n = neighbours_within(reach, sites->dimensions); !n.done; neighbours_next(&n)) {
        float4 position = site_position(sites, cell, n.step);
        Site site = {metric_length(sites, position - inside), n.step, position};
        if (site.distance < first.distance) {
            second = first;
            first = site;
        } else if (site.distance < second.distance) {
            second = site;
        }
    }
    return second_nearest ? second : first;
}

/* The polynomial smooth minimum of the sites' distances, with their positions and colours blended alike
 * (Quilez, "Smooth Voronoi" and "Smooth minimum"). The result depends on the order of the cells. */
INLINE Site blended_site(const Sites *sites, float4 cell, float4 inside, float smoothness, bool with_colour,
                         float4 *colour) {
    Site blend = {0.0f, FLOAT4(0.0f), FLOAT4(0.0f)};
    bool first = true;
    NO_UNROLL for (Neighbours n = neighbours_within(2.0f, sites->dimensions); !n.done; neighbours_next(&n)) {
        float4 position = site_position(sites, cell, n.step);
        float distance = metric_length(sites, position - inside);
        float share = first ? 1.0f : smooth_ramp(0.5f + 0.5f * (blend.distance - distance) / smoothness);
        first = false;
        if (share == 0.0f)
            continue;
        float dip = smoothness * share * (1.0f - share), lesser_dip = dip / (1.0f + 3.0f * smoothness);
        blend.distance = lerp(blend.distance, distance, share) - dip;
        blend.position = lerp4(blend.position, position, share) - lesser_dip;
        if (with_colour)
            *colour = lerp4(*colour, cell_randoms(sites, cell + n.step, true), share) - lesser_dip;
    }
    return blend;
}

/* From `inside` to the plane halfway between two sites (Quilez, "Voronoi edges"). Sites that lie within a
 * hundredth of a cell have none between them, except on a line. */
INLINE float bisector_distance(float4 own, float4 other, float4 inside, uint32_t dimensions) {
    float4 apart = other - own, to_middle = 0.5f * (own + other) - inside, along = apart * to_middle;
    if (dimensions == 1)
        return fabs(to_middle.x);
    float squared = squared_length4(apart);
    return squared > 1e-4f ? (along.x + along.y + along.z + along.w) * fast_rsqrt(squared) : FAR;
}

/* The distance to the edge of a site's region: from `inside`, or else from the site itself, which is the
 * radius of the largest sphere around it that fits. */
INLINE float edge_distance(const Sites *sites, float4 cell, float4 inside, Site own, bool from_site) {
    float least = FAR;
    NO_UNROLL for (Neighbours n = neighbours_within(1.0f, sites->dimensions); !n.done; neighbours_next(&n)) {
        float4 step = from_site ? n.step + own.step : n.step;
        if (squared_length4(step - own.step) == 0.0f)
            continue;
        float4 other = site_position(sites, cell, step);
        least = minf(least, from_site ? 0.5f * fast_sqrt(squared_length4(other - own.position))
                                      : bisector_distance(own.position, other, inside, sites->dimensions));
    }
    return least;
}
