/* Kernels that each put one question to the renderer's headers, a row at a time. Places are relative to the
 * camera. tests/farm/test_render_samplers.py and test_render_traversal.py judge the answers. Those that need
 * no device are in host_questions.cpp. */
#include "kernels/light/lights.h"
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

/* Three random numbers; a direction; a place; its normal. Tells a sample and its pdf, or 0 for none, and then
 * the pdf of the given direction. Emitters must not hide one another. */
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
