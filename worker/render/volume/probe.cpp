#define FEATURES FEATURE_EVERYTHING

#include "kernels/cpp/host_globals.h"
#include "kernels/volume/point.h"

extern "C" {
#include "worker/render/volume/probe.h"
}

static Medium medium_at(const VolumeView *view, float3 in_object, uint32_t ray_kind) {
    KernelGlobals globals = host_globals(nullptr, &view->scene, view->pages);
    const ShaderInstance *instance = scene_at(&globals, view->volume->placement);
    float3 position = from_graph_axes(matrix_apply(instance->to_world, in_object));
    Medium medium = medium_empty(0.0f);
    medium_add_graph(&globals, &medium, view->volume, position,
                     ShaderRay{FLOAT3(0.0f, 1.0f, 0.0f), 1.0f, 0.0f, ray_kind, 0});
    return medium;
}

static void store(float3 value, float *array) {
    array[0] = value.x;
    array[1] = value.y;
    array[2] = value.z;
}

bool volume_probe_uniform(const VolumeView *view, Volume *volume) {
    Medium medium = medium_at(view, FLOAT3(0.0f), TRACED_CAMERA);
    if (medium.is_mixed)
        return false;
    store(medium.extinction, volume->extinction);
    store(medium.scattering, volume->scattering);
    store(medium.emission, volume->emission);
    volume->phase = medium.phase;
    return true;
}

void volume_probe(const VolumeView *view, const float position[3], float *extinction, float *emission) {
    const uint32_t kinds[] = {TRACED_CAMERA, TRACED_SHADOW, TRACED_VOLUME, TRACED_DIFFUSE | TRACED_REFLECTION,
                              TRACED_GLOSSY | TRACED_SINGULAR | TRACED_TRANSMISSION};
    *extinction = *emission = 0.0f;
    for (uint32_t kind : kinds) {
        Medium medium = medium_at(view, VECTOR(position), kind);
        *extinction = maxf(*extinction, max_component(medium.extinction));
        *emission = maxf(*emission, max_component(fabs(medium.emission)));
        if (!view->reads_ray)
            return;
    }
}
