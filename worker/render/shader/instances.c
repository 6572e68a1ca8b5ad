#include "worker/render/shader/instances.h"

#include "common/scene/format/choices.h"
#include "common/scene/limits.h"
#include "common/scene/object_attributes.h"
#include "worker/render/vector.h"

/* From the scene's axes to those that graphs see. */
static const Transform TO_GRAPH_AXES = {{{1, 0, 0, 0}, {0, 0, -1, 0}, {0, 1, 0, 0}}};

/* A plane that has been scaled by 0 across itself still has its coordinates and its normal. */
static Transform thickened(Transform transform) {
    for (int axis = 0; axis < 3; axis++) {
        if (vector_length(transform_column(&transform, axis)) > 0)
            continue;
        Vector across = vector_direction(vector_cross(transform_column(&transform, (axis + 1) % 3),
                                                      transform_column(&transform, (axis + 2) % 3)));
        for (int row = 0; row < 3; row++)
            transform.rows[row][axis] = vector_axis(across, row);
    }
    return transform;
}

void shader_instance_place(const Transform *in_scene, Vector origin, ShaderInstance *instance) {
    Transform near_origin = transform_between((Vector){0}, in_scene, origin);
    Transform to_world = transform_multiply(&TO_GRAPH_AXES, &near_origin), whole = thickened(to_world);
    Transform to_object =
        isnormal(transform_determinant(&whole)) ? transform_inverse(&whole) : (Transform){0};
    transform_to_floats(&whole, instance->to_world);
    transform_to_floats(&to_object, instance->to_object);
}

/* `attribute` may be NULL. */
static void write_attribute(const NamedAttribute *attribute, size_t copy, float row[4]) {
    if (!attribute) {
        memcpy(row, &(uint32_t){NO_INDEX}, sizeof(uint32_t));
        return;
    }
    const float *value =
        attribute->values + (attribute->domain == DOMAIN_INSTANCE ? copy : 0) * attribute->width;
    row[0] = row[1] = value[0];
    row[2] = attribute->width == 1 ? value[0] : 0;
    row[3] = 1;
    memcpy(row, value, attribute->width * sizeof(float));
}

static void write_grids(const Shaders *shaders, uint32_t object, ShaderInstance *instance) {
    const Names *names = &shaders->needs.instance_attributes;
    const SceneVolume *volume = volumes_of_object(&shaders->scene->volumes, object);
    instance->flags |=
        INSTANCE_HAS_ATTRIBUTES | (volume && volume->object_space ? INSTANCE_OBJECT_DENSITY : 0);
    for (size_t name = 0; volume && name < names->count; name++) {
        const SceneGrid *grid = volume_find_grid(volume, names->items[name]);
        if (grid)
            memcpy((uint8_t *)(instance + 1) + name * REF_UNIT,
                   (uint32_t[]){NO_INDEX, shaders->needs.grids[volume->first_grid + (grid - volume->grids)]},
                   2 * sizeof(uint32_t));
    }
}

static void write_appearance(Appearance appearance, LightLinks links, ShaderInstance *instance) {
    instance->flags = (appearance.hidden_from & HIDDEN_FROM_ALL) |
                      (appearance.holdout ? INSTANCE_HOLDOUT : 0) |
                      (appearance.shadow_catcher ? 0 : INSTANCE_CATCHES_NOTHING) |
                      (uint32_t)links.shadowless_in << LINK_BITS_SHIFT;
    instance->links = shader_instance_links(links);
    instance->pass_index = appearance.pass_index;
    instance->terminator_cosine = appearance.terminator_geometry_offset;
    instance->terminator_frequency = 1 / (1 - appearance.terminator_shading_offset / 2);
}

/* The instances of one object lie together, in the order of its table. */
static void write_instances(const Shaders *shaders, const Pose *pose, Vector origin, size_t stride,
                            uint8_t *next) {
    const Names *names = &shaders->needs.instance_attributes;
    const NamedAttribute *attributes[LIMIT_ATTRIBUTE_NAMES];
    for (size_t i = 0, copy = 0; i < pose->instance_count; i++, next += stride) {
        const Instance *instance = &pose->instances[i];
        copy = i && instance[-1].object == instance->object ? copy + 1 : 0;
        shader_instance_place(&instance->to_world, origin, (ShaderInstance *)next);
        write_appearance(scene_object_appearance(shaders->scene, instance->object),
                         scene_object_links(shaders->scene, instance->object), (ShaderInstance *)next);
        float(*rows)[4] = (float(*)[4])(next + sizeof(ShaderInstance));
        for (size_t name = 0; name < names->count; name++) {
            if (!copy)
                attributes[name] =
                    scene_object_attribute(shaders->scene, instance->object, names->items[name]);
            write_attribute(attributes[name], copy, rows[name]);
        }
        write_grids(shaders, instance->object, (ShaderInstance *)next);
    }
}

bool shader_instances_add(const Shaders *shaders, const Pose *pose, Vector origin, Section *section,
                          Graphs *graphs, Error *error) {
    const Words *objects = &shaders->needs.objects;
    graphs->instance_rows = sizeof(ShaderInstance) / REF_UNIT + shaders->needs.instance_attributes.count;
    vector_to_floats(origin, graphs->origin);
    size_t stride = (size_t)graphs->instance_rows * REF_UNIT;
    uint8_t *first =
        section_add(section, (objects->count + pose->instance_count) * stride, &graphs->instances, error);
    if (!first)
        return false;
    for (size_t i = 0; i < objects->count; i++) {
        Transform to_world = arrangement_object_transform(pose->arrangement, objects->items[i]);
        shader_instance_place(&to_world, origin, (ShaderInstance *)(first + i * stride));
    }
    write_instances(shaders, pose, origin, stride, first + objects->count * stride);
    return section_add_copy(section, shaders->words.items, shaders->words.count * sizeof(uint32_t),
                            &graphs->blocks, error);
}
