#include "common/scene/value_track.h"

#include <stddef.h>
#include <string.h>

#include "common/scene/camera.h"
#include "common/scene/light.h"

typedef struct Drivable {
    const NodeType *type;
    const char *field;
    size_t offset;
} Drivable;

/* clang-format off */
#define MATERIAL(name) {NODE_TYPE(Material), #name, offsetof(Material, name)}
#define LAMP(name) {NODE_TYPE(Lamp), #name, offsetof(Light, name)}
#define CAMERA(name) {NODE_TYPE(Camera), #name, offsetof(Camera, name)}

static const Drivable DRIVABLE[] = {
    MATERIAL(base_colour), MATERIAL(alpha_cutoff), MATERIAL(metallic), MATERIAL(roughness), MATERIAL(emission),
    MATERIAL(normal_scale), MATERIAL(ior), MATERIAL(specular), MATERIAL(specular_colour), MATERIAL(transmission),
    MATERIAL(absorption), MATERIAL(diffuse_transmission), MATERIAL(diffuse_transmission_colour),
    MATERIAL(clearcoat), MATERIAL(clearcoat_roughness), MATERIAL(clearcoat_normal_scale), MATERIAL(sheen_colour),
    MATERIAL(sheen_roughness), MATERIAL(anisotropy), MATERIAL(anisotropy_rotation), MATERIAL(iridescence),
    MATERIAL(iridescence_ior), MATERIAL(iridescence_thickness),
    {NODE_TYPE(Texture), "transform", offsetof(Material, textures[0].transform)},
    LAMP(intensity), LAMP(range), LAMP(inner_angle), LAMP(outer_angle),
    CAMERA(half_height), CAMERA(aspect), CAMERA(near_clip), CAMERA(lens_radius), CAMERA(focus_distance),
    CAMERA(shift),
};
/* clang-format on */

static const Drivable *find_drivable(const NodeType *type, const char *name) {
    for (const Drivable *row = DRIVABLE; row < DRIVABLE + COUNT_OF(DRIVABLE); row++)
        if (row->type == type && strcmp(row->field, name) == 0)
            return row;
    return NULL;
}

bool value_track_can_drive(const NodeType *type, const NodeField *field) {
    return find_drivable(type, field->name);
}

static bool choose_subject(ValueTrack *track, const ValueTrackNode *node, Error *error) {
    if ((node->material != NO_INDEX) + (node->lamp != NO_INDEX) + (node->camera != NO_INDEX) != 1)
        return error_set(error, ERROR_INPUT, "it needs just one of material, lamp and camera");
    *track = node->material != NO_INDEX ? (ValueTrack){NODE_TYPE(Material), .index = node->material}
             : node->lamp != NO_INDEX   ? (ValueTrack){NODE_TYPE(Lamp), .index = node->lamp}
                                        : (ValueTrack){NODE_TYPE(Camera), .index = node->camera};
    return true;
}

static bool aim_within_material(ValueTrack *track, const ValueTrackNode *node, const MaterialNode *material,
                                bool in_texture, Error *error) {
    if (material->shader != NO_INDEX)
        return error_set(error, ERROR_INPUT, "material: it has a shader, which no track can drive");
    if (in_texture && node->texture >= material->textures.count)
        return error_set(error, ERROR_INPUT, "texture: %u is out of range: there are %zu", node->texture,
                         material->textures.count);
    track->offset = in_texture ? material->textures.items[node->texture].input * sizeof(TextureSlot) : 0;
    return true;
}

const NodeField *value_track_aim(ValueTrack *track, const ValueTrackNode *node, const SceneNode *scene,
                                 Error *error) {
    if (!choose_subject(track, node, error))
        return NULL;
    bool in_material = track->type == NODE_TYPE(Material);
    bool in_texture = in_material && find_drivable(NODE_TYPE(Texture), node->field);
    if (in_material &&
        !aim_within_material(track, node, &scene->materials.items[track->index], in_texture, error))
        return NULL;
    const NodeType *type = in_texture ? NODE_TYPE(Texture) : track->type;
    const Drivable *drivable = find_drivable(type, node->field);
    for (const NodeField *field = type->fields; drivable && field < type->fields + type->field_count; field++)
        if (strcmp(field->name, node->field) == 0 && node->element < field->width) {
            track->offset += drivable->offset + node->element * field->component_size;
            return field;
        }
    error_set(error, ERROR_INPUT, "field: no track can drive number %u of \"%s\"", node->element,
              node->field);
    return NULL;
}

/* Materials hold floats, for the kernels. Lights and cameras hold doubles. */
void value_track_apply(const ValueTrack *track, double time, void *subject) {
    double value;
    track_sample(&track->keys, time, &value);
    if (track->type == NODE_TYPE(Material))
        memcpy((char *)subject + track->offset, &(float){(float)value}, sizeof(float));
    else
        memcpy((char *)subject + track->offset, &value, sizeof value);
}
