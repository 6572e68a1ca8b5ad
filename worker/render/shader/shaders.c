#include "worker/render/shader/shaders.h"

#include <math.h>

#include "common/base/cancel_point.h"
#include "common/base/memo.h"
#include "common/base/memory_budget.h"
#include "common/scene/format/nodes.h"
#include "worker/render/shader/closure_tree.h"

/* What an unknown factor of an emission is taken to be. */
static float or_one(Operand operand, bool *is_unknown) {
    *is_unknown |= !operand_is_constant(operand);
    return operand_is_constant(operand) ? operand_constant(operand) : 1;
}

static void add_emission(const Steps *steps, const Step *step, CompiledShader *compiled) {
    bool is_principled = step->kind == KIND_principled_bsdf;
    const Operand *operands = steps->operands.items + step->first_operand;
    uint32_t colour =
        port_offset(step->kind, shader_kind_input(step->kind, is_principled ? "emission_color" : "color"));
    uint32_t strength = port_offset(
        step->kind, shader_kind_input(step->kind, is_principled ? "emission_strength" : "strength"));
    bool varies = is_principled;
    float scale = or_one(step->weight, &varies) * or_one(operands[strength], &varies), largest = 0;
    for (int channel = 0; channel < 3; channel++) {
        float light = scale * or_one(operands[colour + channel], &varies);
        compiled->emission[channel] += light;
        largest = fmaxf(largest, light);
    }
    compiled->emission_varies |= varies && largest > 0;
}

/* The light stage divides by a guess, so that is made grey. A sum that is not finite gives no light. */
static void find_emission(const Steps *steps, CompiledShader *compiled) {
    for (const Step *step = steps->steps.items; step < steps->steps.items + steps->steps.count; step++)
        if (step->is_live && SHADER_KINDS[step->kind].role == ROLE_CLOSURE)
            add_emission(steps, step, compiled);
    float *emission = compiled->emission,
          mean = (fabsf(emission[0]) + fabsf(emission[1]) + fabsf(emission[2])) / 3;
    for (int channel = 0; channel < 3; channel++)
        emission[channel] = !isfinite(mean) ? 0 : compiled->emission_varies ? mean : emission[channel];
}

static bool has_live_step(const Steps *steps) {
    for (size_t i = 0; i < steps->steps.count; i++)
        if (steps->steps.items[i].is_live)
            return true;
    return false;
}

static bool output_flag(const Shader *shader, const char *name) {
    return operation_input(&shader->operations.items[shader->operations.count - 1], name)->numbers[0] != 0;
}

/* A surface that is not still gives its light to the paths that hit it. */
static bool is_sampled_as_light(const Shader *shader) {
    return shader_output(shader) != KIND_material_output || output_flag(shader, "is_sampled_as_light");
}

static bool add_program(Block *block, const Shader *shader, ShaderProgram program, CompiledShader *compiled,
                        uint32_t *place, Error *error) {
    Steps steps;
    bool added = shader_steps(shader, program, &steps, error);
    if (added && program == PROGRAM_EMISSION && is_sampled_as_light(shader))
        find_emission(&steps, compiled);
    if (added && program == PROGRAM_SHADOW)
        compiled->lets_shadows_through =
            has_live_step(&steps) && output_flag(shader, "use_transparent_shadow");
    added = added && block_add_program(block, &steps, place, error);
    steps_free(&steps);
    return added;
}

static bool compile(Shaders *shaders, const Shader *shader, CompiledShader *compiled, Error *error) {
    bool is_surface = shader_output(shader) == KIND_material_output;
    ShaderHead head = {.corrects_bumps = is_surface && output_flag(shader, "use_bump_map_correction")};
    Block block = {shaders->scene, .needs = &shaders->needs};
    while (block.words.count < sizeof head / sizeof(uint32_t))
        ARRAY_PUSH(&block.words, 0);
    bool built = cancel_point(error);
    for (ShaderProgram program = is_surface ? 0 : PROGRAM_EMISSION; built && program < PROGRAM_COUNT;
         program++)
        built = add_program(&block, shader, program, compiled, &head.programs[program], error);
    built = built && memory_claim(block.words.count * sizeof(uint32_t), 0, error);
    memcpy(block.words.items, &head, sizeof head);
    compiled->block = shaders->words.count;
    compiled->hash = hash_of(block.words.items, block.words.count * sizeof(uint32_t));
    for (size_t i = 0; built && i < block.words.count; i++)
        ARRAY_PUSH(&shaders->words, block.words.items[i]);
    for (size_t i = 0; i < block.attributes.count; i++) {
        const char *name = block.attributes.items[i];
        ARRAY_PUSH(&compiled->attributes, name);
        memo_key_add(&compiled->attributes_hash, name, strlen(name));
    }
    block_clear(&block);
    return built;
}

/* The blocks come after a word for each material, so that none has the place 0. */
static bool compile_once(Shaders *shaders, uint32_t index, Error *error) {
    const Scene *scene = shaders->scene;
    while (shaders->words.count < scene->material_count)
        ARRAY_PUSH(&shaders->words, 0);
    return shaders->items[index].block ||
           compile(shaders, &scene->shaders[index], &shaders->items[index], error) ||
           node_error_at(error, "shaders", index, scene->shaders[index].name);
}

bool shaders_build(Shaders *shaders, const Scene *scene, Error *error) {
    *shaders = (Shaders){scene, .items = NEW_ARRAY(CompiledShader, scene->shader_count),
                         .needs.images = NEW_ARRAY(bool, scene->image_count)};
    for (uint32_t material = 0; material < scene->material_count; material++) {
        if (!(scene->materials[material].flags & MATERIAL_GRAPH))
            continue;
        uint32_t index = scene->material_shaders[material];
        if (!compile_once(shaders, index, error))
            return false;
        shaders->words.items[material] = shaders->items[index].block;
    }
    for (uint32_t index = 0; index < scene->shader_count; index++) {
        if (shader_output(&scene->shaders[index]) == KIND_material_output)
            continue;
        if (!compile_once(shaders, index, error))
            return false;
        shaders->lights_vary |= shaders->items[index].emission_varies;
    }
    return true;
}

void shaders_release(Shaders *shaders) {
    for (uint32_t i = 0; shaders->items && i < shaders->scene->shader_count; i++)
        free((void *)shaders->items[i].attributes.items);
    free(shaders->items);
    free(shaders->words.items);
    free((void *)shaders->needs.instance_attributes.items);
    free(shaders->needs.objects.items);
    free(shaders->needs.images);
    *shaders = (Shaders){0};
}
