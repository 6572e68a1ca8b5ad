/* glTF accessors of every form (interleaved, sparse, normalised, quantised) to plain arrays. */
#pragma once

#include "client/import/gltf/container.h"

typedef enum ComponentType {
    COMPONENT_INT8 = 5120,
    COMPONENT_UINT8,
    COMPONENT_INT16,
    COMPONENT_UINT16,
    COMPONENT_UINT32 = 5125,
    COMPONENT_FLOAT,
} ComponentType;

/* Which numbers make an element zero, where others would refuse the file. Exporters write NaN for what a
 * degenerate face lacks, and in a direction also infinity. */
typedef enum Leniency { STRICT, EXCUSE_NAN, EXCUSE_NOT_FINITE } Leniency;

/* The bytes that may be read are known to lie within their buffers. */
typedef struct Accessor {
    const json_t *json;
    uint32_t count, components;
    ComponentType type;
    bool normalised;
    const uint8_t *data; /* NULL where it starts as zeros */
    size_t stride;
    bool decoded;      /* from Draco or meshopt, so that `data` lies in no file */
    Leniency leniency; /* for its user to set */
    uint32_t sparse_count;
    ComponentType sparse_type;
    const uint8_t *sparse_indices, *sparse_values;
} Accessor;

/* Some of an accessor's elements, in rising order. With no `elements` it is the first `count`. */
typedef struct Selection {
    uint32_t *elements;
    uint32_t count;
} Selection;

/* An element's position in the selection, or NO_INDEX. */
uint32_t selection_find(Selection selection, uint32_t element);

/* The accessor at object.key, which must be there and have from `min_components` to `max_components`
 * components. */
bool accessor_open(Container *container, const json_t *object, const char *key, uint32_t min_components,
                   uint32_t max_components, Accessor *accessor);

/* Likewise, where only elements below `needed` will be read. The others may lie past the end of the view. */
bool accessor_open_start(Container *container, const json_t *object, const char *key, uint32_t min_components,
                         uint32_t max_components, uint32_t needed, Accessor *accessor);

/* These give arrays that lie in the file's own bytes where those are in the right form, and else in the
 * container's scratch. They are empty on failure. */

/* `width` floats for each selected element, finite and within LIMIT_MAGNITUDE. Components that the accessor
 * lacks are `padding`. */
NodeArray accessor_read(Container *container, const Accessor *accessor, Selection selection, uint32_t width,
                        float padding);

/* All of it, at its own width. */
NodeArray accessor_read_all(Container *container, const Accessor *accessor);

/* All of a scalar accessor of unsigned integers, as uint32_t. */
NodeArray accessor_read_indices(Container *container, const Accessor *accessor);
