/* The steps of load.c, each of which turns some of a root's nodes into their part of a Scene. The reader has
 * checked what format/table.h says of each field, and they check what one field implies for another. */
#pragma once

#include "common/base/text.h"
#include "common/scene/format/reader.h"
#include "common/scene/graph.h"

typedef struct Loading {
    NodeReader *reader;
    const SceneNode *nodes;
    bool to_render; /* else it is only summarised, and needs no tangents or culled faces */
    bool with_pixels;
    Scene *scene;
    SceneGraph *graph;
    SceneSummary *summary;
    Error *error;
} Loading;

/* In the order that they run. Each relies on those before it having succeeded, and leaves a scene that can be
 * freed whether or not it succeeds itself. */
bool load_shaders(Loading *loading);
bool load_materials(Loading *loading);
bool load_overrides(Loading *loading);
bool load_meshes(Loading *loading);
bool load_volumes(Loading *loading);
bool load_images(Loading *loading);
bool load_skins(Loading *loading);
bool load_objects(Loading *loading);
bool load_cameras(Loading *loading);
bool load_integrator(Loading *loading);
bool load_lights(Loading *loading);
bool load_links(Loading *loading);
bool load_animations(Loading *loading);

/* For load_meshes. Clear the geometry whether or not this succeeds. */
bool load_geometry(Loading *loading, const PartNode *part, Geometry *geometry);
bool load_curves(Loading *loading, const PartNode *part, Curves *curves);

/* Makes sure, before any is read, that the points of curves are within the limit and may fit. */
bool load_count_curves(Loading *loading);

/* For the steps that load parts, objects and cameras, once they have the rest. */
bool load_part_motion(Loading *loading, const PartNode *part, Geometry *geometry);
bool load_object_motion(Loading *loading, const ObjectNode *node, SceneObject *object);
bool load_zoom(Loading *loading, const CameraNode *node, SceneCamera *camera);
bool load_shutter(Loading *loading);

/* How many elements each domain has in what holds some attributes: none, where it is not of that kind. */
typedef struct DomainSizes {
    size_t elements[DOMAIN_OBJECT + 1];
} DomainSizes;

/* Free the list whether or not this succeeds. */
bool load_named_attributes(Loading *loading, const AttributeNode *nodes, size_t count, DomainSizes sizes,
                           AttributeList *list);

/* Adds the names of an object's attributes to the scene's. */
bool load_note_object_attributes(Loading *loading, AttributeList list);

static inline size_t part_triangle_count(const PartNode *part) {
    if (part->curves.count)
        return 0;
    return part->triangles.count ? part->triangles.count : part->positions.count / 3;
}

/* Sets the pointer at `elements` to a copy of the array, which must have `needed` elements, or else leaves it
 * alone where the array is empty. */
#define load_array(loading, array, needed, elements) \
    (!(array)->count || (*(elements) = load_elements(loading, array, needed)) != NULL)

static inline void *load_elements(Loading *loading, const NodeArray *array, size_t count) {
    if (array->count == count)
        return node_reader_array(loading->reader, array, loading->error);
    error_set(loading->error, ERROR_INPUT, "%s: it has %zu elements where %zu are needed", array->field->name,
              array->count, count);
    return NULL;
}

/* For memory that the scene keeps besides its arrays. */
static inline bool load_spend(Loading *loading, uint64_t bytes) {
    return scene_input_spend(&loading->reader->input, bytes, 0, loading->error);
}

/* As a summary has names. Free it. */
static inline char *load_name(const char *name) {
    /* The cut may fall within a character. */
    return text_make_printable(string_format("%.*s", NAME_SIZE - 1, name ? name : ""));
}
