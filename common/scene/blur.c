#include "common/scene/blur.h"

#include <string.h>

#include "common/base/memory_budget.h"
#include "common/scene/graph.h"

/* Four intervals follow a wheel through almost two turns, and keep a vertex that swings through a right angle
 * within 2% of its arc. */
enum { SAMPLED_STEPS = 5 };

typedef struct Blurring {
    Blur *blur;
    const BlurInput *input;
    const SceneGraph *graph;
    Arrangement *samples[SAMPLED_STEPS]; /* all NULL where no track plays under an open shutter */
} Blurring;

static void *own(Blur *blur, void *memory) {
    ARRAY_PUSH(&blur->owned, memory);
    return memory;
}

/* From -0.5 to 0.5. */
static double step_share(uint32_t step, uint32_t count) {
    return (double)step / (count - 1) - 0.5;
}

static bool steps_differ(const Transform *steps, uint32_t count) {
    for (uint32_t step = 1; step < count; step++)
        for (int row = 0; row < 3; row++)
            for (int column = 0; column < 4; column++)
                if (steps[step].rows[row][column] != steps[0].rows[row][column])
                    return true;
    return false;
}

static bool take_samples(Blurring *self, Error *error) {
    const BlurInput *input = self->input;
    for (uint32_t step = 0; step < SAMPLED_STEPS && input->duration > 0 && self->graph->animation_count;
         step++) {
        double time = input->time + input->duration * step_share(step, SAMPLED_STEPS);
        if (!(self->samples[step] = arrangement_new(input->scene, input->playing, time, input->turn, error)))
            return false;
    }
    return true;
}

/* What each sample adds to the values of each vertex, or NULL if none adds anything. */
static void *offsets_of(Blur *blur, float (*values)[3], float (*const samples[])[3], size_t vertex_count) {
    bool differs = false;
    for (uint32_t step = 0; values && step < SAMPLED_STEPS; step++)
        differs |= memcmp(samples[step], values, vertex_count * sizeof *values) != 0;
    if (!differs)
        return NULL;
    float(*offsets)[SAMPLED_STEPS][3] = own(blur, memory_new(vertex_count, sizeof *offsets));
    for (size_t vertex = 0; vertex < vertex_count; vertex++)
        for (uint32_t step = 0; step < SAMPLED_STEPS; step++)
            for (int axis = 0; axis < 3; axis++)
                offsets[vertex][step][axis] = samples[step][vertex][axis] - values[vertex][axis];
    return offsets;
}

/* A copy of the mesh of an instance that deforms, with its steps. */
static const Mesh *sampled_mesh(const Blurring *self, const Mesh *still, size_t instance) {
    Mesh *mesh = own(self->blur, memory_copy(still, sizeof *still));
    mesh->primitives =
        own(self->blur, memory_copy(still->primitives, still->primitive_count * sizeof(Primitive)));
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        float(*positions[SAMPLED_STEPS])[3], (*normals[SAMPLED_STEPS])[3];
        for (uint32_t step = 0; step < SAMPLED_STEPS; step++) {
            const Primitive *sample = &self->samples[step]->instances[instance].mesh->primitives[i];
            positions[step] = sample->positions;
            normals[step] = sample->normals;
        }
        Primitive *primitive = &mesh->primitives[i];
        primitive->motion = offsets_of(self->blur, primitive->positions, positions, primitive->vertex_count);
        primitive->motion_normals =
            offsets_of(self->blur, primitive->normals, normals, primitive->vertex_count);
        primitive->step_count = primitive->motion || primitive->motion_normals ? SAMPLED_STEPS : 0;
    }
    return mesh;
}

/* A turntable turns all but the model from frame to frame. Within a frame it turns the model, so that the
 * lights and the environment stay sharp. */
static Transform spun(const BlurInput *input, double share, const Transform *transform) {
    Transform spin = transform_about_vertical(input->turn_axis, input->turn_angle * share);
    return transform_multiply(&spin, transform);
}

/* To appear or to vanish is no motion. */
static bool is_ever_hidden(const Blurring *self, uint32_t object) {
    for (uint32_t step = 0; step < SAMPLED_STEPS; step++)
        if (self->samples[step]->states[object].hidden)
            return true;
    return false;
}

/* `copy` is its place in its object's table. */
static void blur_instance(const Blurring *self, Instance *instance, size_t index, size_t copy) {
    const SceneObject *object = &self->graph->objects[instance->object];
    bool spins = self->input->turn_angle != 0 && !self->graph->lamps[object->mesh];
    uint32_t count = object->step_count ? object->step_count : SAMPLED_STEPS;
    const Transform *steps = object->step_count ? object->steps + copy * count : NULL;
    bool is_sampled = self->samples[0] && !is_ever_hidden(self, instance->object);
    if (spins || (!steps && instance->moves && is_sampled)) {
        Transform *made = own(self->blur, NEW_ARRAY(Transform, count));
        for (uint32_t step = 0; step < count; step++) {
            const Transform *place = steps        ? &steps[step]
                                     : is_sampled ? &self->samples[step]->instances[index].to_world
                                                  : &instance->to_world;
            made[step] = spins ? spun(self->input, step_share(step, count), place) : *place;
        }
        steps = made;
    }
    if (steps && steps_differ(steps, count)) {
        instance->steps = steps;
        instance->step_count = (uint8_t)count;
        instance->moves = true;
    }
}

static bool mesh_has_steps(const Mesh *mesh) {
    for (uint32_t i = 0; i < mesh->primitive_count; i++)
        if (mesh->primitives[i].step_count)
            return true;
    return false;
}

/* The instances of one object lie together, and share its mesh. */
static void blur_instances(const Blurring *self, Arrangement *arrangement) {
    bool has_steps = false;
    for (size_t i = 0, copy = 0; i < arrangement->instance_count; i++) {
        Instance *instance = &arrangement->instances[i];
        copy = i && instance[-1].object == instance->object ? copy + 1 : 0;
        has_steps = copy ? has_steps : mesh_has_steps(instance->mesh);
        instance->moves |= has_steps;
        if (instance->deforms && self->samples[0])
            instance->mesh = copy ? instance[-1].mesh : sampled_mesh(self, instance->mesh, i);
        blur_instance(self, instance, i, copy);
    }
}

static Transform camera_step(const Camera *camera, double zoom) {
    Transform step;
    for (int row = 0; row < 3; row++)
        memcpy(step.rows[row],
               (double[]){camera->right[row] * zoom, camera->up[row] * zoom, camera->forward[row],
                          camera->position[row]},
               sizeof step.rows[row]);
    return step;
}

static void blur_camera(const Blurring *self, const Arrangement *arrangement) {
    const SceneCamera *own_camera = &self->graph->cameras[self->input->camera];
    const SceneObject *object = &self->graph->objects[own_camera->object];
    bool is_sampled = !object->step_count && !own_camera->zoom_count && self->samples[0];
    uint32_t count = is_sampled           ? SAMPLED_STEPS
                     : object->step_count ? object->step_count
                                          : own_camera->zoom_count;
    Transform *steps = own(self->blur, NEW_ARRAY(Transform, count));
    for (uint32_t step = 0; step < count; step++) {
        const Arrangement *then = is_sampled ? self->samples[step] : arrangement;
        const Transform *place =
            object->step_count ? &object->steps[step] : &then->states[own_camera->object].to_world;
        Camera camera = camera_transform(camera_transform(own_camera->camera, place), self->input->turn);
        steps[step] = camera_step(&camera, own_camera->zoom_count ? own_camera->zoom[step] : 1);
    }
    self->blur->camera_steps = steps;
    self->blur->camera_step_count = steps_differ(steps, count) ? count : 0;
}

bool blur_apply(Blur *blur, const BlurInput *input, Arrangement *arrangement, Error *error) {
    static const float EVEN[] = {-1, 1};
    const SceneGraph *graph = input->scene->graph;
    *blur = (Blur){graph->shutter ? graph->shutter : EVEN,
                   .time_count = graph->shutter ? graph->shutter_count : 2};
    Blurring self = {blur, input, .graph = graph};
    uint64_t bytes = SAMPLED_STEPS * (sizeof(Instance) + sizeof(Transform)) * arrangement->instance_count;
    bool sampled = (input->duration == 0 || memory_claim(0, bytes, error)) && take_samples(&self, error);
    if (sampled)
        blur_instances(&self, arrangement);
    if (sampled && input->camera != SUMMARY_NONE)
        blur_camera(&self, arrangement);
    for (uint32_t step = 0; step < SAMPLED_STEPS; step++)
        arrangement_free(self.samples[step]);
    return sampled;
}

void blur_free(Blur *blur) {
    for (size_t i = 0; i < blur->owned.count; i++)
        free(blur->owned.items[i]);
    free((void *)blur->owned.items);
}
