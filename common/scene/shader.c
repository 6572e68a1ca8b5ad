#include "common/scene/shader.h"

const ShaderInput *operation_input(const ShaderOperation *operation, const char *name) {
    return &operation->inputs[shader_kind_input(operation->kind, name)];
}

void shader_clear(Shader *shader) {
    for (size_t i = 0; i < shader->operations.count; i++) {
        const ShaderOperation *operation = &shader->operations.items[i];
        for (uint32_t port = 0; port < SHADER_KINDS[operation->kind].port_count; port++) {
            free(operation->inputs[port].table);
            free(operation->inputs[port].text);
        }
        free(operation->inputs);
    }
    free(shader->operations.items);
    free(shader->name);
}
