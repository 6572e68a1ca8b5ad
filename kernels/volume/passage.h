/* What the media along a segment do to a path: what gets through, what they emit, and two places at which
 * they scatter, one for the path to go on from and one for a shadow ray.
 *
 * The second is picked among places that were drawn by the media and by the beacon, weighed by the balance
 * heuristic (Talbot, Cline and Egbert 2005, "Importance resampling for global illumination"). */
#pragma once

#include "kernels/volume/beacon.h"

/* One of the places that it has been offered, each of which has a chance in proportion to its score. */
typedef struct Scattering {
    float t;
    Phase phase;
    float3
        weight;  /* the path's throughput times all that scatters there, over the pdf of `t` and the score */
    float total; /* of the scores */
} Scattering;

typedef struct Passage {
    float end; /* short of the segment's where the walk is to go on in the next round */
    float3 transmittance, emission;
    Scattering onward, lit;
} Passage;

/* `worth` is a guess at the light that arrives there. */
INLINE void scattering_offer(Scattering *scattering, float t, Phase phase, float3 weight, float worth,
                             float u) {
    float score = average(weight) * worth;
    if (!(score > 1e-30f))
        return;
    scattering->total += score;
    if (u * scattering->total < score) {
        scattering->t = t;
        scattering->phase = phase;
        scattering->weight = weight * reciprocal(score);
    }
}

/* Of the place that has been picked, which stands for all that were offered. */
INLINE float3 scattering_weight(const Scattering *scattering) {
    return scattering->weight * scattering->total;
}

INLINE Passage passage_clear(const Segment *segment) {
    Scattering none = {0.0f, {0.0f, 0.0f}, FLOAT3(0.0f), 0.0f};
    Passage passage = {segment->end, FLOAT3(1.0f), FLOAT3(0.0f), none, none};
    return passage;
}

/* `scattered` is not yet over the pdf, and `pdf` is that with which the media draw `t`. */
INLINE void passage_offer_lit(Passage *passage, const Beacon *beacon, float t, Phase phase, float3 scattered,
                              float pdf, float u) {
    float worth = beacon->height > 0.0f
                      ? beacon_falloff(beacon, t) * (beacon_lights(beacon, t) ? 1.0f : OUTSIDE_CONE)
                      : 1.0f;
    float both = pdf + beacon_pdf(beacon, t);
    if (both > 1e-30f)
        scattering_offer(&passage->lit, t, phase, scattered * reciprocal(both), worth, u);
}

/* ---- Uniform media ---- */

/* Below this optical depth, the first terms of a series are closer than what is left of 1 - exp(). */
#define THIN_DEPTH 0.01f

/* The integral of the transmittance over that length. */
INLINE float transmitted_length(float extinction, float length) {
    float depth = extinction * length;
    return depth < THIN_DEPTH ? length * (1.0f - depth * (0.5f - depth * (1.0f / 6.0f)))
                              : (1.0f - exp(-depth)) * reciprocal(extinction);
}

/* A distance within that length, in proportion to the transmittance. */
INLINE float transmitted_distance(float extinction, float length, float u) {
    float reach = u * transmitted_length(extinction, length), lost = reach * extinction;
    return minf(lost < THIN_DEPTH ? reach * (1.0f + lost * (0.5f + lost * (1.0f / 3.0f)))
                                  : -log(maxf(1.0f - lost, 0x1p-24f)) * reciprocal(extinction),
                length);
}

/* In closed form. The two `places` draw a distance by the medium and one by the beacon, and `pick` takes one.
 */
INLINE Passage passage_uniform(const Segment *segment, const Medium *medium, float3 throughput,
                               const Beacon *beacon, float2 places, float pick) {
    Passage passage = passage_clear(segment);
    float length = segment->end - segment->start;
    float3 extinction = medium->extinction;
    float3 reach = FLOAT3(transmitted_length(extinction.x, length), transmitted_length(extinction.y, length),
                          transmitted_length(extinction.z, length));
    passage.transmittance = exp(extinction * -length);
    passage.emission = medium->emission * reach;
    /* Each colour draws the distance as often as it scatters. */
    float3 scattering = throughput * medium->scattering, shares = scattering * reach;
    float sum = shares.x + shares.y + shares.z, u = places.x;
    if (!(sum > 1e-30f))
        return passage;
    float drawn = choose(&u, shares.x * reciprocal(sum))                                 ? extinction.x
                  : choose(&u, shares.y * reciprocal(maxf(shares.y + shares.z, 1e-37f))) ? extinction.y
                                                                                         : extinction.z;
    float t = segment->start + transmitted_distance(drawn, length, u);
    float3 scattered = scattering * exp(extinction * (segment->start - t));
    float pdf = 3.0f * average(scattered) * reciprocal(sum);
    if (pdf > 1e-30f)
        scattering_offer(&passage.onward, t, medium->phase, scattered * reciprocal(pdf), 1.0f, 0.0f);
    passage_offer_lit(&passage, beacon, t, medium->phase, scattered, pdf, 0.0f);
    t = beacon_sample(beacon, places.y);
    if (t < segment->end) {
        scattered = scattering * exp(extinction * minf(segment->start - t, 0.0f));
        pdf = 3.0f * average(scattered) * reciprocal(sum);
        passage_offer_lit(&passage, beacon, t, medium->phase, scattered, pdf, pick);
    }
    return passage;
}
