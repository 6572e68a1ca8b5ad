#include "client/import/gltf/import_container.h"

#include <string.h>

#include "client/import/gltf/blender_lamps.h"
#include "client/import/gltf/reader.h"

static const char *const EXTENSIONS[] = {
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_avif",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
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
    "KHR_materials_volume_scatter",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "KHR_xmp", /* these two only describe the file */
    "KHR_xmp_json_ld",
    "MSFT_texture_dds",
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

static bool write_nodes(Reader *reader, const char *scene) {
    return check_extension_list(reader, "extensionsRequired", true) &&
           check_extension_list(reader, "extensionsUsed", false) && read_hierarchy(reader, scene) &&
           read_materials(reader) && read_meshes(reader) && read_images(reader) && read_skins(reader) &&
           read_objects(reader) && read_cameras(reader) && read_animations(reader);
}

static void reader_clear(Reader *reader) {
    for (uint32_t i = 0; reader->materials && i < reader->material_count; i++)
        free(reader->materials[i].textures.items);
    free(reader->materials);
    free(reader->worn);
    free(reader->twins);
    free(reader->derived.items);
    free(reader->meshes);
    free(reader->nodes);
}

Bundle *import_container(Container *container, const char *name, const char *chosen) {
    Document *document = &container->document;
    Bundle *bundle = bundle_new();
    Reader reader = {container, document, node_writer_new(), .summary = bundle->summary};
    bool read = write_nodes(&reader, chosen);
    reader_clear(&reader);
    SceneNode scene = NODE_DEFAULT(Scene);
    scene.name = name;
    WrittenScene written = node_writer_finish(reader.writer, &scene);

    bundle->summary->blender_lamp_scale = blender_lamp_scale(document);
    for (size_t i = 0; i < document_count(document, "images"); i++)
        if (container->images[i].data)
            ARRAY_PUSH(&bundle->inputs, input_fingerprint(container->images[i]));
    while (container->allocated.count)
        ARRAY_PUSH(&bundle->allocations, container->allocated.items[--container->allocated.count]);
    /* The parsed document can be several times the size of the scene that is about to be loaded. */
    Error *error = document->error;
    container_clear(container);

    read = read && bundle_take(bundle, &written, error);
    written_scene_clear(&written);
    if (read)
        return bundle;
    bundle_free(bundle);
    return NULL;
}
