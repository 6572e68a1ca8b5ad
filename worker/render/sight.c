#include "worker/render/sight.h"

#include "common/base/cancel_point.h"

typedef struct Walk {
    const RenderFrame *frame;
    const Material *materials;
    SightKind kind;
    double length;
    const Triangle *triangle; /* the best so far, and its object */
    const Object *object;
} Walk;

/* A ray in the space of one tree. */
typedef struct LocalRay {
    Vector origin, direction;
    float from[3], inverse[3];
    const Object *object;
    const BvhNode *nodes;
    const Triangle *triangles; /* NULL in the tree of objects */
} LocalRay;

static LocalRay local_ray(const Walk *walk, Vector origin, Vector direction, Ref nodes) {
    LocalRay ray = {.origin = origin, .direction = direction, .nodes = pages_at(walk->frame->pages, nodes)};
    double smallest = 1e-12 * vector_length(direction);
    vector_to_floats(origin, ray.from);
    for (int axis = 0; axis < 3; axis++) {
        double along = vector_axis(direction, axis);
        ray.inverse[axis] = (float)(1 / (fabs(along) > smallest ? along : smallest));
    }
    return ray;
}

static bool is_in_the_way(const Walk *walk, uint32_t surface, bool front) {
    uint32_t sides = surface & SURFACE_SIDES_MASK;
    if (surface & (SURFACE_LAMP | SURFACE_PANE) ||
        (walk->kind == SIGHT_CAMERA ? !front && sides != SURFACE_TWO_SIDED : sides == SURFACE_SHELL))
        return false;
    const Material *material = &walk->materials[surface & SURFACE_MATERIAL_MASK];
    if (material->flags & MATERIAL_ALPHA_BLEND && material->base_colour[3] < 0.5f)
        return false;
    return walk->kind == SIGHT_STRICT || material->transmission < 0.5f;
}

static uint64_t rank_of(const Object *object, const Triangle *triangle) {
    return (uint64_t)(object ? object->id : 0) << 32 | triangle->id;
}

/* Möller and Trumbore 1997. */
static void test_triangle(Walk *walk, const LocalRay *ray, const Triangle *triangle) {
    Vector a = VECTOR_FROM(triangle->a), offset = vector_from_to(a, ray->origin);
    Vector first = vector_from_to(a, VECTOR_FROM(triangle->b)),
           second = vector_from_to(a, VECTOR_FROM(triangle->c));
    Vector p = vector_cross(ray->direction, second), q = vector_cross(offset, first);
    double scale = 1 / vector_dot(first, p), u = vector_dot(offset, p) * scale,
           v = vector_dot(ray->direction, q) * scale;
    double t = vector_dot(second, q) * scale;
    if (!(u >= 0 && v >= 0 && u + v <= 1 && t > 0 && t <= walk->length) ||
        !is_in_the_way(walk, triangle->surface, scale > 0))
        return;
    if (t < walk->length || !walk->triangle ||
        rank_of(ray->object, triangle) < rank_of(walk->object, walk->triangle)) {
        walk->length = t;
        walk->triangle = triangle;
        walk->object = ray->object;
    }
}

/* Where the ray enters each child's box, a little early; infinity for those that it misses. */
static void enter_boxes(const BvhNode *node, const LocalRay *ray, float length,
                        float enter[restrict BVH_WIDTH]) {
    float leave[BVH_WIDTH];
    for (int slot = 0; slot < BVH_WIDTH; slot++)
        enter[slot] = 0, leave[slot] = length;
    for (int axis = 0; axis < 3; axis++) {
        union {
            uint32_t bits;
            float size;
        } cell = {(uint32_t)node->exponent[axis] << 23};
        float inverse = ray->inverse[axis], step = cell.size * inverse,
              start = (node->origin[axis] - ray->from[axis]) * inverse;
        float slack = fabsf(step) * 0x1p-7f + (fabsf(start) + fabsf(ray->from[axis] * inverse)) * 0x1p-20f;
        const uint8_t *near = inverse < 0 ? node->high[axis] : node->low[axis],
                      *far = inverse < 0 ? node->low[axis] : node->high[axis];
        for (int slot = 0; slot < BVH_WIDTH; slot++) {
            float in = (float)near[slot] * step + (start - slack),
                  out = (float)far[slot] * step + (start + slack);
            enter[slot] = in > enter[slot] ? in : enter[slot];
            leave[slot] = out < leave[slot] ? out : leave[slot];
        }
    }
    for (int slot = 0; slot < BVH_WIDTH; slot++)
        enter[slot] = enter[slot] <= leave[slot] ? enter[slot] : INFINITY;
}

static Vector turn_by(const float rows[3][4], Vector v) {
    return (Vector){vector_dot(VECTOR_FROM(rows[0]), v), vector_dot(VECTOR_FROM(rows[1]), v),
                    vector_dot(VECTOR_FROM(rows[2]), v)};
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than BVH_STACK_SIZE */

static void visit_node(Walk *walk, const LocalRay *ray, uint32_t index);

static void visit_item(Walk *walk, const LocalRay *ray, uint32_t index) {
    if (ray->triangles) {
        test_triangle(walk, ray, &ray->triangles[index]);
        return;
    }
    const Object *object = (const Object *)pages_at(walk->frame->pages, walk->frame->scene.objects) + index;
    Vector shift = {object->to_object[0][3], object->to_object[1][3], object->to_object[2][3]};
    LocalRay inner = local_ray(walk, vector_add(turn_by(object->to_object, ray->origin), shift),
                               turn_by(object->to_object, ray->direction), object->nodes);
    inner.object = object;
    inner.triangles = pages_at(walk->frame->pages, object->triangles);
    visit_node(walk, &inner, 0);
}

static void visit_node(Walk *walk, const LocalRay *ray, uint32_t index) {
    /* Among triangles that coincide, one ray can take seconds. */
    if (!index && cancel_requested())
        return;
    const BvhNode *node = &ray->nodes[index];
    float enter[BVH_WIDTH];
    enter_boxes(node, ray, (float)walk->length, enter);
    uint32_t nearest = (ray->inverse[0] < 0) | (ray->inverse[1] < 0) << 1 | (ray->inverse[2] < 0) << 2;
    for (uint32_t turn = 0; turn < BVH_WIDTH && !(walk->triangle && walk->kind >= SIGHT_SHADOW); turn++) {
        uint32_t slot = turn ^ nearest, meta = node->meta[slot];
        if (enter[slot] > walk->length)
            continue;
        if (node->inner_slots >> slot & 1)
            visit_node(walk, ray,
                       node->first_child +
                           (uint32_t)__builtin_popcount(node->inner_slots & ((1u << slot) - 1)));
        else
            for (uint32_t items = meta >> 5, item = node->first_item + (meta & 31); items; items >>= 1)
                visit_item(walk, ray, item++);
    }
}

/* NOLINTEND(misc-no-recursion) */

Sight sight_along(const RenderFrame *frame, Vector origin, Vector direction, double length, SightKind kind) {
    const SceneData *scene = &frame->scene;
    Walk walk = {.frame = frame,
                 .materials = pages_at(frame->pages, scene->materials),
                 .kind = kind,
                 .length = fmin(length, 1e37)};
    LocalRay ray = local_ray(&walk, origin, direction, scene->nodes);
    ray.triangles = scene->object_count ? NULL : pages_at(frame->pages, scene->triangles);
    visit_node(&walk, &ray, 0);
    Sight sight = {.material = walk.triangle ? &walk.materials[walk.triangle->surface & SURFACE_MATERIAL_MASK]
                                             : NULL};
    if (!walk.triangle || kind >= SIGHT_SHADOW)
        return sight;
    Vector span = triangle_span(walk.triangle->a, walk.triangle->b, walk.triangle->c),
           normal = walk.object ? (Vector){0} : span;
    for (int row = 0; walk.object && row < 3; row++)
        normal = vector_along(normal, VECTOR_FROM(walk.object->to_object[row]), vector_axis(span, row));
    sight.normal = vector_direction(vector_scale(normal, vector_dot(normal, direction) > 0 ? -1 : 1));
    Vector on = vector_along(origin, direction, walk.length);
    sight.position = vector_along(on, sight.normal, 1e-5 * (vector_length(on) + walk.length));
    return sight;
}
