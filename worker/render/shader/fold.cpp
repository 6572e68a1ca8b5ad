#define FEATURES FEATURE_EVERYTHING

#include "kernels/cpp/rounded_maths.h"

#include "kernels/shader/interpreter.h"

extern "C" {
#include "worker/render/shader/fold.h"
}

#define FOLD_PURE(kind) \
    case KIND_##kind:   \
        return run_##kind(nullptr, &point, words, stack, 1.0f);
#define FOLD_POINT(kind)
#define FOLD_CLOSURE(kind)
#define FOLD_WIRING(kind)

void shader_fold(uint32_t kind, const uint32_t *block, const uint32_t *words, float *stack) {
    ShaderPoint point;
    point.block = block;
    switch (kind) {
#define NODE(kind, blender_type, role, group) FOLD_##role(kind)
#include "kernels/shader/nodes.h"
    default:
        return;
    }
}
