#include "worker/render/lighting.h"

#include <string.h>

#include "common/base/memo.h"
#include "worker/render/lamps.h"
#include "worker/render/world.h"

typedef struct Gathered {
    uint64_t page_limit, first_point, first_lamp, distant_lamp_count;
    ARRAY(Lamp) lamps;
    ARRAY(LightLeaf) findable; /* of the lamps that a ray may find */
    ARRAY(Sun) suns;
    ARRAY(Emitter) emitters;
    ARRAY(LightLeaf) leaves;
    ARRAY(uint32_t) first_instances; /* as Lights has them */
} Gathered;

static void add_emitter(Gathered *gathered, const Emitter *emitter, LightLeaf leaf, double intensity) {
    leaf.intensity = (float)fmax(intensity, FLT_MIN);
    leaf.emitter = (uint32_t)gathered->emitters.count;
    ARRAY_PUSH(&gathered->emitters, *emitter);
    ARRAY_PUSH(&gathered->leaves, leaf);
}

/* Under a mirror its corners keep their order, to stay with their attributes, and its front is the other
 * side. */
static void add_glow(Gathered *gathered, const Glow *glow, const Transform *to_world,
                     const Materials *materials) {
    Emitter emitter = glow->emitter;
    LightLeaf leaf = {.box = BOUNDS_EMPTY};
    float *corners[3] = {emitter.a, emitter.b, emitter.c};
    for (int corner = 0; corner < 3; corner++) {
        vector_to_floats(transform_point(to_world, VECTOR_FROM(corners[corner])), corners[corner]);
        bounds_include(&leaf.box, corners[corner]);
    }
    Vector span = triangle_span(emitter.a, emitter.b, emitter.c);
    if (!(materials->items[emitter.surface & SURFACE_MATERIAL_MASK].flags & MATERIAL_DOUBLE_SIDED))
        emitter.side = transform_determinant(to_world) < 0 ? -1 : 1;
    vector_to_floats(vector_scale(vector_direction(span), emitter.side), leaf.axis);
    vector_to_floats(vector_direction(span), leaf.normal);
    leaf.level = (float)vector_dot(vector_direction(span), VECTOR_FROM(emitter.a));
    add_emitter(gathered, &emitter, leaf, glow->radiance * vector_length(span) / 2);
}

static void add_point(Gathered *gathered, const Light *light, Vector origin) {
    Emitter emitter = {.cone_offset = 1, .inverse_range = light->range > 0 ? (float)(1 / light->range) : 0};
    LightLeaf leaf = {.box = BOUNDS_EMPTY};
    vector_to_floats(vector_from_to(origin, VECTOR_FROM(light->position)), emitter.a);
    vector_to_floats(VECTOR_FROM(light->intensity), emitter.c);
    bounds_include(&leaf.box, emitter.a);
    if (light->kind == LIGHT_SPOT) {
        double scale = 1 / fmax(cos(light->inner_angle) - cos(light->outer_angle), 0.001);
        emitter.cone_scale = (float)scale;
        emitter.cone_offset = (float)(-cos(light->outer_angle) * scale);
        vector_to_floats(VECTOR_FROM(light->direction), emitter.b);
        if (light->outer_angle <= M_PI_2)
            vector_to_floats(VECTOR_FROM(light->direction), leaf.axis);
    }
    add_emitter(gathered, &emitter, leaf, vector_average(VECTOR_FROM(light->intensity)));
}

static void add_sun(Gathered *gathered, const Light *light) {
    Sun sun = {.spread = (float)(1 - cos(fmin(light->angular_radius, M_PI_2)))};
    vector_to_floats(vector_scale(VECTOR_FROM(light->direction), -1), sun.toward);
    vector_to_floats(VECTOR_FROM(light->intensity), sun.irradiance);
    ARRAY_PUSH(&gathered->suns, sun);
}

static void add_distant_lamp(Gathered *gathered, const Lamp *lamp) {
    Sun sun = {.spread = lamp->radius};
    memcpy(sun.toward, lamp->position, sizeof sun.toward);
    memcpy(sun.irradiance, lamp->intensity, sizeof sun.irradiance);
    ARRAY_PUSH(&gathered->suns, sun);
    ARRAY_PUSH(&gathered->lamps, *lamp);
    gathered->distant_lamp_count++;
}

static void add_placed_lamp(Gathered *gathered, const Lamp *lamp) {
    Emitter emitter = lamp_as_point(lamp);
    add_emitter(gathered, &emitter, lamp_leaf(lamp), vector_average(VECTOR_FROM(lamp->intensity)));
    ARRAY_PUSH(&gathered->lamps, *lamp);
    if (lamp_is_findable(lamp))
        ARRAY_PUSH(&gathered->findable, gathered->leaves.items[gathered->leaves.count - 1]);
}

static void add_lamps(Gathered *gathered, const Geometry *geometry, const Pose *pose, bool distant) {
    for (const Light *light = pose->lights; light < pose->lights + pose->light_count; light++) {
        Lamp lamp;
        if (light_has_shape(light) && light_is_distant(light) == distant &&
            lamp_from_light(light, &geometry->materials->shaders, geometry->origin, &lamp))
            (distant ? add_distant_lamp : add_placed_lamp)(gathered, &lamp);
    }
}

/* By the root of their strength: a weak one may be the only one that reaches a place. */
static void share_suns(Gathered *gathered) {
    double total = 0;
    for (size_t i = 0; i < gathered->suns.count; i++)
        total += sqrt(vector_average(VECTOR_FROM(gathered->suns.items[i].irradiance)));
    for (size_t i = 0; i < gathered->suns.count; i++)
        gathered->suns.items[i].share =
            (float)(sqrt(vector_average(VECTOR_FROM(gathered->suns.items[i].irradiance))) / total);
}

/* In the order that Lights describes. */
static Gathered gather(const Geometry *geometry, const Pose *pose, const Sky *sky) {
    Gathered gathered = {geometry->posed.page_limit, .first_point = geometry->emitter_count};
    for (size_t i = 0; i < geometry->placements.count; i++) {
        const Placement *placement = &geometry->placements.items[i];
        for (size_t j = 0; j < placement->part->glows.count; j++) {
            add_glow(&gathered, &placement->part->glows.items[j], &placement->to_world, geometry->materials);
            if (geometry->materials->shaders.words.count)
                ARRAY_PUSH(&gathered.first_instances, placement->first_instance);
        }
    }
    Lamp suns[MAX_WORLD_SUNS];
    for (size_t i = 0, count = world_suns(&geometry->materials->shaders, sky, suns); i < count; i++)
        add_distant_lamp(&gathered, &suns[i]);
    add_lamps(&gathered, geometry, pose, true);
    for (size_t i = 0; i < pose->light_count; i++) {
        const Light *light = &pose->lights[i];
        if (light_has_shape(light) || !((float)vector_average(VECTOR_FROM(light->intensity)) > 0))
            continue;
        if (light->kind == LIGHT_DIRECTIONAL)
            add_sun(&gathered, light);
        else
            add_point(&gathered, light, geometry->origin);
    }
    gathered.first_lamp = gathered.emitters.count;
    add_lamps(&gathered, geometry, pose, false);
    share_suns(&gathered);
    return gathered;
}

static Hash gathered_hash(const Gathered *gathered) {
    uint64_t layout[] = {gathered->page_limit, gathered->first_point};
    Hash key = hash_of(layout, sizeof layout);
    memo_key_add(&key, gathered->suns.items, gathered->suns.count * sizeof(Sun));
    memo_key_add(&key, gathered->emitters.items, gathered->emitters.count * sizeof(Emitter));
    memo_key_add(&key, gathered->leaves.items, gathered->leaves.count * sizeof(LightLeaf));
    memo_key_add(&key, gathered->first_instances.items, gathered->first_instances.count * sizeof(uint32_t));
    memo_key_add(&key, gathered->lamps.items, gathered->lamps.count * sizeof(Lamp));
    return key;
}

static bool write_lamps(Lighting *lighting, Gathered *gathered, Error *error) {
    const ShaderInstance unchanged = {.to_object = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                                      .to_world = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    Lights *lights = &lighting->lights;
    uint32_t findable = (uint32_t)gathered->findable.count;
    lights->first_lamp = (uint32_t)gathered->first_lamp;
    lights->distant_lamp_count = (uint32_t)gathered->distant_lamp_count;
    lights->lamp_bound_count = findable ? 2 * findable - 1 : 0;
    LightBranch *bounds = section_add(&lighting->section, lights->lamp_bound_count * sizeof(LightBranch),
                                      &lights->lamp_bounds, error);
    if (bounds && findable)
        light_bounds_build(gathered->findable.items, findable, bounds);
    return bounds &&
           section_add_copy(&lighting->section, gathered->lamps.items, gathered->lamps.count * sizeof(Lamp),
                            &lights->lamps, error) &&
           section_add_copy(&lighting->section, &unchanged, sizeof unchanged, &lights->world_instance, error);
}

static bool write_lights(void *value, void *context, Error *error) {
    Lighting *lighting = value;
    Gathered *gathered = context;
    Lights *lights = &lighting->lights;
    lighting->section = section_new(PAGE_LIGHTS, gathered->page_limit);
    lights->first_point = (uint32_t)gathered->first_point;
    lights->sun_count = (uint32_t)gathered->suns.count;
    lights->emitter_count = (uint32_t)gathered->emitters.count;
    LightNode *nodes =
        section_add(&lighting->section, lights->emitter_count * sizeof(LightNode), &lights->nodes, error);
    if (!nodes)
        return false;
    light_tree_build(gathered->leaves.items, lights->emitter_count, nodes);
    for (uint32_t rank = 0; rank < gathered->leaves.count; rank++)
        gathered->emitters.items[gathered->leaves.items[rank].emitter].rank = rank;
    return section_add_copy(&lighting->section, gathered->suns.items, lights->sun_count * sizeof(Sun),
                            &lights->suns, error) &&
           section_add_copy(&lighting->section, gathered->emitters.items,
                            lights->emitter_count * sizeof(Emitter), &lights->emitters, error) &&
           section_add_copy(&lighting->section, gathered->first_instances.items,
                            gathered->first_instances.count * sizeof(uint32_t), &lights->first_instances,
                            error) &&
           write_lamps(lighting, gathered, error);
}

static void clear_lights(void *lighting) {
    section_release(&((Lighting *)lighting)->section);
}

static const MemoType LIGHTING = {sizeof(Lighting), write_lights, clear_lights};

const Lighting *lighting_get(const Geometry *geometry, const Pose *pose, const Sky *sky, Error *error) {
    Gathered gathered = gather(geometry, pose, sky);
    Hash key = gathered_hash(&gathered);
    const Lighting *lighting = memo_get(&LIGHTING, &key, &gathered, error);
    free(gathered.lamps.items);
    free(gathered.findable.items);
    free(gathered.suns.items);
    free(gathered.emitters.items);
    free(gathered.leaves.items);
    free(gathered.first_instances.items);
    return lighting;
}
