/* One camera for each node of the rendered scene that holds one. */
#include <math.h>

#include "client/import/gltf/reader.h"
#include "common/scene/limits.h"

/* A camera of the file, on one of its nodes. */
typedef struct CameraUse {
    uint32_t camera, node;
} CameraUse;

static void read_projection(Document *document, const json_t *json, CameraNode *camera) {
    static const char *const TYPES[] = {"perspective", "orthographic", NULL};
    int type = get_choice(document, json, "type", TYPES);
    document_require(document, json, TYPES[type]);
    const json_t *projection = get_object(document, json, TYPES[type]);
    camera->orthographic = type;
    const char *key = camera->orthographic ? "ymag" : "yfov";
    double size = fabs(get_number(document, projection, key, 0));
    camera->half_height = camera->orthographic ? size : tan(size / 2);
    if (!isnormal(camera->half_height) || size >= (camera->orthographic ? LIMIT_MAGNITUDE : M_PI))
        document_fail(document, projection, key, "a camera cannot see through %g", size);
    camera->near_clip = clamp(get_number(document, projection, "znear", 0), 0, LIMIT_MAGNITUDE);
    double aspect = camera->orthographic ? fabs(get_number(document, projection, "xmag", 0)) / size
                                         : get_number(document, projection, "aspectRatio", 0);
    camera->aspect = clamp(aspect, 0, FRAME_MAX_SIDE);
}

static void read_lens(Document *document, const json_t *lens, CameraNode *camera) {
    get_numbers(document, lens, "shift", 2, camera->shift);
    for (int axis = 0; axis < 2; axis++)
        camera->shift[axis] = clamp(camera->shift[axis], -LIMIT_MAGNITUDE, LIMIT_MAGNITUDE);
    camera->lens_radius = clamp(get_number(document, lens, "apertureRadius", 0), 0, LIMIT_MAGNITUDE);
    camera->focus_distance = clamp(get_number(document, lens, "focusDistance", 0), 0, LIMIT_MAGNITUDE);
}

CameraNode read_camera(Document *document, const json_t *json) {
    CameraNode camera = NODE_DEFAULT(Camera);
    read_projection(document, json, &camera);
    read_lens(document, get_extension(document, json, "SHEAF_lens"), &camera);
    return camera;
}

static void add_camera(Reader *reader, CameraUse use) {
    Document *document = reader->document;
    const json_t *json = reader_begin(reader, "cameras", use.camera, "camera");
    const char *node_name = get_name(json_array_get(document_list(document, "nodes"), use.node));
    CameraNode camera = read_camera(document, json);
    camera.name = node_name ? node_name : get_name(json);
    camera.alias = get_name(json);
    camera.object = use.node;
    ARRAY_PUSH(&reader->derived,
               (Derived){json, NODE_TYPE(Camera), .index = reader_add(reader, NODE_TYPE(Camera), &camera)});
}

static int compare_uses(const void *a, const void *b) {
    const CameraUse *first = a, *second = b;
    if (first->camera != second->camera)
        return first->camera < second->camera ? -1 : 1;
    return first->node < second->node ? -1 : 1;
}

/* In the order of the file's cameras, so that an index means what it does there. */
bool read_cameras(Reader *reader) {
    Document *document = reader->document;
    ARRAY(CameraUse) uses = {0};
    for (uint32_t node = 0; node < reader->node_count; node++) {
        const json_t *json = reader->nodes[node].shown ? reader_begin(reader, "nodes", node, "object") : NULL;
        uint32_t camera = get_index(document, json, "camera", document_count(document, "cameras"));
        if (camera != NO_INDEX)
            ARRAY_PUSH(&uses, (CameraUse){camera, node});
    }
    if (uses.count)
        qsort(uses.items, uses.count, sizeof(CameraUse), compare_uses);
    for (size_t i = 0; i < uses.count; i++)
        add_camera(reader, uses.items[i]);
    free(uses.items);
    return !document->failed;
}
