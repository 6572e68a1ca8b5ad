#include "common/scene/gltf/reader.h"

#include <string.h>

#include "common/base/cancel_point.h"
#include "common/scene/culling.h"

static const char *const EXTENSIONS[] = {
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_transform",
    "KHR_xmp", /* these two only describe the file */
    "KHR_xmp_json_ld",
    "SHEAF_lamp",
    "SHEAF_lens",
    "SHEAF_sun",
};

static bool is_supported(const char *extension) {
    for (size_t i = 0; i < COUNT_OF(EXTENSIONS); i++)
        if (strcmp(extension, EXTENSIONS[i]) == 0)
            return true;
    return false;
}

static bool check_extension_list(Reader *reader, const char *key, bool required) {
    Document *document = reader->document;
    const json_t *names = get_array(document, document->root, key);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!name)
            return document_fail(document, document->root, key, "element %zu must be a string", i);
        if (is_supported(name))
            continue;
        if (required)
            return document_fail(document, document->root, key, "Sheaf does not support %s", name);
        summary_warn(reader->summary, "the extension %s is not supported, and is ignored", name);
    }
    return !document->failed;
}

/* As SceneSummary has it. */
static uint32_t blender_exporter_version(const Document *document) {
    static const char NAME[] = "Khronos glTF Blender I/O v";
    const char *generator =
        json_string_value(json_object_get(json_object_get(document->root, "asset"), "generator"));
    if (!generator || strncmp(generator, NAME, strlen(NAME)) != 0)
        return 0;
    char *end;
    unsigned long major = strtoul(generator + strlen(NAME), &end, 10);
    return *end == '.' ? (uint32_t)(100 * major + strtoul(end + 1, NULL, 10)) : 0;
}

static bool measure(Reader *reader) {
    SceneGraph *graph = reader->graph;
    Pose *pose = pose_meshes(reader->scene, PLAY_NOTHING, 0, &graph->bounds, reader->document->error);
    if (!pose)
        return false;
    pose_free(pose);
    vector_to_doubles(graph->bounds.lower, reader->summary->lower);
    vector_to_doubles(graph->bounds.upper, reader->summary->upper);
    graph_measure_illuminance(graph);
    reader->summary->blender_exporter = blender_exporter_version(reader->document);
    if (!reader->summary->instanced_triangles)
        summary_warn(reader->summary, "the scene has no triangles to show");
    return true;
}

static bool mark_culled_faces(Scene *scene, Error *error) {
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        if (!cancel_point(error))
            return false;
        mesh_mark_cutaways(scene, &scene->meshes[i]);
    }
    scene_mark_shells(scene);
    return true;
}

Scene *gltf_read(Container *container, const char *name, ReadDepth depth) {
    Scene *scene = NEW(Scene);
    scene->graph = NEW(SceneGraph);
    scene->graph->name = string_copy(name);
    scene->graph->summary = NEW(SceneSummary);
    pthread_mutex_init(&scene->graph->lock, NULL);
    Reader reader = {container, &container->document, depth, scene, scene->graph, scene->graph->summary};
    if (check_extension_list(&reader, "extensionsRequired", true) &&
        check_extension_list(&reader, "extensionsUsed", false) && read_hierarchy(&reader) &&
        read_materials(&reader) && read_meshes(&reader) && read_images(&reader) && read_skins(&reader) &&
        read_attachments(&reader) && read_animations(&reader) && measure(&reader) &&
        (depth != READ_EVERYTHING || mark_culled_faces(scene, reader.document->error)))
        return scene;
    scene_free(scene);
    return NULL;
}
