#include "client/import/mesh/model_import.h"

#include "client/import/mesh/parts.h"
#include "client/import/mesh/smoothing.h"
#include "client/import/mesh/twins.h"
#include "common/base/text.h"
#include "common/image/srgb.h"

/* What lies so many times its own size from its origin loses as much of its precision. */
#define FAR_FOR_A_MODEL 4
#define FAR_FOR_AN_OBJECT 256

typedef struct SceneMaker {
    PartMaker parts;
    Materials *materials;
    NodeWriter *writer;
    const Vector *origins; /* for each object */
} SceneMaker;

static void linearise_colours(Model *model) {
    Float3 *colours = model->colours.items;
    double greatest = model->has_byte_colours ? UINT8_MAX : 0;
    for (size_t i = 0; i < model->colours.count; i++)
        for (int k = 0; k < 3; k++)
            greatest = colours[i].values[k] > greatest ? colours[i].values[k] : greatest;
    double range = colour_range(greatest);
    for (size_t i = 0; i < model->colours.count; i++)
        for (int k = 0; k < 3; k++)
            colours[i].values[k] = (float)srgb_to_linear(fmin(colours[i].values[k] / range, 1));
}

/* For each object. A cloud is the first. */
static Box *drawn_bounds(const Model *model) {
    Box *bounds = NEW_ARRAY(Box, model->objects.count);
    for (size_t i = 0; i < model->objects.count; i++)
        bounds[i] = BOX_EMPTY;
    for (size_t i = 0; i < model->faces.count; i++) {
        const Face *face = &model->faces.items[i];
        for (uint32_t k = 0; k < face->corner_count; k++)
            box_include(&bounds[face->style.object], corner_position(model, face_corners(model, face) + k));
    }
    for (size_t i = 0; !model->faces.count && i < model->positions.count; i++)
        if (position_is_sound(model->positions.items[i]))
            box_include(bounds, model->positions.items[i]);
    return bounds;
}

static Vector origin_for(Box bounds, Vector usual, double far) {
    double size = vector_length(vector_subtract(bounds.upper, bounds.lower));
    return vector_length(vector_subtract(box_centre(bounds), usual)) > far * size ? box_centre(bounds)
                                                                                  : usual;
}

/* Vertices are floats, which at survey coordinates are half a metre apart. So a distant model's are taken
 * from its middle, and its objects' translations, which are doubles, put them back. Objects share that origin
 * where they can, so that the tiles of a scan are rounded alike and still meet. NULL if nothing is drawn. */
static Vector *choose_origins(const Model *model) {
    Box *bounds = drawn_bounds(model), whole = BOX_EMPTY;
    for (size_t i = 0; i < model->objects.count; i++)
        whole = box_union(whole, bounds[i]);
    Vector *origins = box_is_empty(whole) ? NULL : NEW_ARRAY(Vector, model->objects.count);
    for (size_t i = 0; origins && i < model->objects.count; i++)
        origins[i] =
            origin_for(bounds[i], origin_for(whole, (Vector){0}, FAR_FOR_A_MODEL), FAR_FOR_AN_OBJECT);
    free(bounds);
    return origins;
}

static void add_object(SceneMaker *maker, MeshNode *mesh, uint32_t index) {
    ObjectNode object = NODE_DEFAULT(Object);
    object.name = mesh->name = maker->parts.model->objects.items[index];
    object.mesh = node_writer_add(maker->writer, NODE_TYPE(Mesh), mesh);
    vector_to_doubles(part_maker_turn(&maker->parts, maker->parts.origin), object.translation);
    node_writer_add(maker->writer, NODE_TYPE(Object), &object);
    mesh->parts.count = 0;
}

/* The object is in the upper half, and the surface and the kind of wearer are in the lower. */
static uint64_t part_key(const Model *model, const Face *face) {
    const Corner *corner = face_corners(model, face);
    unsigned wearer = face->has_twin ? WEARER_HAS_TWIN : 0;
    if (corner->colour != NO_INDEX)
        wearer |= WEARER_HAS_COLOURS | (corner->uv == NO_INDEX ? WEARER_HAS_COLOURS_ONLY : 0);
    return (uint64_t)face->style.object << 32 | (face->style.surface * WEARER_KINDS + wearer);
}

static bool add_faces(SceneMaker *maker, Error *error) {
    FaceRuns runs = model_sort_faces(maker->parts.model, part_key);
    MeshNode mesh = NODE_DEFAULT(Mesh);
    bool added = true;
    for (size_t first = 0, end = 0; added && first < runs.count; first = end) {
        uint64_t key = runs.items[first].key;
        while (end < runs.count && runs.items[end].key == key)
            end++;
        maker->parts.origin = maker->origins[key >> 32];
        WornMaterial material;
        added = materials_wear(maker->materials, (uint32_t)key / WEARER_KINDS, key % WEARER_KINDS, &material,
                               error);
        if (added)
            ARRAY_PUSH(&mesh.parts, part_of_faces(&maker->parts, &runs.items[first], end - first, material));
        if (added && (end == runs.count || runs.items[end].key >> 32 != key >> 32))
            add_object(maker, &mesh, key >> 32);
    }
    free(mesh.parts.items);
    free(runs.items);
    return added;
}

static bool add_points(SceneMaker *maker, Error *error) {
    WornMaterial material;
    if (!materials_wear(maker->materials, 0, maker->parts.model->colours.count ? WEARER_HAS_COLOURS : 0,
                        &material, error))
        return false;
    PartNode part = part_of_points(&maker->parts, material);
    MeshNode mesh = NODE_DEFAULT(Mesh);
    mesh.parts.items = &part, mesh.parts.count = 1;
    add_object(maker, &mesh, 0);
    return true;
}

static bool write_scene(Model *model, Source *source, const char *path, bool z_up, Error *error) {
    Vector *origins = choose_origins(model);
    if (!origins)
        return error_set(error, ERROR_INPUT, "it has no faces, and no points that can be drawn");
    linearise_colours(model);
    model_smooth(model);
    if (model->surfaces.count > 1 || model->colours.count) /* else the two sides of a face look alike */
        model_mark_twins(model);

    NodeWriter *writer = node_writer_new();
    SceneMaker maker = {
        {model, source->bundle, origins[0], z_up, NEW_ARRAY(uint32_t, model->positions.count)},
        materials_new(model, source, writer),
        writer,
        origins};
    bool written = model->faces.count ? add_faces(&maker, error) : add_points(&maker, error);
    materials_free(maker.materials);
    free(maker.parts.latest);
    free(origins);

    SceneNode scene = NODE_DEFAULT(Scene);
    char *name = text_make_printable(string_copy(basename(path)));
    scene.name = name;
    WrittenScene assets = node_writer_finish(writer, &scene);
    bundle_take_unchecked(source->bundle, &assets);
    written_scene_clear(&assets);
    free(name);
    return written;
}

/* The file is not read through `source->files`, which would hold it for as long as the scene. */
bool model_import(ModelReader *reader, Source *source, const char *path, const SourceOptions *options,
                  Error *error) {
    Bytes file;
    if (!input_read(path, &file, error))
        return false;
    source->bundle = bundle_new();
    Model *model = model_new();
    bool read = file.size ? reader(model, file, path, source, error)
                          : error_set(error, ERROR_INPUT, "the file is empty");
    input_free(file);
    read = read && write_scene(model, source, path, options->z_up, error);
    model_free(model);
    return read;
}
