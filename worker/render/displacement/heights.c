#include "worker/render/displacement/heights.h"

#include "common/base/memo.h"
#include "worker/render/shader/instances.h"

static const ShaderInput *displacement_of(const Shader *shader) {
    return operation_input(&shader->operations.items[shader->operations.count - 1], "true_displacement");
}

static bool shader_displaces(const Shader *shader) {
    return shader_output(shader) == KIND_material_output && displacement_of(shader)->source != NO_INDEX;
}

bool material_displaces(const Scene *scene, uint32_t material) {
    return scene->materials[material].flags & MATERIAL_GRAPH &&
           shader_displaces(&scene->shaders[scene->material_shaders[material]]);
}

/* Its inputs are 0, with no links. */
static ShaderOperation blank_operation(NodeKind kind) {
    ShaderOperation operation = {kind, NEW_ARRAY(ShaderInput, SHADER_KINDS[kind].port_count)};
    for (uint32_t port = 0; port < SHADER_KINDS[kind].port_count; port++)
        operation.inputs[port].source = NO_INDEX;
    return operation;
}

static ShaderInput *input_of(const ShaderOperation *operation, const char *name) {
    return &operation->inputs[shader_kind_input(operation->kind, name)];
}

/* It emits the shader's displacement, if that has any, and owns only the inputs of its last two operations.
 */
static Shader emitting_shader(const Shader *shader) {
    Shader made = {.name = shader->name};
    ShaderOperation emission = blank_operation(KIND_emission), output = blank_operation(KIND_material_output);
    if (shader_displaces(shader)) {
        for (size_t i = 0; i + 1 < shader->operations.count; i++)
            ARRAY_PUSH(&made.operations, shader->operations.items[i]);
        *input_of(&emission, "color") = *displacement_of(shader);
        input_of(&emission, "strength")->numbers[0] = 1;
    }
    input_of(&output, "surface")->source = made.operations.count;
    ARRAY_PUSH(&made.operations, emission);
    ARRAY_PUSH(&made.operations, output);
    return made;
}

static Scene emitting_scene(const Scene *scene) {
    Scene made = *scene;
    made.world = NO_INDEX;
    made.volumes = (Volumes){0};
    made.shaders = NEW_ARRAY(Shader, scene->shader_count);
    for (uint32_t i = 0; i < scene->shader_count; i++)
        made.shaders[i] = emitting_shader(&scene->shaders[i]);
    made.materials = NEW_ARRAY(Material, scene->material_count);
    for (uint32_t i = 0; i < scene->material_count; i++)
        made.materials[i].flags = material_displaces(scene, i) ? MATERIAL_GRAPH : 0;
    return made;
}

static void view_section(HeightView *view, const Section *section) {
    for (uint32_t i = section->first; i < section->end; i++)
        view->pages[i] = page_bytes(section->pages[i]).data;
}

bool heights_build(Heights *heights, const Scene *scene, const Pose *pose, uint64_t largest_buffer,
                   Error *error) {
    *heights = (Heights){.scene = emitting_scene(scene)};
    if (!materials_build(&heights->materials, &heights->scene, &(Settings){0}, largest_buffer, error))
        return false;
    const TexturePages *pages = heights->materials.pages;
    SceneData *data = &heights->view.scene;
    heights->instances = section_new(pages->section.end, largest_buffer);
    if (!shader_instances_add(&heights->materials.shaders, pose, (Vector){0}, &heights->instances,
                              &data->graphs, error))
        return false;
    data->textures = pages->textures;
    data->tables = pages->tables;
    data->graphs.closure_tables = pages->closure_tables;
    view_section(&heights->view, &pages->section);
    view_section(&heights->view, &heights->instances);
    return true;
}

void heights_release(Heights *heights) {
    section_release(&heights->instances);
    materials_release(&heights->materials);
    for (Shader *shader = heights->scene.shaders;
         shader < heights->scene.shaders + heights->scene.shader_count; shader++) {
        free(shader->operations.items[shader->operations.count - 1].inputs);
        free(shader->operations.items[shader->operations.count - 2].inputs);
        free(shader->operations.items);
    }
    free(heights->scene.shaders);
    free(heights->scene.materials);
}

void heights_add_to_key(const Heights *heights, uint32_t material, uint32_t instance, Hash *key) {
    const Shaders *shaders = &heights->materials.shaders;
    const CompiledShader *shader = shaders_of_material(shaders, material);
    memo_key_add(key, &shader->hash, sizeof(Hash));
    memo_key_add(key, &shader->attributes_hash, sizeof(Hash));
    for (uint32_t i = 0; i < heights->scene.image_count; i++)
        if (shaders->needs.images[i])
            memo_key_add(key, &heights->scene.image_hashes[i], sizeof(Hash));
    const Graphs *graphs = &heights->view.scene.graphs;
    const uint8_t *instances = pages_at(heights->instances.pages, graphs->instances);
    size_t stride = (size_t)graphs->instance_rows * REF_UNIT, named = shader_instances_first(shaders);
    memo_key_add(key, instances, named * stride);
    memo_key_add(key, instances + (named + instance) * stride, stride);
}
