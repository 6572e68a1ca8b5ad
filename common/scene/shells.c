/* Finds the inside-out surfaces that only the camera should see: outlines and sky domes. */
#include "common/scene/culling.h"
#include "common/scene/graph.h"

/* A surface is inside out where its signed volume, over its area to the power 1.5, is below minus this. An
 * inverted sphere has -0.094, a human figure about -0.03, a sword -0.005, and a flat sheet 0. */
#define MIN_ROUNDNESS 0.002

/* An outline is at least this full of the model that it wraps, which a furnished room seldom is. One that
 * holds a light must be fuller than any room. */
#define OUTLINE_FILL 0.4
#define LIT_OUTLINE_FILL 0.7

/* Light inside a sealed surface counts if it would raise white walls to this, the first level of an 8-bit
 * picture. A fainter one is a detail of the model, such as a glowing sign. */
#define MIN_RADIANCE 3e-4

/* Comparing each inside-out surface with every other takes about a second for this many pairs. */
#define MAX_PAIRS 2e8

/* The sums over some triangles. Volumes are signed, and taken about the middle of their mesh. */
typedef struct Extent {
    Box bounds;
    double volume, area;
    double flux; /* that it emits, in lumens */
} Extent;

/* A primitive where its object puts it. Of an object with many copies, the first stands for all. */
typedef struct Body {
    Extent extent;
    Primitive *primitive;
    const Transform *to_world;
    uint32_t object;
} Body;

typedef struct Survey {
    Scene *scene;
    ObjectState *states;
    ARRAY(Body) bodies; /* object by object */
} Survey;

static Extent primitive_extent(const Scene *scene, uint32_t mesh, uint32_t primitive) {
    const Measures *measures = &scene->graph->shapes[mesh]->measures[primitive];
    const float *emission = scene->materials[scene->meshes[mesh].primitives[primitive].material].emission;
    return (Extent){measures->bounds, measures->volume, measures->area,
                    M_PI * measures->area * fmaxf(emission[0], fmaxf(emission[1], emission[2]))};
}

static Extent extent_transform(Extent extent, const Transform *to_world) {
    double volume_scale = fabs(transform_determinant(to_world)),
           area_scale = cbrt(volume_scale * volume_scale);
    return (Extent){box_transform(extent.bounds, to_world), extent.volume * volume_scale,
                    extent.area * area_scale, extent.flux * area_scale};
}

static void find_bodies(Survey *survey) {
    const Scene *scene = survey->scene;
    for (uint32_t index = 0; index < scene->graph->object_count; index++) {
        const SceneObject *object = &scene->graph->objects[index];
        if (object->mesh == NO_INDEX || !object->copy_count)
            continue;
        Transform *to_world = &survey->states[index].to_world;
        if (object->copies)
            *to_world = transform_multiply(to_world, &object->copies[0]);
        const Mesh *mesh = &scene->meshes[object->mesh];
        for (uint32_t i = 0; i < mesh->primitive_count; i++)
            ARRAY_PUSH(&survey->bodies,
                       (Body){extent_transform(primitive_extent(scene, object->mesh, i), to_world),
                              &mesh->primitives[i], to_world, index});
    }
}

static void extent_add(Extent *sum, const Extent *more) {
    *sum = (Extent){box_union(sum->bounds, more->bounds), sum->volume + more->volume, sum->area + more->area,
                    sum->flux + more->flux};
}

/* All that lies within `bounds` besides the bodies from `first` to `end`, with the light of the lamps there.
 * A model may stand a rounding error below its dome, so the bounds are taken a little larger. */
static Extent contents(const Survey *survey, const Body *first, const Body *end, Box bounds) {
    const SceneGraph *graph = survey->scene->graph;
    Vector margin = vector_scale(vector_subtract(bounds.upper, bounds.lower), 1e-3);
    bounds = (Box){vector_subtract(bounds.lower, margin), vector_add(bounds.upper, margin)};
    Extent sum = {BOX_EMPTY, 0, 0, 0};
    for (const Body *body = survey->bodies.items; body < survey->bodies.items + survey->bodies.count; body++)
        if ((body < first || body >= end) && box_holds_point(bounds, body->extent.bounds.lower) &&
            box_holds_point(bounds, body->extent.bounds.upper))
            extent_add(&sum, &body->extent);
    for (uint32_t i = 0; i < graph->object_count; i++) {
        const Light *light =
            graph->objects[i].light == NO_INDEX ? NULL : &graph->lights[graph->objects[i].light];
        if (!light || light->kind == LIGHT_DIRECTIONAL)
            continue;
        Vector place = transform_column(&survey->states[i].to_world, 3);
        if (box_holds_point(bounds, place))
            sum.flux += 4 * M_PI * vector_length(VECTOR_FROM(light->intensity));
    }
    return sum;
}

/* Vertices along a seam are apart in the file, and may differ by rounding, so they are known by their cell in
 * a fine grid. The odd offset keeps round numbers away from the cells' edges. 0 is for one at the bottom. */
static uint64_t vertex_key(const Body *body, uint32_t index, Box bounds) {
    enum { CELLS = 1 << 14 };
    Vector place = vector_subtract(
        transform_point(body->to_world, VECTOR_FROM(body->primitive->positions[index])), bounds.lower);
    place = vector_scale(place, CELLS / vector_length(vector_subtract(bounds.upper, bounds.lower)));
    uint32_t cell[3] = {(uint32_t)(place.x + 0.37), (uint32_t)(place.y + 0.37), (uint32_t)(place.z + 0.37)};
    return cell[1] ? ((uint64_t)cell[0] << 32 | (uint64_t)cell[1] << 16 | cell[2]) : 0;
}

/* A hash of an edge and the way that it runs. The multipliers are SplitMix64's. */
static uint64_t edge_hash(uint64_t from, uint64_t to) {
    uint64_t mixed = from * 0xbf58476d1ce4e5b9 + to;
    return (mixed ^ mixed >> 31) * 0x94d049bb133111eb;
}

/* Whether every edge is also walked the other way. The bottom counts as one point, so a dome that is open
 * only where it stands on the ground is sealed too. */
static bool is_sealed(const Body *first, const Body *end, Box bounds) {
    uint64_t sum = 0;
    for (const Body *body = first; body < end; body++) {
        for (size_t i = 0; i < body->primitive->triangle_count; i++) {
            uint64_t keys[3];
            for (int corner = 0; corner < 3; corner++)
                keys[corner] = vertex_key(body, body->primitive->triangles[i][corner], bounds);
            for (int corner = 0; corner < 3; corner++)
                sum += edge_hash(keys[corner], keys[(corner + 1) % 3]) -
                       edge_hash(keys[(corner + 1) % 3], keys[corner]);
        }
    }
    return sum == 0;
}

static bool holds_camera(const Survey *survey, Box bounds) {
    const SceneGraph *graph = survey->scene->graph;
    for (size_t i = 0; i < graph->summary->cameras.count; i++)
        if (box_holds_point(bounds, transform_column(&survey->states[graph->cameras[i].object].to_world, 3)))
            return true;
    return false;
}

/* A window lets light in, however well it fits. */
static bool is_opaque(const Scene *scene, const Body *first, const Body *end) {
    for (const Body *body = first; body < end; body++) {
        const Material *material = &scene->materials[body->primitive->material];
        if (material->transmission > 0 || material->diffuse_transmission > 0 ||
            material->flags & (MATERIAL_ALPHA_MASK | MATERIAL_ALPHA_BLEND))
            return false;
    }
    return true;
}

/* `own` sums up the bodies from `first` to `end`, which are inside out. A dome that emits lights its model.
 */
static ShellKind shell_kind(const Survey *survey, const Body *first, const Body *end, const Extent *own) {
    Extent inside = contents(survey, first, end, own->bounds);
    bool lit = inside.flux >= MIN_RADIANCE * M_PI * own->area;
    if (inside.volume > (lit ? LIT_OUTLINE_FILL : OUTLINE_FILL) * -own->volume &&
        !holds_camera(survey, own->bounds))
        return SHELL_OUTLINE;
    bool dark = inside.area > 0 && !lit && own->flux == 0 && is_opaque(survey->scene, first, end);
    return dark && is_sealed(first, end, own->bounds) ? SHELL_DOME : SHELL_NONE;
}

/* Takes the bodies from `first` to `end` as one surface. Returns the pairs that it compared. */
static size_t mark_if_shell(const Survey *survey, const Body *first, const Body *end) {
    Extent own = {BOX_EMPTY, 0, 0, 0};
    for (const Body *body = first; body < end; body++) {
        if (body->primitive->shell || !primitive_may_be_culled(survey->scene, body->primitive))
            return 0;
        extent_add(&own, &body->extent);
    }
    if (!(own.volume < -MIN_ROUNDNESS * pow(own.area, 1.5)))
        return 0;
    ShellKind kind = shell_kind(survey, first, end, &own);
    for (const Body *body = first; body < end; body++)
        body->primitive->shell = kind;
    return survey->bodies.count + survey->scene->graph->object_count;
}

static bool has_single_sided_material(const Scene *scene) {
    for (uint32_t i = 0; i < scene->material_count; i++)
        if (!(scene->materials[i].flags & MATERIAL_DOUBLE_SIDED))
            return true;
    return false;
}

/* An outline is often one primitive of its model's mesh, and a sky box a mesh of one primitive for each side.
 */
void scene_mark_shells(Scene *scene) {
    if (!has_single_sided_material(scene))
        return;
    Survey survey = {scene, .states = graph_animate(scene->graph, PLAY_NOTHING, 0)};
    find_bodies(&survey);
    double pairs = 0;
    for (size_t first = 0, i = 0; i < survey.bodies.count && pairs < MAX_PAIRS; i++) {
        const Body *bodies = survey.bodies.items;
        pairs += (double)mark_if_shell(&survey, &bodies[i], &bodies[i + 1]);
        if (i + 1 < survey.bodies.count && bodies[i + 1].object == bodies[i].object)
            continue;
        if (i > first)
            pairs += (double)mark_if_shell(&survey, &bodies[first], &bodies[i + 1]);
        first = i + 1;
    }
    free(survey.bodies.items);
    free(survey.states);
}
