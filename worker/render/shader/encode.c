#include "worker/render/shader/encode.h"

#include <assert.h>

#include "common/scene/limits.h"
#include "common/scene/object_attributes.h"
#include "kernels/launch.h"
#include "worker/render/shader/fold.h"
#include "worker/render/shader/stack.h"

_Static_assert(LIMIT_SHADER_VALUES < SHADER_STACK_LARGE, "the large stack holds any graph within the limit");

#define NODE(kind, blender_type, role, group) FEATURE_##group,
static const uint32_t KIND_FEATURES[KIND_COUNT] = {
#include "kernels/shader/nodes.h"
};

/* Adds it unless it is there. */
static uint32_t name_index(Names *names, const char *name) {
    for (uint32_t i = 0; i < names->count; i++)
        if (strcmp(names->items[i], name) == 0)
            return i;
    ARRAY_PUSH(names, name);
    return names->count - 1;
}

static uint32_t attribute_word(Block *block, const char *name) {
    uint32_t of_instance = scene_has_object_attribute(block->scene, name)
                               ? name_index(&block->needs->instance_attributes, name)
                               : ATTRIBUTE_NOWHERE;
    return name_index(&block->attributes, name) | of_instance << ATTRIBUTE_INSTANCE_SHIFT;
}

static uint32_t object_word(Block *block, uint32_t object) {
    Words *objects = &block->needs->objects;
    for (uint32_t i = 0; i < objects->count; i++)
        if (objects->items[i] == object)
            return i;
    ARRAY_PUSH(objects, object);
    return objects->count - 1;
}

/* Files of floats hold colours that are multiplied by their alpha, and the decoder has undone that. */
static uint32_t image_flags(const ImageReading *reading, const Image *image) {
    bool srgb =
        reading->colour_space == COLOURS_OF_FILE ? !image->linear : reading->colour_space == COLOURS_SRGB;
    bool covers = reading->colour_space != COLOURS_NONE && !reading->channel_packed && !reading->opaque;
    bool was_divided = image->type == PIXEL_HALF || image->type == PIXEL_FLOAT;
    return (srgb ? IMAGE_SRGB : 0) | (covers ? IMAGE_ALPHA_COVERS : 0) |
           (reading->opaque ? IMAGE_OPAQUE : 0) | (was_divided ? IMAGE_WAS_DIVIDED : 0) |
           (covers && !reading->premultiplied ? IMAGE_STRAIGHT : 0);
}

static void add_image_file(Block *block, const ImageReading *reading, ImageTile tile) {
    block->needs->images[tile.image] = true;
    ARRAY_PUSH(&block->words, tile.number);
    ARRAY_PUSH(&block->words, tile.image);
    ARRAY_PUSH(&block->words, image_flags(reading, &block->scene->images[tile.image]));
}

static uint32_t image_word(Block *block, uint32_t image) {
    const ImageReading *reading = &block->scene->image_readings[image];
    uint32_t place = block->words.count;
    if (!reading->tile_count)
        add_image_file(block, reading, (ImageTile){NO_INDEX, image});
    for (uint32_t i = 0; i < reading->tile_count; i++)
        add_image_file(block, reading, reading->tiles[i]);
    ARRAY_PUSH(&block->words, 0);
    return place;
}

static uint32_t table_word(Block *block, const float *numbers, size_t count) {
    uint32_t place = block->words.count;
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(&block->words, operand_of(numbers[i]));
    return place;
}

/* A bump has a node's step thrice, and each program has it again, but its table or image is added once. */
static uint32_t data_word(Block *block, const Port *port, const ShaderInput *input) {
    for (size_t i = block->data.count; i--;)
        if (block->data.items[i].input == input)
            return block->data.items[i].place;
    uint32_t place = port->kind == PORT_IMAGE
                         ? image_word(block, input->index)
                         : table_word(block, input->table, (size_t)input->index * port->width);
    ARRAY_PUSH(&block->data, (BlockData){input, place});
    return place;
}

static void encode_option(Block *block, const Port *port, const ShaderInput *input, Words *code) {
    bool is_set = input->index != NO_INDEX;
    if (port->kind == PORT_NUMBER)
        ARRAY_PUSH(code, operand_of(input->numbers[0]));
    if (port->kind == PORT_FLAG)
        ARRAY_PUSH(code, input->numbers[0] != 0);
    if (port->kind == PORT_TABLE || port->kind == PORT_IMAGE)
        ARRAY_PUSH(code, is_set ? data_word(block, port, input) : 0);
    if (port->kind == PORT_TABLE || port->kind == PORT_CHOICE)
        ARRAY_PUSH(code, input->index);
    if (port->kind == PORT_OBJECT)
        ARRAY_PUSH(code, is_set ? object_word(block, input->index) : NO_INDEX);
}

/* `slots` are those of a step's registers. */
static bool is_wanted(NodeKind kind, uint32_t output, const uint32_t *slots) {
    bool wanted = false;
    for (uint32_t i = 0; i < SHADER_KINDS[kind].ports[output].width; i++)
        wanted |= slots[port_offset(kind, output) + i] != SLOT_UNUSED;
    return wanted;
}

/* The words that follow an Instruction. `slots` are those of the step's registers, and `all_slots` of every
 * one. */
static void encode_ports(Block *block, const Steps *steps, const Step *step, const uint32_t *all_slots,
                         const uint32_t *slots, Words *code) {
    const ShaderKind *kind = &SHADER_KINDS[step->kind];
    uint32_t next_operand = step->first_operand, next_output = 0;
    for (uint32_t index = 0; index < kind->port_count; index++) {
        const Port *port = &kind->ports[index];
        /* A step is folded with no scene, so a PURE node can have no row that reads one. */
        assert(block->scene ||
               (port->kind != PORT_IMAGE && port->kind != PORT_OBJECT && port->kind != PORT_ATTRIBUTE));
        if (port->kind == PORT_INPUT || port->kind == PORT_SHIFTED) {
            for (uint32_t i = 0; i < port->width; i++)
                ARRAY_PUSH(code, operand_in_stack(steps->operands.items[next_operand++], all_slots));
        } else if (port->kind == PORT_OUTPUT) {
            for (uint32_t i = 0; i < port->width; i++)
                ARRAY_PUSH(code, slots[next_output++]);
        } else if (port->kind == PORT_ATTRIBUTE) {
            uint32_t output = shader_kind_output(step->kind, port->output);
            bool wanted = output == NO_INDEX || is_wanted(step->kind, output, slots);
            ARRAY_PUSH(code, wanted ? attribute_word(block, step->inputs[index].text) : NO_INDEX);
        } else {
            encode_option(block, port,
                          step->inputs ? &step->inputs[index] : &(ShaderInput){.numbers = {step->flag}},
                          code);
        }
    }
}

void step_fold(const Steps *steps, const Step *step, float *values) {
    uint32_t *slots = NEW_ARRAY(uint32_t, step->register_count);
    float *stack = NEW_ARRAY(float, step->register_count + 1);
    for (uint32_t i = 0; i < step->register_count; i++)
        slots[i] = SLOT_UNUSED + 1 + i;
    Block block = {0};
    Words code = {0};
    encode_ports(&block, steps, step, slots, slots, &code);
    shader_fold(step->kind, block.words.items, code.items, stack);
    memcpy(values, stack + SLOT_UNUSED + 1, step->register_count * sizeof(float));
    block_clear(&block);
    free(code.items);
    free(stack);
    free(slots);
}

static bool input_is_zero(const Steps *steps, const Step *step, const char *name) {
    uint32_t offset = port_offset(step->kind, shader_kind_input(step->kind, name));
    return operand_equals(steps->operands.items[step->first_operand + offset], 0);
}

static uint32_t step_features(const Steps *steps, const Step *step) {
    uint32_t features = KIND_FEATURES[step->kind];
#define CHOICE(node, name, ...) enum { __VA_ARGS__ };
#define INPUT_NEEDS(node, name, group) \
    features |= step->kind == KIND_##node && !input_is_zero(steps, step, #name) ? FEATURE_##group : 0;
#define CHOICE_NEEDS(node, name, constant, group)                                                            \
    if (step->kind == KIND_##node && step->inputs[shader_kind_input(step->kind, #name)].index == (constant)) \
        features |= FEATURE_##group;
#include "kernels/shader/nodes.h"
    return features;
}

static void encode_step(Block *block, const Steps *steps, const Step *step, const uint32_t *slots,
                        Words *code) {
    size_t start = code->count;
    ARRAY_PUSH(code, step->kind | (step_is_closure(step) ? INSTRUCTION_IS_CLOSURE : 0));
    ARRAY_PUSH(code, operand_in_stack(step->weight, slots));
    ARRAY_PUSH(code, operand_of(step->shift[0]));
    ARRAY_PUSH(code, operand_of(step->shift[1]));
    encode_ports(block, steps, step, slots, slots + step->first_register, code);
    words_fill_row(code);
    code->items[start] |= (code->count - start) << INSTRUCTION_LENGTH_SHIFT;
    block->needs->features |= step_features(steps, step);
}

bool block_add_program(Block *block, const Steps *steps, uint32_t *place, Error *error) {
    uint32_t depth, *slots = stack_assign(steps, &depth);
    Words code = {0};
    for (size_t i = 0; i < steps->steps.count; i++)
        if (steps->steps.items[i].is_live)
            encode_step(block, steps, &steps->steps.items[i], slots, &code);
    ARRAY_PUSH(&code, 0);
    words_fill_row(&block->words);
    *place = block->words.count;
    for (size_t i = 0; i < code.count; i++)
        ARRAY_PUSH(&block->words, code.items[i]);
    free(code.items);
    free(slots);
    block->needs->features |= depth >= SHADER_STACK_USUAL ? FEATURE_LARGE_STACK : 0;
    if (depth > LIMIT_SHADER_VALUES)
        return error_set(error, ERROR_INPUT, "it must keep %u numbers at once; the limit is %d", depth,
                         LIMIT_SHADER_VALUES);
    return block->attributes.count <= LIMIT_SHADER_ATTRIBUTES ||
           error_set(error, ERROR_INPUT, "it reads more than %d attributes", LIMIT_SHADER_ATTRIBUTES);
}

bool block_add_surface(Block *block, Steps *steps, ShaderHead *head, Error *error) {
    uint32_t handed, *start = &head->programs[PROGRAM_SURFACE];
    if (!stack_put_closures_last(steps, &handed))
        block->needs->features |= FEATURE_LARGE_STACK;
    if (!block_add_program(block, steps, start, error))
        return false;
    head->handed_rows = handed ? handed / 4 + 1 : 0;
    head->closures = *start;
    for (uint32_t word; (word = block->words.items[head->closures]) && !(word & INSTRUCTION_IS_CLOSURE);) {
        head->bends_point |= (word & INSTRUCTION_KIND_MASK) == KIND_material_output;
        head->closures += word >> INSTRUCTION_LENGTH_SHIFT;
    }
    block->needs->has_patterns |= head->closures > *start;
    return true;
}

void block_clear(Block *block) {
    free(block->words.items);
    free((void *)block->attributes.items);
    free(block->data.items);
}
