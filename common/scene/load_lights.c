/* Lamps and the world. */
#include "common/scene/loading.h"

/* `shader` may be NO_INDEX. */
static bool check_output(const Loading *loading, const char *field, uint32_t shader, NodeKind output) {
    return shader == NO_INDEX || shader_output(&loading->scene->shaders[shader]) == output ||
           error_set(loading->error, ERROR_INPUT, "%s: its last operation must be %s", field,
                     SHADER_KINDS[output].name);
}

static bool load_lamp(const Loading *loading, const LampNode *node, Light *light) {
    *light = (Light){node->kind,
                     .intensity = {node->intensity[0], node->intensity[1], node->intensity[2]},
                     .range = node->range,
                     .inner_angle = node->inner_angle,
                     .outer_angle = node->outer_angle,
                     .angular_radius = node->angular_radius,
                     .radius = node->radius,
                     .size = {node->size[0], node->size[1]},
                     .spread = node->spread,
                     .shader = node->shader,
                     .hidden_from = node->hidden_from,
                     .max_bounces = node->max_bounces,
                     .spot = node->spot,
                     .shadowless = node->shadowless,
                     .only_sampled = node->only_sampled};
    if (node->inner_angle > node->outer_angle)
        return error_set(loading->error, ERROR_INPUT, "inner_angle: it is wider than outer_angle");
    return check_output(loading, "shader", node->shader, KIND_light_output);
}

bool load_lights(Loading *loading) {
    const SceneNode *nodes = loading->nodes;
    if (!load_spend(loading, nodes->lamps.count * sizeof(Light)))
        return false;
    loading->graph->light_count = nodes->lamps.count;
    loading->graph->lights = NEW_ARRAY(Light, nodes->lamps.count);
    for (size_t i = 0; i < nodes->lamps.count; i++)
        if (!load_lamp(loading, &nodes->lamps.items[i], &loading->graph->lights[i]))
            return node_error_at(loading->error, "lamps", i, nodes->lamps.items[i].name);
    for (size_t i = 0; i < nodes->materials.count; i++)
        if (!check_output(loading, "shader", nodes->materials.items[i].shader, KIND_material_output))
            return node_error_at(loading->error, "materials", i, nodes->materials.items[i].name);
    loading->scene->world = nodes->world;
    loading->scene->world_hidden_from = nodes->world_hidden_from;
    return check_output(loading, "world", nodes->world, KIND_world_output);
}
