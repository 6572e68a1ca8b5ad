/* Kernels that each put one question to the renderer's headers, a row at a time. Places are relative to the
 * camera. tests/farm/test_render_samplers.py and test_render_traversal.py judge the answers. */
#include "kernels/light/lights.h"
#include "kernels/material/layers.h"
#include "kernels/opencl/entry.h"

#define QUESTION(name)                                                                                   \
    INLINE void answer_##name(const KernelGlobals *kg, GLOBAL const float4 *asked, GLOBAL float4 *told); \
    KERNEL name(PARAMETERS) {                                                                            \
        OPEN_GLOBALS;                                                                                    \
        FOR_EACH_SHARED(row, launch.pool_size) {                                                         \
            answer_##name(kg, (GLOBAL const float4 *)state + 4 * row, (GLOBAL float4 *)means + 4 * row); \
        }                                                                                                \
    }                                                                                                    \
    INLINE void answer_##name(const KernelGlobals *kg, GLOBAL const float4 *asked, GLOBAL float4 *told)

INLINE Traversal walked(const KernelGlobals *kg, float3 origin, float3 direction, float length,
                        RayKind kind) {
    Ray ray = {VECTOR(kg->scene->lens.position) + origin, direction, 0.0f, length, kind, 0};
    Traversal walk;
    traverse(kg, &walk, ray, kind == RAY_SHADOW);
    return walk;
}

/* Origin; direction and a shadow ray's length. Tells the distance, or 0, and whether the shadow ray got
 * through. */
QUESTION(rays) {
    Hit hit = walked(kg, asked[0].xyz, asked[1].xyz, FAR, RAY_SCATTERED).hit;
    told[0].x = hit.triangle == HIT_NOTHING ? 0.0f : hit.t;
    told[0].y = walked(kg, asked[0].xyz, asked[1].xyz, asked[1].w, RAY_SHADOW).channels != 0;
}

/* Two random numbers; a seed, a sample and a pair of dimensions. */
QUESTION(warps) {
    float2 u = asked[0].xy;
    Sequence sequence = {(uint)asked[1].x, (uint)asked[1].y};
    told[0] = FLOAT4(warp_to_disk(u), warp_to_triangle(u));
    told[1] = FLOAT4(warp_to_cosine(u), warp_to_blackman_harris(u.x));
    told[2] = FLOAT4(warp_to_cone(u, 0.5f), 0.0f);
    told[3].xy = sequence_pair(sequence, (uint)asked[1].z);
}

/* The two below take three random numbers and a direction, then what they sample from. They tell a sample and
 * its pdf, or 0 for none, and then the pdf of the given direction. */

/* The way out and the material; whether that is the front of a surface that faces +Z. */
QUESTION(scattering) {
    float3 up = FLOAT3(0.0f, 0.0f, 1.0f);
    Vertex vertex = {
        .point = {(uint)asked[2].w}, .face_normal = up, .normal = up, .front = asked[3].x > 0.0f};
    Bsdf bsdf;
    bsdf_make(kg, &vertex, asked[2].xyz, VECTOR(material_of(kg, vertex.point.surface)->base_colour),
              CLASS_LAYERED, &bsdf);
    BsdfSample scatter = bsdf_sample(&bsdf, asked[0].xy, asked[0].z);
    told[0] = FLOAT4(scatter.direction, scatter.pdf);
    told[1].x = bsdf_evaluate(&bsdf, asked[1].xyz).w;
}

/* A place; its normal. Emitters must not hide one another. */
QUESTION(lighting) {
    Receiver receiver = {VECTOR(kg->scene->lens.position) + asked[2].xyz, asked[3].xyz};
    LightSample sample = light_sample(kg, receiver, asked[0].xy, asked[0].z);
    told[0] = FLOAT4(sample.direction, sample.kind == LIGHT_NONE ? 0.0f : sample.pdf);
    float3 direction = asked[1].xyz;
    told[1].x = light_pdf_of_sky(kg, receiver, direction, sky_uv(&kg->scene->sky, direction));
    told[1].y = portal_count(kg);
    Hit hit = walked(kg, asked[2].xyz, direction, FAR, RAY_SCATTERED).hit;
    if (hit.triangle != HIT_NOTHING) {
        Vertex vertex = vertex_at(kg, hit, direction);
        told[1].x += light_pdf_of_emitter(kg, receiver, &vertex);
    }
}
