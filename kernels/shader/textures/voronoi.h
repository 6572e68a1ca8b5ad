/* The Voronoi node: octaves of worley.h's features. */
#pragma once

#include "kernels/shader/textures/perlin.h"
#include "kernels/shader/textures/worley.h"

/* Of one octave, or of several together. */
typedef struct CellFeature {
    float distance;
    float4 colour, position;
} CellFeature;

INLINE bool measures_to_edge(uint32_t feature) {
    return feature == VORONOI_DISTANCE_TO_EDGE || feature == VORONOI_N_SPHERE_RADIUS;
}

INLINE CellFeature cell_feature(const Inputs_voronoi_texture *in, const Sites *sites, float4 p) {
    float4 cell = cell_of(p), inside = p - cell, colour = FLOAT4(0.0f);
    float smoothness = 0.5f * saturate(in->smoothness);
    Site site;
    if (in->feature == VORONOI_SMOOTH_F1 && smoothness > 0.0f) {
        site = blended_site(sites, cell, inside, smoothness, in->wants_color, &colour);
    } else {
        /* On a line, Blender measures to the edges of the cell's own site, which may not be the nearest. */
        bool own_cell = in->feature == VORONOI_DISTANCE_TO_EDGE && sites->dimensions == 1;
        site = nearest_site(sites, cell, inside, own_cell ? 0.0f : 1.0f, in->feature == VORONOI_F2);
        if (measures_to_edge(in->feature))
            site.distance = edge_distance(sites, cell, inside, site, in->feature == VORONOI_N_SPHERE_RADIUS);
        else if (in->wants_color)
            colour = cell_randoms(sites, cell + site.step, true);
    }
    CellFeature feature = {site.distance, colour, cell + site.position};
    return feature;
}

/* Distances and colours add up, but a finer octave's edges cut into the coarser ones, and its positions take
 * their place. `range` is what Normalize divides by, for a single octave's range of 1. */
INLINE CellFeature cell_octaves(const Inputs_voronoi_texture *in, const Sites *sites, float4 p,
                                float *range) {
    float roughness = saturate(in->roughness), frequency = 1.0f, amplitude = 1.0f;
    bool single = roughness == 0.0f || in->feature == VORONOI_N_SPHERE_RADIUS;
    float octaves = single ? 1.0f : 1.0f + clampf(in->detail, 0.0f, MAX_DETAIL);
    CellFeature sum = {0.0f, FLOAT4(0.0f), FLOAT4(0.0f)};
    NO_UNROLL for (uint32_t i = 0; (float)i < octaves; i++) {
        CellFeature octave = cell_feature(in, sites, p * frequency);
        float weight = amplitude * minf(octaves - (float)i, 1.0f), size = 1.0f / frequency;
        if (i > 0 && in->feature == VORONOI_DISTANCE_TO_EDGE) {
            sum.distance = lerp(sum.distance, minf(sum.distance, octave.distance * size), weight);
            *range = lerp(*range, size, weight);
        } else {
            sum.distance += octave.distance * weight;
            sum.colour += octave.colour * weight;
            sum.position = lerp4(sum.position, octave.position * size, weight);
            *range += weight;
        }
        frequency *= in->lacunarity;
        amplitude *= roughness;
    }
    return sum;
}

/* What Normalize takes for the greatest distance in one octave. */
INLINE float greatest_distance(const Sites *sites, uint32_t feature) {
    float along_axis = 0.5f + 0.5f * sites->randomness;
    if (feature == VORONOI_DISTANCE_TO_EDGE)
        return along_axis;
    float diagonal = metric_length(sites, keep_dimensions(FLOAT4(along_axis), sites->dimensions));
    return feature == VORONOI_F2 ? 2.0f * diagonal : diagonal;
}

NODE_FUNCTION(voronoi_texture) {
    uint32_t dimensions = dimensions_of(in->voronoi_dimensions);
    bool has_metric = dimensions > 1 && !measures_to_edge(in->feature);
    Sites sites = {dimensions, has_metric ? in->distance : (uint32_t)METRIC_EUCLIDEAN,
                   in->pcg_hash && dimensions > 1, saturate(in->randomness), in->exponent};
    float range = 0.0f;
    float4 p = texture_point(in->vector, in->w, dimensions) * in->scale;
    CellFeature sum = cell_octaves(in, &sites, p, &range);
    out->radius = sum.distance;
    if (in->normalize) {
        sum.distance /= range * greatest_distance(&sites, in->feature);
        sum.colour /= range;
    }
    float4 position =
        in->scale != 0.0f ? keep_dimensions(sum.position, dimensions) / in->scale : FLOAT4(0.0f);
    out->distance = sum.distance;
    out->color = sum.colour.xyz;
    out->position = position.xyz;
    out->w = dimensions == 1 ? position.x : position.w;
}
