#include "common/scene/corner_tangents.h"

#include <string.h>

#include "common/scene/format/choices.h"
#include "common/scene/geometry.h"

/* What Cycles gives a corner whose UVs have no area, as those of a face that was never unwrapped. */
static const float DEFAULT_TANGENT[4] = {1, 0, 0, -1};

/* A copy that has those UVs as its first set, where V runs the other way. Unless they are on the vertices,
 * each corner gets a vertex of its own. */
static Geometry with_uvs(const Primitive *primitive, const NamedAttribute *uvs) {
    size_t corner_count = (size_t)primitive->triangle_count * 3;
    bool shares_vertices = uvs->domain == DOMAIN_VERTEX;
    Geometry copy = {shares_vertices ? primitive->vertex_count : (uint32_t)corner_count,
                     primitive->triangle_count, .indices = NEW_ARRAY(uint32_t, corner_count)};
    float(*positions)[3] = memory_new(copy.vertex_count, sizeof *positions);
    float(*normals)[3] = primitive->normals ? memory_new(copy.vertex_count, sizeof *normals) : NULL;
    float(*places)[2] = memory_new(copy.vertex_count, sizeof *places);
    for (size_t corner = 0; corner < corner_count; corner++) {
        uint32_t from = primitive->triangles[corner / 3][corner % 3];
        uint32_t to = copy.indices[corner] = shares_vertices ? from : (uint32_t)corner;
        const float *uv = attribute_at_corner(uvs, corner, from);
        memcpy(positions[to], primitive->positions[from], sizeof *positions);
        if (normals)
            memcpy(normals[to], primitive->normals[from], sizeof *normals);
        places[to][0] = uv[0], places[to][1] = -uv[1];
    }
    copy.base.values[ATTRIBUTE_POSITION] = (float *)positions;
    copy.base.values[ATTRIBUTE_NORMAL] = (float *)normals;
    copy.base.values[ATTRIBUTE_UV] = (float *)places;
    return copy;
}

NamedAttribute corner_tangents(const Primitive *primitive, const NamedAttribute *uvs) {
    Geometry copy = with_uvs(primitive, uvs);
    geometry_add_tangents(&copy, 0);
    size_t corner_count = (size_t)primitive->triangle_count * 3;
    float(*tangents)[4] = memory_new(corner_count, sizeof *tangents);
    for (size_t corner = 0; corner < corner_count; corner++) {
        const float *found = copy.base.values[ATTRIBUTE_TANGENT] + (size_t)copy.indices[corner] * 4;
        bool is_found = found[0] != 0 || found[1] != 0 || found[2] != 0;
        memcpy(tangents[corner], is_found ? found : DEFAULT_TANGENT, sizeof *tangents);
    }
    geometry_clear(&copy);
    return (NamedAttribute){NULL, DOMAIN_CORNER, 4, (float *)tangents};
}
