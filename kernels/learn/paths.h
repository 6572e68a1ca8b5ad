/* The paths of the learning pass: where they start, and which of their vertices are recorded. The stages that
 * render a frame trace and scatter them, so every material behaves here as it does there.
 *
 * The host defines LEARNING_GRID, the number of paths across the picture and down it. */
#pragma once

#include "kernels/learn/records.h"
#include "kernels/split/generate.h"
#include "kernels/split/ground.h"

enum { LEARNING_PATHS = LEARNING_GRID * LEARNING_GRID, LEARNING_VERTICES = LEARNING_PATHS * LEARNING_DEPTH };

/* A path starts with so much throughput that Russian roulette spares it: a dark room needs all its vertices
 * to find its windows. */
#define LEARNING_THROUGHPUT 1024.0f

/* Starts a path at a random pixel of its cell of the grid. The launch's film spans the whole picture. In
 * place of a pixel, the path's address holds the place of its latest vertex record. */
INLINE Path learning_path(const KernelGlobals *kg, uint32_t index) {
    Path path = {.pdf = PDF_CAMERA,
                 .throughput = FLOAT3(LEARNING_THROUGHPUT),
                 .radiance = FLOAT3(0.0f),
                 .flags = 0,
                 .address = index,
                 .sequence = {hash_word(index), 0},
                 .last_normal = 0,
                 .medium = NO_INDEX};
    uint32_t width = kg->launch->film.right, height = kg->launch->film.bottom;
    uint32_t x = index % LEARNING_GRID * width + sequence_hash(path.sequence, NO_INDEX) % width,
             y = index / LEARNING_GRID * height + sequence_hash(path.sequence, NO_INDEX - 1) % height;
    camera_aim(kg, UINT2(x / LEARNING_GRID, y / LEARNING_GRID), &path);
    return path;
}

/* Records a path's hit before it is shaded. Lights are sampled only at rough surfaces, and only shading tells
 * which those are. So a path that then goes through glass or off a mirror overwrites the record with its next
 * hit, and one that scatters off a rough lobe moves on to a new place. The ground is not recorded, since it
 * reaches to the horizon and would outweigh the scene. */
INLINE void record_vertex(const KernelGlobals *kg, Path *path, Hit hit, GLOBAL VertexRecord *vertices) {
    if (path->start == FAR) /* It is under a surface, whose record stands. */
        return;
    bool left_rough_surface = path->pdf > 0.0f && path->start == 0.0f;
    if (left_rough_surface)
        path->address += LEARNING_PATHS;
    uint32_t place = path->address & ADDRESS_PIXEL_MASK;
    if (place >= LEARNING_VERTICES)
        return;
    GLOBAL VertexRecord *record = vertices + place;
    if (hit.triangle == HIT_NOTHING || hit.triangle == HIT_GROUND) {
        record->weight = 0.0f;
        return;
    }
    Vertex vertex = vertex_at(kg, hit, path->direction);
    float3 position = vertex_exit(&vertex, vertex.face_normal), normal = vertex.face_normal;
    VertexRecord found = {{position.x, position.y, position.z},
                          average(path->throughput) * (1.0f / LEARNING_THROUGHPUT),
                          {normal.x, normal.y, normal.z},
                          0.0f};
    *record = found;
}
