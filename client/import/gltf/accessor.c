#include "client/import/gltf/accessor.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "common/scene/limits.h"

/* glTF allows 252, which some files pass. This only keeps offsets from overflowing. */
enum { MAX_STRIDE = 65536 };

static size_t component_size(ComponentType type) {
    return type <= COMPONENT_UINT8 ? 1 : type <= COMPONENT_UINT16 ? 2 : 4;
}

static bool is_unsigned(ComponentType type) {
    return type == COMPONENT_UINT8 || type == COMPONENT_UINT16 || type == COMPONENT_UINT32;
}

static ComponentType get_component_type(Document *document, const json_t *object) {
    uint64_t type = get_size(document, object, "componentType", 0);
    if (type >= COMPONENT_INT8 && type <= COMPONENT_FLOAT && type != COMPONENT_UINT16 + 1)
        return (ComponentType)type;
    document_fail(document, object, "componentType", "%" PRIu64 " is not one of glTF's types", type);
    return COMPONENT_FLOAT;
}

/* The start of `count` elements of `size` bytes in the object's buffer view. */
static const uint8_t *find_elements(Container *container, const json_t *object, uint64_t count, size_t size,
                                    size_t stride) {
    uint64_t offset = get_size(&container->document, object, "byteOffset", 0);
    const BufferView *view = container_view(container, object, "bufferView");
    if (!view)
        return NULL;
    uint64_t end = offset + (count ? (count - 1) * stride + size : 0);
    if (end <= view->bytes.size)
        return view->bytes.data + offset;
    document_fail(&container->document, object, NULL,
                  "its %" PRIu64 " elements end at byte %" PRIu64 ", but its buffer view has only %zu", count,
                  end, view->bytes.size);
    return NULL;
}

static uint32_t unsigned_at(const uint8_t *data, ComponentType type) {
    uint16_t narrow;
    uint32_t wide;
    if (type == COMPONENT_UINT8)
        return *data;
    if (type == COMPONENT_UINT16)
        return memcpy(&narrow, data, sizeof narrow), narrow;
    return memcpy(&wide, data, sizeof wide), wide;
}

static uint32_t sparse_index(const Accessor *accessor, size_t position) {
    return unsigned_at(accessor->sparse_indices + position * component_size(accessor->sparse_type),
                       accessor->sparse_type);
}

static bool open_sparse(Container *container, const json_t *sparse, Accessor *accessor) {
    Document *document = &container->document;
    if (!document_require(document, sparse, "indices") || !document_require(document, sparse, "values"))
        return false;
    const json_t *indices = get_object(document, sparse, "indices");
    uint64_t count = get_size(document, sparse, "count", 0);
    if (count > accessor->count)
        return document_fail(document, sparse, "count", "it is more than the accessor's %u", accessor->count);
    accessor->sparse_count = count;
    accessor->sparse_type = get_component_type(document, indices);
    if (!is_unsigned(accessor->sparse_type))
        return document_fail(document, indices, "componentType", "indices must be unsigned integers");
    size_t index_size = component_size(accessor->sparse_type);
    size_t value_size = component_size(accessor->type) * accessor->components;
    accessor->sparse_indices = find_elements(container, indices, count, index_size, index_size);
    accessor->sparse_values =
        find_elements(container, get_object(document, sparse, "values"), count, value_size, value_size);
    for (size_t i = 0; i < count && !document->failed; i++)
        if (sparse_index(accessor, i) >= accessor->count)
            document_fail(document, indices, NULL,
                          "index %u, element %zu, is out of range: the accessor has %u",
                          sparse_index(accessor, i), i, accessor->count);
    return !document->failed;
}

bool accessor_open_start(Container *container, const json_t *object, const char *key, uint32_t min_components,
                         uint32_t max_components, uint32_t needed, Accessor *accessor) {
    static const char *const SHAPES[] = {"SCALAR", "VEC2", "VEC3", "VEC4", "MAT4", "MAT2", "MAT3", NULL};
    static const uint32_t COMPONENTS[] = {1, 2, 3, 4, 16, 0, 0}; /* nothing takes the small matrices */
    Document *document = &container->document;
    document_require(document, object, key);
    const json_t *json = get_element(document, object, key, "accessors");
    document_require(document, json, "count");
    int shape = get_choice(document, json, "type", SHAPES);
    uint64_t count = get_size(document, json, "count", 0);
    *accessor = (Accessor){json, count, COMPONENTS[shape], get_component_type(document, json),
                           .normalised = get_flag(document, json, "normalized", false)};
    if (accessor->components < min_components || accessor->components > max_components)
        document_fail(document, object, key, "its accessor is a %s, where %u components are needed",
                      SHAPES[shape], max_components);
    if (count > LIMIT_VERTICES)
        document_fail(document, json, "count", "%" PRIu64 " is past the limit of %d", count, LIMIT_VERTICES);

    size_t size = component_size(accessor->type) * accessor->components;
    const json_t *view = get_element(document, json, "bufferView", "bufferViews");
    accessor->stride = get_size(document, view, "byteStride", 0);
    if (!accessor->stride)
        accessor->stride = size;
    if (accessor->stride < size || accessor->stride > MAX_STRIDE)
        document_fail(document, view, "byteStride", "%zu does not suit elements of %zu bytes",
                      accessor->stride, size);
    if (view && !document->failed)
        accessor->data = find_elements(container, json, MIN(count, needed), size, accessor->stride);
    accessor->decoded = get_meshopt(document, view);
    const json_t *sparse = get_object(document, json, "sparse");
    return !document->failed && (!sparse || open_sparse(container, sparse, accessor));
}

bool accessor_open(Container *container, const json_t *object, const char *key, uint32_t min_components,
                   uint32_t max_components, Accessor *accessor) {
    return accessor_open_start(container, object, key, min_components, max_components, UINT32_MAX, accessor);
}

uint32_t selection_find(Selection selection, uint32_t element) {
    if (!selection.elements)
        return element < selection.count ? element : NO_INDEX;
    uint32_t low = 0, high = selection.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (selection.elements[middle] < element)
            low = middle + 1;
        else
            high = middle;
    }
    return low < selection.count && selection.elements[low] == element ? low : NO_INDEX;
}

static size_t selected(Selection selection, size_t position) {
    return selection.elements ? selection.elements[position] : position;
}

static float component_at(const Accessor *accessor, const uint8_t *data) {
    float value, largest;
    if (accessor->type == COMPONENT_FLOAT)
        return memcpy(&value, data, sizeof value), value;
    if (accessor->type == COMPONENT_INT8) {
        value = (int8_t)*data, largest = INT8_MAX;
    } else if (accessor->type == COMPONENT_INT16) {
        value = (int16_t)unsigned_at(data, COMPONENT_UINT16), largest = INT16_MAX;
    } else {
        value = (float)unsigned_at(data, accessor->type);
        largest = (float)(UINT32_MAX >> (32 - 8 * component_size(accessor->type)));
    }
    return !accessor->normalised ? value : value < -largest ? -1 : value / largest;
}

static void read_element(const Accessor *accessor, const uint8_t *data, float *values) {
    for (uint32_t i = 0; i < accessor->components; i++)
        values[i] = component_at(accessor, data + i * component_size(accessor->type));
}

static bool is_excused(const Accessor *accessor, float value) {
    return isnan(value) ? accessor->leniency != STRICT
                        : isinf(value) && accessor->leniency == EXCUSE_NOT_FINITE;
}

static bool has_excused(const Accessor *accessor, const float *values, size_t count) {
    for (size_t i = 0; i < count && accessor->leniency != STRICT; i++)
        if (is_excused(accessor, values[i]))
            return true;
    return false;
}

static void zero_excused(const Accessor *accessor, float *values, size_t count, uint32_t width) {
    for (float *element = values; element < values + count * width; element += width)
        if (has_excused(accessor, element, width))
            memset(element, 0, width * sizeof *element);
}

static bool check_values(Document *document, const Accessor *accessor, Selection selection, uint32_t width,
                         const float *values) {
    for (size_t i = 0; i < (size_t)selection.count * width; i++) {
        if (fabsf(values[i]) <= (float)LIMIT_MAGNITUDE)
            continue;
        size_t element = selected(selection, i / width);
        if (isfinite(values[i]))
            return document_fail(document, accessor->json, NULL, "element %zu holds %g; the limit is %g",
                                 element, values[i], LIMIT_MAGNITUDE);
        return document_fail(document, accessor->json, NULL, "element %zu is %s", element,
                             isnan(values[i]) ? "NaN" : "infinite");
    }
    return true;
}

/* Whether the file holds the elements end to end and aligned, as components of that type. */
static bool is_plain(const Accessor *accessor, ComponentType type, uint32_t width) {
    return accessor->data && !accessor->decoded && !accessor->sparse_count && accessor->type == type &&
           accessor->components == width && accessor->stride == width * component_size(type) &&
           (uintptr_t)accessor->data % component_size(type) == 0;
}

/* Whether the file has it in much less room than plain numbers take. */
static bool is_packed(const Accessor *accessor) {
    return accessor->decoded || !accessor->data;
}

static const float *unpack_floats(Container *container, const Accessor *accessor, Selection selection,
                                  uint32_t width, float padding) {
    float *values = container_scratch(container, memory_new(selection.count, width * sizeof(float)));
    for (size_t i = 0; accessor->data && i < selection.count; i++)
        read_element(accessor, accessor->data + selected(selection, i) * accessor->stride,
                     values + i * width);
    for (size_t i = 0; i < accessor->sparse_count; i++) {
        size_t position = selection_find(selection, sparse_index(accessor, i));
        if (position != NO_INDEX)
            read_element(accessor,
                         accessor->sparse_values + i * accessor->components * component_size(accessor->type),
                         values + position * width);
    }
    for (uint32_t component = accessor->components; component < width; component++)
        for (size_t i = 0; i < selection.count; i++)
            values[i * width + component] = padding;
    zero_excused(accessor, values, selection.count, width);
    return values;
}

NodeArray accessor_read(Container *container, const Accessor *accessor, Selection selection, uint32_t width,
                        float padding) {
    if (!container_spend(container, accessor->json, (uint64_t)selection.count * width * sizeof(float)))
        return (NodeArray){0};
    bool plain = is_plain(accessor, COMPONENT_FLOAT, width) && !selection.elements &&
                 !has_excused(accessor, (const float *)accessor->data, (size_t)selection.count * width);
    const void *values =
        plain ? (const void *)accessor->data : unpack_floats(container, accessor, selection, width, padding);
    if (!check_values(&container->document, accessor, selection, width, values))
        return (NodeArray){0};
    return (NodeArray){values, selection.count, .lasting = plain,
                       .worth_compressing = is_packed(accessor) || accessor->type != COMPONENT_FLOAT};
}

NodeArray accessor_read_all(Container *container, const Accessor *accessor) {
    return accessor_read(container, accessor, (Selection){.count = accessor->count}, accessor->components, 0);
}

NodeArray accessor_read_indices(Container *container, const Accessor *accessor) {
    if (!is_unsigned(accessor->type))
        document_fail(&container->document, accessor->json, "componentType",
                      "indices must be unsigned integers");
    if (!container_spend(container, accessor->json, accessor->count * sizeof(uint32_t)))
        return (NodeArray){0};
    if (is_plain(accessor, COMPONENT_UINT32, 1))
        return (NodeArray){accessor->data, accessor->count, .lasting = true};
    uint32_t *indices = container_scratch(container, NEW_ARRAY(uint32_t, accessor->count));
    for (size_t i = 0; accessor->data && i < accessor->count; i++)
        indices[i] = unsigned_at(accessor->data + i * accessor->stride, accessor->type);
    for (size_t i = 0; i < accessor->sparse_count; i++)
        indices[sparse_index(accessor, i)] =
            unsigned_at(accessor->sparse_values + i * component_size(accessor->type), accessor->type);
    return (NodeArray){indices, accessor->count, .worth_compressing = is_packed(accessor)};
}
