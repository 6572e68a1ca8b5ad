#define FEATURES (FEATURE_EVERYTHING & ~(FEATURE_CURVES | FEATURE_MOTION))

#include "kernels/cpp/rounded_maths.h"

#include "kernels/cpp/host_globals.h"
#include "kernels/shader/interpreter.h"
#include "kernels/shader/triangle.h"

extern "C" {
#include "worker/render/displacement/corner_offset.h"
}

// No graph reads this page, so it can stand for the triangle's attributes.
constexpr uint32_t PAGE_OF_ROWS = PAGE_GUIDE;

// A vertex is seen from its front, along its normal, by a ray for which nodes trace none of their own.
static void corner_point_begin(const KernelGlobals *kg, const DisplacedCorner *corner, ShaderPoint *point) {
    const ShaderInstance *instance = shader_instance(kg, corner->instance);
    float3 own[3], placed[3];
    for (int i = 0; i < 3; i++) {
        own[i] = VECTOR(corner->positions[i]);
        placed[i] = from_graph_axes(matrix_apply(instance->to_world, own[i]));
    }
    ShaderTriangle triangle = {placed[0],
                               {placed[1] - placed[0], placed[2] - placed[0]},
                               {corner->material, PAGE_OF_ROWS << REF_PAGE_SHIFT | corner->directory_rows,
                                corner_place(corner->corner)},
                               corner->instance};
    shader_point_begin(kg, point, &triangle,
                       ShaderRay{FLOAT3(0.0f, -1.0f, 0.0f), 0.0f, 0.0f, TRACED_TO_LIGHT});
    point->position = to_graph_axes(placed[corner->corner]);
    point->face_normal =
        normal_to_world(point, normalize_or(cross3(own[1] - own[0], own[2] - own[0]), FLOAT3(0.0f)));
    point->normal = corner->normal ? normal_to_world(point, VECTOR(corner->normal)) : point->face_normal;
    point->incoming = point->normal;
    point->front = true;
}

void corner_offset(const HeightView *view, const DisplacedCorner *corner, float offset[3]) {
    KernelGlobals globals = host_globals(nullptr, &view->scene, view->pages);
    globals.pages[PAGE_OF_ROWS] = static_cast<const uint4 *>(corner->directory);
    ShaderPoint point;
    corner_point_begin(&globals, corner, &point);
    shader_run(&globals, &point, PROGRAM_EMISSION);
    float3 moved = to_basis(matrix_rows(point.instance->to_object), point.closures.emission);
    offset[0] = finite_or_zero(moved.x);
    offset[1] = finite_or_zero(moved.y);
    offset[2] = finite_or_zero(moved.z);
}
