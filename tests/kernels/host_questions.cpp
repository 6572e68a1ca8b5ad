// Questions to the samplers, a row of four vectors at a time. tests/farm/test_render_samplers.py judges the
// answers.
#define FEATURES FEATURE_ALL

#include <string_view>

#include "kernels/cpp/host_globals.h"
#include "kernels/material/layers.h"

extern "C" {
#include "tests/kernels/host_questions.h"
}

namespace {

// Two random numbers; a seed, a sample and a pair of dimensions.
void answer_warps(const float4 *asked, float4 *told) {
    float2 u = asked[0].xy;
    Sequence sequence = {uint32_t(asked[1].x), uint32_t(asked[1].y)};
    told[0] = float4(warp_to_disk(u), warp_to_triangle(u));
    told[1] = float4(warp_to_cosine(u), warp_to_blackman_harris(u.x));
    told[2] = float4(warp_to_cone(u, 0.5f), 0.0f);
    told[3] = float4(sequence_pair(sequence, uint32_t(asked[1].z)), sequence_lens(sequence));
}

// Three random numbers; a direction; the way out and the material; whether that is the front of a surface
// that faces +Z. Tells a sample and its pdf, or 0 for none, and then the pdf of the given direction.
void answer_scattering(const KernelGlobals *kg, const float4 *asked, float4 *told) {
    Vertex vertex = {};
    vertex.point.surface = uint32_t(asked[2].w);
    vertex.face_normal = vertex.normal = float3(0.0f, 0.0f, 1.0f);
    vertex.front = asked[3].x > 0.0f;
    Bsdf bsdf = {};
    bsdf_make(kg, &vertex, asked[2].xyz, VECTOR(material_of(kg, vertex.point.surface)->base_colour),
              CLASS_LAYERED, &bsdf);
    BsdfSample sample = bsdf_sample(&bsdf, asked[0].xy, asked[0].z);
    told[0] = float4(sample.direction, sample.pdf);
    told[1].x = bsdf_evaluate(&bsdf, asked[1].xyz).w;
}

} // namespace

bool host_answer(const char *question, const SceneData *scene, const void *const pages[MAX_PAGES],
                 const float asked[ROW_FLOATS], float told[ROW_FLOATS]) {
    KernelGlobals globals = host_globals(nullptr, scene, pages);
    auto *in = reinterpret_cast<const float4 *>(asked);
    auto *out = reinterpret_cast<float4 *>(told);
    if (std::string_view(question) == "warps")
        answer_warps(in, out);
    else if (std::string_view(question) == "scattering")
        answer_scattering(&globals, in, out);
    else
        return false;
    return true;
}
