/* A path's passage and a shadow ray's transmittance through media that vary. */
#pragma once

#include "kernels/volume/collisions.h"
#include "kernels/volume/passage.h"

/* A path's walk goes on in the next round after this many steps, which keeps the threads of a GPU together. A
 * shadow ray has no next round, and takes what lies beyond its last step as clear. */
enum { PATH_STEPS = 64, SHADOW_STEPS = 2048 };

/* Every collision offers itself as a place to scatter, and the walk also stops once for the beacon. `uniform`
 * is the medium of the volumes that do not vary, and `place` draws the beacon's distance. */
INLINE Passage passage_varying(const KernelGlobals *kg, const Segment *segment, const Medium *uniform,
                               float3 throughput, const Beacon *beacon, float place, uint32_t seed) {
    Passage passage = passage_clear(segment);
    Collisions walk = collisions_begin(segment, seed);
    float base_rate = max_component(uniform->extinction), lit_at = beacon_sample(beacon, place);
    float last_t = walk.t;
    NO_UNROLL for (uint32_t step = 0; step < PATH_STEPS && walk.t < segment->end; step++) {
        bool collides = collisions_advance(kg, segment, base_rate, maxf(lit_at, walk.t), &walk);
        passage.emission += passage.transmittance * uniform->emission * (walk.t - last_t);
        last_t = walk.t;
        if (!collides && walk.t < lit_at)
            continue;
        Medium medium = *uniform;
        medium.emission = FLOAT3(0.0f);
        medium.u = collisions_random(&walk);
        collisions_add_media(kg, segment, &walk, &medium);
        float3 scattered = throughput * passage.transmittance * medium.scattering;
        float pick = collisions_random(&walk);
        passage_offer_lit(&passage, beacon, walk.t, medium.phase, scattered, walk.rate, pick);
        if (!collides) {
            lit_at = FAR;
            continue;
        }
        scattering_offer(&passage.onward, walk.t, medium.phase, scattered * reciprocal(walk.rate), 1.0f,
                         pick);
        passage.emission += passage.transmittance * medium.emission * reciprocal(walk.rate);
        if (!collisions_attenuate(&walk, &medium, &passage.transmittance))
            break;
    }
    passage.end = walk.t;
    return passage;
}

/* Multiplies in that of the volumes that vary. `steps` counts those of the whole ray. */
INLINE void transmit_varying(const KernelGlobals *kg, const Segment *segment, uint32_t seed, uint32_t *steps,
                             float3 *transmittance) {
    Collisions walk = collisions_begin(segment, seed);
    NO_UNROLL for (; *steps < SHADOW_STEPS && walk.t < segment->end; ++*steps) {
        if (!collisions_advance(kg, segment, 0.0f, FAR, &walk))
            continue;
        Medium medium = medium_empty(0.0f);
        collisions_add_media(kg, segment, &walk, &medium);
        if (!collisions_attenuate(&walk, &medium, transmittance))
            return;
    }
}
