#include "worker/render/shader/triangle_values.h"

#include <sys/param.h>

#include "common/base/memory_budget.h"
#include "common/scene/corner_tangents.h"
#include "common/scene/format/choices.h"

#define TANGENT_PREFIX "tangent:"

/* The UV map that the tangents of that name would follow, or NULL. */
static const NamedAttribute *uvs_for_tangents(const Primitive *primitive, const char *name) {
    if (strncmp(name, TANGENT_PREFIX, strlen(TANGENT_PREFIX)) != 0)
        return NULL;
    char *uv_name = string_format("uv:%s", name + strlen(TANGENT_PREFIX));
    const NamedAttribute *uvs = attribute_list_find(primitive->attributes, uv_name);
    free(uv_name);
    return uvs && uvs->width >= 2 ? uvs : NULL;
}

/* Tangents that are yet to be made have no values. */
static NamedAttribute source_of(const Primitive *primitive, const char *name) {
    const NamedAttribute *given = attribute_list_find(primitive->attributes, name);
    if (given)
        return *given;
    return (NamedAttribute){.domain = DOMAIN_CORNER, .width = uvs_for_tangents(primitive, name) ? 4 : 0};
}

static uint32_t value_count(const NamedAttribute *source) {
    return source->domain == DOMAIN_FACE ? 1 : 3;
}

uint32_t triangle_value_rows(const CompiledShader *shader, const Primitive *primitive) {
    size_t size = sizeof(TriangleHead);
    for (size_t i = 0; i < shader->attributes.count; i++) {
        NamedAttribute source = source_of(primitive, shader->attributes.items[i]);
        size += sizeof(float) * value_count(&source) * source.width;
    }
    return howmany(size, REF_UNIT);
}

bool triangle_values_open(TriangleValues *values, const CompiledShader *shader, const Primitive *primitive,
                          Error *error) {
    *values = (TriangleValues){.count = shader->attributes.count};
    for (uint32_t i = 0, place = 0; i < values->count; i++) {
        const char *name = shader->attributes.items[i];
        NamedAttribute *source = &values->sources[i];
        *source = source_of(primitive, name);
        if (source->width && !source->values) {
            if (!memory_claim(0, (uint64_t)primitive->triangle_count * CORNER_TANGENT_BYTES, error))
                return false;
            *source = corner_tangents(primitive, uvs_for_tangents(primitive, name));
            values->made |= UINT64_C(1) << i;
        }
        values->directory[i] =
            source->width | (value_count(source) == 1 ? DIRECTORY_FLAT : 0) | place << DIRECTORY_PLACE_SHIFT;
        place += value_count(source) * source->width;
    }
    return true;
}

void triangle_values_close(TriangleValues *values) {
    for (uint32_t i = 0; i < values->count; i++)
        if (values->made >> i & 1)
            free(values->sources[i].values);
}

void triangle_values_write(const TriangleValues *values, const Primitive *primitive, const size_t corners[3],
                           float *numbers) {
    for (const NamedAttribute *source = values->sources; source < values->sources + values->count; source++) {
        for (uint32_t i = 0; source->width && i < value_count(source); i++) {
            uint32_t vertex = primitive->triangles[corners[i] / 3][corners[i] % 3];
            memcpy(numbers, attribute_at_corner(source, corners[i], vertex), source->width * sizeof(float));
            numbers += source->width;
        }
    }
}
