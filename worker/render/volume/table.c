#include "worker/render/volume/table.h"

#include "common/base/cancel_point.h"
#include "common/base/memory_budget.h"
#include "common/scene/format/nodes.h"
#include "kernels/launch.h"
#include "worker/render/grid/majorants.h"
#include "worker/render/shader/instances.h"
#include "worker/render/vector.h"
#include "worker/render/volume/probe.h"

/* Each takes some hundred thousand runs of its graph. */
enum { MAX_MAJORANT_GRIDS = 1024 };

/* A mesh of more is not worth measuring for each instance, to see whether it is a box. */
enum { MAX_BOX_TRIANGLES = 256 };

/* How often a ray across a whole volume looks at a thin medium, and at one that no probe has found. */
#define MIN_COLLISIONS 8.0
#define EMPTY_COLLISIONS 4.0

/* A world's medium that varies reaches this many times the scene's size, and at least this far, each way. */
#define WORLD_REACH 2.0
#define MIN_WORLD_REACH 100.0

/* What a volume is made from. */
typedef struct Filling {
    const CompiledShader *shader;
    const Instance *instance; /* NULL for the world, as is the primitive */
    const Primitive *primitive;
    Box bounds; /* in its object's space */
} Filling;

/* Majorants that serve any instance of a mesh. */
typedef struct SharedMajorants {
    const Mesh *mesh;
    uint32_t material;
    Ref majorants;
} SharedMajorants;

typedef struct Table {
    const Materials *materials;
    Section *section;
    Graphs *graphs;
    Error *error;
    ARRAY(Volume) volumes;
    ARRAY(SharedMajorants) shared;
    uint32_t majorant_grids;
} Table;

/* It is good until the section grows. */
static VolumeView view_of(const Table *table, const Volume *volume, const Filling *filling) {
    const TexturePages *textures = table->materials->pages;
    VolumeView view = {{.textures = textures->textures, .tables = textures->tables, .graphs = *table->graphs},
                       .volume = volume,
                       .reads_ray = filling->shader->volume_reads & READS_RAY};
    for (size_t i = 0; i < MAX_PAGES; i++) {
        const Page *page = table->section->pages[i] ? table->section->pages[i] : textures->section.pages[i];
        view.pages[i] = page ? page_bytes(page).data : NULL;
    }
    return view;
}

/* Within a mesh, generated coordinates go on as its vertices have them: each along its own axis. */
static void fit_generated(const Primitive *primitive, Volume *volume) {
    const NamedAttribute *generated =
        primitive ? attribute_list_find(primitive->attributes, "generated") : NULL;
    Bounds positions = BOUNDS_EMPTY, values = BOUNDS_EMPTY;
    for (size_t corner = 0;
         generated && generated->width >= 3 && corner < (size_t)3 * primitive->triangle_count; corner++) {
        uint32_t vertex = primitive->triangles[corner / 3][corner % 3];
        bounds_include(&positions, primitive->positions[vertex]);
        bounds_include(&values, attribute_at_corner(generated, corner, vertex));
    }
    for (int axis = 0; axis < 3; axis++) {
        bool fits = positions.high[axis] > positions.low[axis];
        float scale =
            fits ? (values.high[axis] - values.low[axis]) / (positions.high[axis] - positions.low[axis]) : 1;
        volume->generated_scale[axis] = scale;
        volume->generated_offset[axis] = fits ? values.low[axis] - scale * positions.low[axis] : 0;
    }
}

/* Most fog is a box, or the world's. What a mesh encloses is the sum of a tetrahedron for each triangle. */
static void find_filled_box(const Filling *filling, Volume *volume) {
    const Primitive *primitive = filling->primitive;
    Box box = filling->bounds;
    double enclosed = 0;
    for (size_t i = 0;
         primitive && primitive->triangle_count <= MAX_BOX_TRIANGLES && i < primitive->triangle_count; i++) {
        Vector corners[3];
        for (int corner = 0; corner < 3; corner++)
            corners[corner] =
                vector_from_to(box.lower, VECTOR_FROM(primitive->positions[primitive->triangles[i][corner]]));
        enclosed += vector_dot(corners[0], vector_cross(corners[1], corners[2])) / 6;
    }
    Vector size = vector_from_to(box.lower, box.upper);
    if (primitive && fabs(enclosed / (size.x * size.y * size.z) - 1) > 1e-3)
        return;
    vector_to_floats(box.lower, volume->filled_low);
    vector_to_floats(box.upper, volume->filled_high);
}

static MediumSample probe_medium(const void *view, const float position[3]) {
    MediumSample sample;
    volume_probe(view, position, &sample.extinction, &sample.emission);
    return sample;
}

static bool add_majorants(Table *table, const Filling *filling, const SceneVolume *grids, Volume *volume) {
    bool is_shared = filling->instance && !grids && !(filling->shader->volume_reads & READS_INSTANCE);
    for (size_t i = 0; is_shared && i < table->shared.count; i++) {
        const SharedMajorants *shared = &table->shared.items[i];
        if (shared->mesh == filling->instance->mesh && shared->material == volume->material) {
            volume->majorants = shared->majorants;
            return true;
        }
    }
    if (++table->majorant_grids > MAX_MAJORANT_GRIDS)
        return error_set(table->error, ERROR_INPUT, "more than %d different volumes vary within themselves",
                         MAX_MAJORANT_GRIDS);
    VolumeView view = view_of(table, volume, filling);
    if (!majorants_add(table->section, filling->bounds, grids, probe_medium, &view, &volume->majorants,
                       table->error))
        return false;
    if (is_shared)
        ARRAY_PUSH(&table->shared,
                   (SharedMajorants){filling->instance->mesh, volume->material, volume->majorants});
    return true;
}

static bool add_volume(Table *table, const Filling *filling, Volume volume) {
    if (table->volumes.count == MAX_VOLUMES)
        return error_set(table->error, ERROR_INPUT, "there are more than %d volumes", MAX_VOLUMES);
    const Instance *instance = filling->instance;
    const SceneVolume *grids =
        instance ? volumes_of_object(&table->materials->scene->volumes, instance->object) : NULL;
    volume.graph = filling->shader->block;
    VolumeView view = view_of(table, &volume, filling);
    if (grids || filling->shader->volume_reads & (READS_PLACE | READS_RAY) ||
        !volume_probe_uniform(&view, &volume)) {
        Box placed = instance ? box_transform(filling->bounds, &instance->to_world) : filling->bounds;
        double size = fmax(vector_length(vector_subtract(placed.upper, placed.lower)), 1e-12);
        volume.min_rate = (float)(MIN_COLLISIONS / size);
        volume.empty_rate = grids ? 0 : (float)(EMPTY_COLLISIONS / size);
        fit_generated(filling->primitive, &volume);
        if (!add_majorants(table, filling, grids, &volume))
            return false;
    } else {
        find_filled_box(filling, &volume);
    }
    ARRAY_PUSH(&table->volumes, volume);
    return cancel_point(table->error);
}

/* Of the mesh's primitives that bound volumes, the first with the lowest material from `*material` on. */
static const Primitive *next_boundary(const Materials *materials, const Mesh *mesh, uint32_t variant,
                                      uint32_t *material) {
    const Primitive *found = NULL;
    uint32_t least = *material;
    for (const Primitive *each = mesh->primitives; each < mesh->primitives + mesh->primitive_count; each++) {
        uint32_t surface = materials_surface(materials, each, variant), own = surface & SURFACE_MATERIAL_MASK;
        if (each->triangle_count && surface_is_graph(surface) && own >= least &&
            (!found || own < *material) && shaders_of_material(&materials->shaders, own)->has_volume) {
            found = each;
            *material = own;
        }
    }
    return found;
}

static bool add_instance(Table *table, const Pose *pose, uint32_t index) {
    const Shaders *shaders = &table->materials->shaders;
    const Instance *instance = &pose->instances[index];
    uint32_t number = shader_instances_first(shaders) + index;
    const Primitive *primitive;
    for (uint32_t material = 0;
         (primitive = next_boundary(table->materials, instance->mesh, pose->variant, &material));
         material++) {
        Filling filling = {shaders_of_material(shaders, material), instance, primitive,
                           instance->mesh->bounds};
        Volume volume = {number, material,
                         .placement = table->graphs->instances + number * table->graphs->instance_rows};
        if (!add_volume(table, &filling, volume))
            return node_error_at(table->error, "objects", instance->object, NULL);
    }
    return true;
}

/* The world's object space is the world as graphs see it. */
static bool add_world(Table *table, const Pose *pose, Vector origin) {
    static const Transform FROM_GRAPH_AXES = {{{1, 0, 0, 0}, {0, 0, 1, 0}, {0, -1, 0, 0}}};
    const Shaders *shaders = &table->materials->shaders;
    Volume volume = {NO_INDEX, .material = NO_INDEX};
    ShaderInstance *instance = section_add(table->section, sizeof *instance, &volume.placement, table->error);
    if (!instance)
        return false;
    shader_instance_place(&FROM_GRAPH_AXES, origin, instance);
    Transform to_graph_axes = transform_inverse(&FROM_GRAPH_AXES);
    Box scene = box_transform(pose->arrangement->bounds, &to_graph_axes);
    double reach =
        fmax(WORLD_REACH * vector_length(vector_subtract(scene.upper, scene.lower)), MIN_WORLD_REACH);
    Vector centre = box_centre(scene), half = {reach, reach, reach};
    Filling filling = {&shaders->items[shaders->scene->world],
                       .bounds = {vector_subtract(centre, half), vector_add(centre, half)}};
    table->graphs->volumes.world = table->volumes.count + 1;
    return add_volume(table, &filling, volume);
}

bool volume_table_add(const Materials *materials, const Pose *pose, Vector origin, Section *section,
                      Graphs *graphs, Error *error) {
    const Shaders *shaders = &materials->shaders;
    graphs->volumes = (VolumeTable){0};
    if (!shaders->has_volumes)
        return true;
    Table table = {materials, section, graphs, .error = error};
    bool added = true;
    for (uint32_t i = 0; added && i < pose->instance_count; i++)
        added = add_instance(&table, pose, i);
    uint32_t world = shaders->scene->world;
    if (added && world != NO_INDEX && shaders->items[world].has_volume)
        added = add_world(&table, pose, origin);
    graphs->volumes.count = table.volumes.count;
    graphs->volumes.vary = table.majorant_grids > 0;
    added = added && (!table.volumes.count ||
                      section_add_copy(section, table.volumes.items, table.volumes.count * sizeof(Volume),
                                       &graphs->volumes.table, error));
    free(table.volumes.items);
    free(table.shared.items);
    return added;
}

uint32_t volume_features(const Materials *materials, const VolumeTable *volumes) {
    return (volumes->count ? FEATURE_GRAPHS | FEATURE_VOLUMES : 0) |
           (volumes->vary ? FEATURE_VARYING_VOLUMES | materials->shaders.needs.features : 0);
}
