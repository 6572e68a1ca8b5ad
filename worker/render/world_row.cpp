#define FEATURES FEATURE_EVERYTHING

#include "kernels/cpp/host_globals.h"
#include "kernels/shader/interpreter.h"
#include "kernels/shader/light_point.h"

extern "C" {
#include "worker/render/world_row.h"
}

static float3 world_radiance(const KernelGlobals *kg, const WorldView *view, float u, float v) {
    float2 round = circle_point(u), polar = circle_point(0.5f * v);
    float3 direction = FLOAT3(-polar.y * round.x, polar.x, -polar.y * round.y);
    for (uint32_t i = 0; i < view->sun_count; i++)
        if (distant_lamp_covers(view->suns + i, direction))
            return FLOAT3(0.0f);
    ShaderPoint point;
    world_point_begin(kg, &point, ShaderRay{direction, FAR, 0.0f, TRACED_TO_LIGHT, 0});
    shader_run(kg, &point, PROGRAM_EMISSION);
    return maxf3(point.closures.emission, FLOAT3(0.0f));
}

void world_row_fill(const WorldView *view, uint32_t width, uint32_t row, uint32_t samples, float *texels) {
    KernelGlobals globals = host_globals(nullptr, &view->scene, view->pages);
    float step = 1.0f / float(width * samples);
    for (uint32_t column = 0; column < width; column++, texels += 3) {
        float3 sum = FLOAT3(0.0f);
        for (uint32_t y = row * samples; y < (row + 1) * samples; y++)
            for (uint32_t x = column * samples; x < (column + 1) * samples; x++)
                sum +=
                    world_radiance(&globals, view, (float(x) + 0.5f) * step, (float(y) + 0.5f) * 2.0f * step);
        sum *= 1.0f / float(samples * samples);
        texels[0] = sum.x;
        texels[1] = sum.y;
        texels[2] = sum.z;
    }
}
