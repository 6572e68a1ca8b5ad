/* The importer of OBJ, FBX, PLY and STL, and the converter that it runs. */
#include <assimp/cexport.h>
#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <libgen.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "client/import/assimp_steps.h"
#include "client/import/converted.h"
#include "common/base/file.h"
#include "common/base/text.h"
#include "common/image/look.h"

static bool has_extension(const char *path, const char *extension) {
    return strcasecmp(strrchr(path, '.'), extension) == 0;
}

/* Assimp carries on past much that a user should hear of, such as a missing .mtl.
 * An OBJ's illumination model decides nothing here. */
static void keep_complaint(const char *message, char *context) {
    const char *words = strstr(message, ": ");
    if (strncmp(message, "Error", strlen("Error")) == 0 && words && !strstr(words, "illumination model"))
        json_array_append_new(((Import *)context)->warnings,
                              report_text("%.*s", (int)strcspn(words + 2, "\r\n"), words + 2));
}

static bool check_file(SceneFiles *files, const char *path, Error *error) {
    const SceneFile *scene = scene_files_read(files, path, FILE_OTHER, error);
    if (!scene)
        return false;
    Bytes file = scene->bytes;
    if (!file.size)
        return error_set(error, ERROR_INPUT, "the file is empty");
    if (has_extension(path, ".ply"))
        return ply_check(file, error);
    return !has_extension(path, ".stl") || stl_check(file, error);
}

static bool read_scene(Import *import, const char *path) {
    aiAttachLogStream(&(struct aiLogStream){keep_complaint, (char *)import});
    struct aiPropertyStore *properties = aiCreatePropertyStore();
    aiSetImportPropertyInteger(properties, AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS, false);
    /* An STL's normals only repeat its faces, and are often zero or wrong. */
    unsigned steps = aiProcess_Triangulate | aiProcess_SortByPType | aiProcess_ValidateDataStructure |
                     aiProcess_GlobalScale | (has_extension(path, ".stl") ? aiProcess_DropNormals : 0);
    static struct aiFileIO files;
    files = assimp_file_io(import);
    import->scene = aiImportFileExWithProperties(path, steps, &files, properties);
    aiDetachAllLogStreams();
    if (import->error.kind)
        return false;
    if (!import->scene)
        return error_set(&import->error, ERROR_INPUT, "%s", aiGetErrorString());
    for (unsigned i = 0; i < import->scene->mNumMeshes; i++)
        if (import->scene->mMeshes[i]->mPrimitiveTypes & aiPrimitiveType_TRIANGLE)
            return true;
    return error_set(&import->error, ERROR_INPUT, "it holds no faces");
}

static bool prepare_mesh(Import *import, struct aiMesh *mesh) {
    for (unsigned i = 0; i < mesh->mNumVertices; i++) {
        const struct aiVector3D *position = &mesh->mVertices[i];
        if (!isfinite(position->x) || !isfinite(position->y) || !isfinite(position->z))
            return error_set(&import->error, ERROR_INPUT, "mesh \"%s\": a vertex is at (%g, %g, %g)",
                             mesh->mName.data, position->x, position->y, position->z);
        if (mesh->mNormals && !isfinite(mesh->mNormals[i].x + mesh->mNormals[i].y + mesh->mNormals[i].z))
            mesh->mNormals[i] = (struct aiVector3D){0}; /* how exporters write a degenerate face's */
        struct aiColor4D *colour = mesh->mColors[0] ? &mesh->mColors[0][i] : NULL;
        if (colour)
            *colour = (struct aiColor4D){(float)srgb_to_linear(colour->r), (float)srgb_to_linear(colour->g),
                                         (float)srgb_to_linear(colour->b), 1};
    }
    return true;
}

/* An FBX says so itself, and later versions of Assimp then turn the root. */
static bool says_z_is_up(const struct aiScene *scene) {
    const struct aiMetadata *data = scene->mMetaData;
    for (unsigned i = 0; data && i < data->mNumProperties; i++)
        if (strcmp(data->mKeys[i].data, "UpAxis") == 0 && data->mValues[i].mType == AI_INT32)
            return *(int32_t *)data->mValues[i].mData == 2 && scene->mRootNode->mTransformation.b2 != 0;
    return false;
}

static void turn_z_up(json_t *gltf) {
    json_t *nodes = json_object_get(gltf, "nodes"),
           *scene = json_array_get(json_object_get(gltf, "scenes"), 0);
    json_array_append_new(nodes, json_pack("{s:[f, f, f, f], s:O}", "rotation", -M_SQRT1_2, 0.0, 0.0,
                                           M_SQRT1_2, "children", json_object_get(scene, "nodes")));
    json_object_set_new(scene, "nodes", json_pack("[I]", (json_int_t)json_array_size(nodes) - 1));
}

/* Assimp's exporter would copy names into JSON whatever their encoding. */
static bool read_export(Import *import) {
    Bytes file;
    if (!file_map(CONVERTED_SCENE, &file, &import->error))
        return false;
    char *text = string_format("%.*s", (int)file.size, file.data);
    for (char *at = text; (at = strpbrk(at, "\n\r\t"));)
        *at = ' ';
    json_error_t fault;
    import->gltf = json_loads(text_make_printable(text), 0, &fault);
    free(text);
    return import->gltf || error_set(&import->error, ERROR_INPUT,
                                     "it holds a value that cannot be converted: %s", fault.text);
}

static bool write_gltf(Import *import, bool z_up) {
    const struct aiScene *scene = import->scene;
    for (unsigned i = 0; i < scene->mNumMeshes; i++)
        if (!prepare_mesh(import, scene->mMeshes[i]))
            return false;
    if (aiExportScene(scene, "gltf2", CONVERTED_SCENE, 0) != aiReturn_SUCCESS)
        return error_set(
            &import->error, ERROR_INPUT,
            "Assimp could not convert it, as happens where a material holds a number that is out of range");
    if (!read_export(import) || !import_materials(import))
        return false;
    json_object_del(import->gltf, "extensionsUsed");
    json_object_del(import->gltf, "extensionsRequired");
    if (z_up || says_z_is_up(scene))
        turn_z_up(import->gltf);
    if (scene->mNumCameras || scene->mNumLights)
        json_array_append_new(import->warnings, report_text("its cameras and lights are left out"));
    return json_dump_file(import->gltf, CONVERTED_SCENE, JSON_COMPACT) == 0 ||
           error_from_errno(&import->error, ERROR_DISK, "cannot write the converted scene");
}

/* A link stands for each, as JSON cannot hold a path that is not UTF-8. The folder's own path need not be
 * UTF-8 either, so the links are named relative to it. */
static json_t *report_files(Import *import) {
    json_t *list = json_array();
    for (size_t i = 1; list && i < scene_files_count(import->files); i++) {
        const SceneFile *file = scene_files_at(import->files, i);
        char *link = string_format("file-%zu", i);
        if (symlink(file->path, link) == 0) {
            json_array_append_new(list,
                                  json_pack("{s:s, s:s}", "path", link, "kind", file_kind_name(file->kind)));
        } else {
            error_from_errno(&import->error, ERROR_DISK, "cannot list the scene's files");
            list = NULL;
        }
        free(link);
    }
    return list;
}

static json_t *convert(const char *path, const SourceOptions *options) {
    Import import = {
        .folder = dirname(string_copy(path)), .warnings = json_array(), .textures = json_object()};
    const Strings *roots = &options->asset_roots;
    import.files = scene_files_new(path, roots->items, roots->count, &import.error);
    if (!import.files)
        return report_error(&import.error);
    bool converted = check_file(import.files, path, &import.error) && read_scene(&import, path) &&
                     write_gltf(&import, options->z_up) && import_take_images(&import);
    json_t *files =
        scene_files_check_unchanged(import.files, &import.error) && converted ? report_files(&import) : NULL;
    return files ? json_pack("{s:o, s:o}", "warnings", import.warnings, "files", files)
                 : report_error(&import.error);
}

static const Converter ASSIMP = {"Assimp", convert, .restarts = true};

__attribute__((constructor)) static void convert_if_restarted(int count, char **words) {
    conversion_resume(&ASSIMP, count, words);
}

bool import_with_assimp(Source *source, const char *path, const SourceOptions *options, Error *error) {
    return import_converted(source, &ASSIMP, path, options, error);
}
