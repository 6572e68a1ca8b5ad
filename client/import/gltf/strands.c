#include "client/import/gltf/strands.h"

#include <string.h>

#include "client/import/mesh/point_radius.h"
#include "common/scene/limits.h"
#include "common/scene/transform.h"

/* Of the diagonal of a primitive's bounds. Where that fills a frame, its lines are a few pixels wide. */
#define LINE_RADIUS 0.002

typedef ARRAY(uint32_t) Indices;

typedef struct Strands {
    Container *container;
    const json_t *primitive;
    Indices vertices, starts; /* each point's vertex, and each curve's first point */
} Strands;

static uint32_t corner_at(NodeArray corners, size_t i) {
    return corners.data ? ((const uint32_t *)corners.data)[i] : (uint32_t)i;
}

/* It continues the last curve where it can. */
static void add_segment(Strands *strands, uint32_t from, uint32_t to) {
    Indices *vertices = &strands->vertices, *starts = &strands->starts;
    if (!vertices->count || vertices->items[vertices->count - 1] != from ||
        vertices->count - starts->items[starts->count - 1] == LIMIT_POINTS_IN_CURVE) {
        ARRAY_PUSH(starts, vertices->count);
        ARRAY_PUSH(vertices, from);
    }
    ARRAY_PUSH(vertices, to);
}

static void list_points(Strands *strands, PrimitiveMode mode, NodeArray corners) {
    for (size_t i = 0; i < corners.count; i += mode == MODE_LINES ? 2 : 1) {
        if (mode == MODE_POINTS)
            ARRAY_PUSH(&strands->vertices, corner_at(corners, i));
        else if (i + 1 < corners.count || (mode == MODE_LINE_LOOP && i))
            add_segment(strands, corner_at(corners, i), corner_at(corners, (i + 1) % corners.count));
    }
}

/* Replaces an array that has an element for each vertex by one that has one for each point. */
static void gather(const Strands *strands, NodeArray *array, size_t element_size) {
    size_t count = strands->vertices.count;
    if (!array->count || !container_spend(strands->container, strands->primitive, count * element_size))
        return;
    char *gathered = container_scratch(strands->container, memory_new(count, element_size));
    for (size_t i = 0; i < count; i++)
        memcpy(gathered + i * element_size,
               (const char *)array->data + strands->vertices.items[i] * element_size, element_size);
    *array = (NodeArray){gathered, count, .worth_compressing = array->worth_compressing};
}

static void gather_part(const Strands *strands, PartNode *part) {
    gather(strands, &part->positions, sizeof(float[3]));
    gather(strands, &part->colours, sizeof(float[4]));
    for (size_t i = 0; i < part->targets.count; i++) {
        gather(strands, &part->targets.items[i].positions, sizeof(float[3]));
        gather(strands, &part->targets.items[i].colours, sizeof(float[4]));
    }
    for (size_t i = 0; i < part->influences.count; i++) {
        gather(strands, &part->influences.items[i].joints, sizeof(uint16_t[4]));
        gather(strands, &part->influences.items[i].weights, sizeof(float[4]));
    }
}

static float line_radius(const float (*positions)[3], size_t count) {
    Box bounds = BOX_EMPTY;
    for (size_t i = 0; i < count; i++)
        box_include(&bounds, VECTOR_FROM(positions[i]));
    return (float)(LINE_RADIUS * vector_length(vector_subtract(bounds.upper, bounds.lower)));
}

bool make_strands(Container *container, const json_t *primitive, PrimitiveMode mode, NodeArray corners,
                  PartNode *part) {
    Strands strands = {container, .primitive = primitive};
    if (container_spend(container, primitive, corners.count * 4 * sizeof(uint32_t)))
        list_points(&strands, mode, corners);
    container_scratch(container, strands.vertices.items);
    container_scratch(container, strands.starts.items);
    size_t count = strands.vertices.count;
    gather_part(&strands, part);
    if (!count || container->document.failed)
        return false;

    float radius = (mode == MODE_POINTS ? point_radius : line_radius)(part->positions.data, count);
    float *radii = container_scratch(container, NEW_ARRAY(float, count));
    for (size_t i = 0; i < count; i++)
        radii[i] = radius;
    CurvesNode *curves = part->curves.items = container_scratch(container, NEW(CurvesNode));
    part->curves.count = 1;
    *curves = NODE_DEFAULT(Curves);
    curves->shape = mode == MODE_POINTS ? CURVES_SPHERES : CURVES_POLYLINE;
    curves->radii = (NodeArray){radii, count, .worth_compressing = true};
    curves->starts = (NodeArray){strands.starts.items, strands.starts.count, .worth_compressing = true};
    return true;
}
