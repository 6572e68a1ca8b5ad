#include "worker/render/shader/shaders.h"

#include <math.h>

#include "common/base/cancel_point.h"
#include "common/base/memo.h"
#include "common/base/memory_budget.h"
#include "common/scene/format/nodes.h"
#include "worker/render/shader/closure_tree.h"

/* An unknown colour or share of a mix lies between 0 and 1, and is taken to be the middle. */
#define USUAL_FRACTION 0.5f

static float or_guess(Operand operand, float guess, bool *is_unknown) {
    *is_unknown |= !operand_is_constant(operand);
    return operand_is_constant(operand) ? operand_constant(operand) : guess;
}

static void add_emission(const Steps *steps, const Step *step, CompiledShader *compiled) {
    bool is_principled = step->kind == KIND_principled_bsdf;
    const Operand *operands = steps->operands.items + step->first_operand;
    uint32_t colour =
        port_offset(step->kind, shader_kind_input(step->kind, is_principled ? "emission_color" : "color"));
    uint32_t strength = port_offset(
        step->kind, shader_kind_input(step->kind, is_principled ? "emission_strength" : "strength"));
    bool varies = is_principled;
    float scale = or_guess(step->weight, USUAL_FRACTION, &varies) * or_guess(operands[strength], 1, &varies),
          largest = 0;
    for (int channel = 0; channel < 3; channel++) {
        float light = scale * or_guess(operands[colour + channel], USUAL_FRACTION, &varies);
        compiled->emission[channel] += light;
        largest = fmaxf(largest, light);
    }
    compiled->emission_varies |= varies && largest > 0;
}

/* The light stage divides by a guess, so that is made grey. A sum that is not finite gives no light. */
static void find_emission(const Steps *steps, CompiledShader *compiled) {
    for (const Step *step = steps->steps.items; step < steps->steps.items + steps->steps.count; step++)
        if (step->is_live && step_is_closure(step))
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

/* Of Texture Coordinate, only the outputs Generated and Object are the same in any instance. */
static bool reads_own_coordinates(const Steps *steps, const Step *step) {
    if (step->inputs[shader_kind_input(step->kind, "object")].index != NO_INDEX)
        return false;
    Operand first = OPERAND_SLOT + step->first_register;
    uint32_t generated = port_offset(step->kind, shader_kind_output(step->kind, "generated")),
             object = port_offset(step->kind, shader_kind_output(step->kind, "object"));
    for (size_t i = 0; i < steps->operands.count; i++) {
        uint32_t offset = steps->operands.items[i] - first;
        if (offset < step->register_count && offset - generated >= 3 && offset - object >= 3)
            return false;
    }
    return true;
}

static uint32_t step_reads(const Steps *steps, const Step *step) {
    switch (step->kind) {
    case KIND_image_texture:
        return READS_PLACE;
    case KIND_attribute:
    case KIND_volume_info:
    case KIND_object_info:
    case KIND_particle_info:
        return READS_INSTANCE;
    case KIND_light_path:
        return READS_RAY;
    case KIND_texture_coordinate:
        return READS_PLACE | (reads_own_coordinates(steps, step) ? 0 : READS_INSTANCE);
    default:
        return SHADER_KINDS[step->kind].role == ROLE_POINT ? READS_PLACE | READS_INSTANCE : 0;
    }
}

static bool is_linked(const Shader *shader, const char *name) {
    const ShaderOperation *output = &shader->operations.items[shader->operations.count - 1];
    return shader_kind_input(output->kind, name) != NO_INDEX &&
           operation_input(output, name)->source != NO_INDEX;
}

static float output_number(const Shader *shader, const char *name) {
    return operation_input(&shader->operations.items[shader->operations.count - 1], name)->numbers[0];
}

static bool output_flag(const Shader *shader, const char *name) {
    return output_number(shader, name) != 0;
}

/* One that is not sampled gives its light only to the paths that hit it. */
static bool is_sampled_as_light(const Shader *shader) {
    return shader_output(shader) != KIND_material_output || output_flag(shader, "is_sampled_as_light");
}

static bool add_program(Block *block, const Shader *shader, ShaderProgram program, CompiledShader *compiled,
                        ShaderHead *head, Error *error) {
    Steps steps;
    bool added = shader_steps(shader, program, &steps, error);
    if (added && program == PROGRAM_EMISSION && is_sampled_as_light(shader))
        find_emission(&steps, compiled);
    if (added && program == PROGRAM_SHADOW)
        compiled->has_clear_surface =
            has_live_step(&steps) && (compiled->has_volume || output_flag(shader, "use_transparent_shadow"));
    for (size_t i = 0; added && program == PROGRAM_VOLUME && i < steps.steps.count; i++)
        if (steps.steps.items[i].is_live)
            compiled->volume_reads |= step_reads(&steps, &steps.steps.items[i]);
    added = added &&
            (program == PROGRAM_SURFACE ? block_add_surface(block, &steps, head, error)
                                        : block_add_program(block, &steps, &head->programs[program], error));
    steps_free(&steps);
    return added;
}

static bool compile(Shaders *shaders, const Shader *shader, CompiledShader *compiled, Error *error) {
    bool is_surface = shader_output(shader) == KIND_material_output;
    ShaderHead head = {.corrects_bumps = is_surface && output_flag(shader, "use_bump_map_correction"),
                       .pass_index = is_surface ? output_number(shader, "pass_index") : 0};
    compiled->has_volume = is_linked(shader, "volume");
    shaders->has_volumes |= compiled->has_volume;
    if (compiled->has_volume)
        head.bounds = is_linked(shader, "surface") ? BOUNDS_VOLUME : BOUNDS_ONLY_VOLUME;
    Block block = {shaders->scene, .needs = &shaders->needs};
    while (block.words.count < sizeof head / sizeof(uint32_t))
        ARRAY_PUSH(&block.words, 0);
    bool built = cancel_point(error);
    for (ShaderProgram program = is_surface ? 0 : PROGRAM_EMISSION; built && program < PROGRAM_COUNT;
         program++)
        built = add_program(&block, shader, program, compiled, &head, error);
    compiled->lets_shadows_through = compiled->has_clear_surface || head.bounds == BOUNDS_ONLY_VOLUME;
    built = built && memory_claim(block.words.count * sizeof(uint32_t), 0, error);
    memcpy(block.words.items, &head, sizeof head);
    words_fill_row(&shaders->words);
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
        shaders->lights_vary |= shaders->items[index].emission_varies || shaders->items[index].volume_reads;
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
