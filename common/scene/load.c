#include "common/scene/load.h"

#include "common/base/memo.h"
#include "common/scene/arrangement.h"
#include "common/scene/culling.h"
#include "common/scene/illuminance.h"
#include "common/scene/loading.h"
#include "common/scene/visibility.h"

static bool measure(Loading *loading) {
    SceneGraph *graph = loading->graph;
    Arrangement *arrangement =
        arrangement_new(loading->scene, PLAY_NOTHING, 0, &TRANSFORM_IDENTITY, loading->error);
    if (!arrangement)
        return false;
    graph->bounds = arrangement->bounds;
    visibility_check(loading, arrangement);
    arrangement_free(arrangement);
    vector_to_doubles(graph->bounds.lower, loading->summary->lower);
    vector_to_doubles(graph->bounds.upper, loading->summary->upper);
    const Scene *scene = loading->scene;
    graph_measure_illuminance(graph, scene->world == NO_INDEX ? NULL : &scene->shaders[scene->world]);
    summary_index_names(loading->summary);
    return true;
}

static Scene *scene_new(const char *name, SceneSummary *summary) {
    Scene *scene = NEW(Scene);
    scene->graph = NEW(SceneGraph);
    scene->graph->name = string_copy(name && *name ? name : "the scene");
    scene->graph->summary = summary;
    pthread_mutex_init(&scene->graph->lock, NULL);
    return scene;
}

static bool fill_scene(Scene *scene, NodeReader *reader, bool to_render, bool with_pixels, Error *error) {
    if (reader->scene.projects.count)
        return error_set(error, ERROR_INPUT,
                         "it is a project for Blender, which Sheaf's engine cannot render");
    Loading loading = {reader,       &reader->scene,        to_render, with_pixels, scene,
                       scene->graph, scene->graph->summary, error};
    return load_shaders(&loading) && load_materials(&loading) && load_overrides(&loading) &&
           load_meshes(&loading) && load_volumes(&loading) && load_images(&loading) && load_skins(&loading) &&
           load_objects(&loading) && load_cameras(&loading) && load_integrator(&loading) &&
           load_lights(&loading) && load_links(&loading) && load_animations(&loading) && measure(&loading);
}

Scene *scene_load(Bytes root, AssetReader *reader, void *context, Error *error) {
    NodeReader nodes;
    bool loaded = node_reader_open(&nodes, root, reader, context, error), named = nodes.scene.name;
    Scene *scene = scene_new(nodes.scene.name, NEW(SceneSummary));
    loaded = loaded && fill_scene(scene, &nodes, true, true, error);
    node_reader_close(&nodes);
    if (loaded) {
        scene_mark_shells(scene);
        return scene;
    }
    if (named)
        error_prefix(error, "%s", scene->graph->name);
    scene_free(scene);
    return NULL;
}

/* Its meshes are made as for rendering, since only those are shared. */
Scene *scene_load_without_pixels(Bytes root, AssetReader *reader, void *context, Error *error) {
    NodeReader nodes;
    Scene *scene = scene_new(NULL, NEW(SceneSummary));
    bool loaded = node_reader_open(&nodes, root, reader, context, error) &&
                  fill_scene(scene, &nodes, true, false, error);
    node_reader_close(&nodes);
    if (loaded)
        return scene;
    scene_free(scene);
    return NULL;
}

const SceneSummary *scene_summary(const Scene *scene) {
    return scene->graph->summary;
}

bool scene_summarise(Bytes root, AssetReader *reader, void *context, SceneSummary *summary, Error *error) {
    NodeReader nodes;
    Scene *scene = scene_new(NULL, summary);
    bool valid = node_reader_open(&nodes, root, reader, context, error) &&
                 scene_input_read_all(&nodes.input, error) && fill_scene(scene, &nodes, false, false, error);
    node_reader_close(&nodes);
    scene->graph->summary = NULL;
    scene_free(scene);
    return valid;
}

static void free_mesh(Mesh *mesh, const MeshShape *shape) {
    for (uint32_t i = 0; i < mesh->primitive_count; i++)
        free(mesh->primitives[i].variant_materials);
    free(mesh->primitives);
    memo_release(shape);
}

void scene_free(Scene *scene) {
    if (!scene)
        return;
    for (uint32_t i = 0; i < scene->mesh_count; i++)
        free_mesh(&scene->meshes[i], scene->graph->shapes[i]);
    for (uint32_t i = 0; i < scene->image_count; i++)
        memo_release(scene->graph->images[i]);
    for (size_t i = 0; i < scene->graph->pack_hashes.count; i++)
        memo_release(scene->graph->pack_hashes.items[i]);
    for (uint32_t i = 0; i < scene->shader_count; i++)
        shader_clear(&scene->shaders[i]);
    for (uint32_t i = 0; i < scene->image_reading_count; i++)
        free(scene->image_readings[i].tiles);
    volumes_clear(&scene->volumes);
    graph_free(scene->graph);
    free(scene->shaders);
    free(scene->material_shaders);
    free((void *)scene->object_attribute_names.items);
    free(scene->image_readings);
    free(scene->meshes);
    free(scene->images);
    free(scene->image_hashes);
    free(scene->materials);
    free(scene);
}
