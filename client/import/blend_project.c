/* Makes the Project node of a .blend that Blender renders or composites. */
#include <string.h>

#include "client/import/blend_report.h"
#include "common/base/cancel_point.h"
#include "common/base/text.h"
#include "common/scene/project.h"

static const char *text_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

/* A project may be far larger than memory, so only the bytes of what is about to be deleted are kept. */
static bool read_content(Bundle *bundle, const SceneFile *file, NodeAsset *content, Error *error) {
    Bytes bytes;
    if (!cancel_point(error) || !input_read(file->path, &bytes, error))
        return false;
    *content = (NodeAsset){{file->scratch ? bytes.data : NULL, bytes.size}, hash_of(bytes.data, bytes.size)};
    if (file->scratch)
        ARRAY_PUSH(&bundle->allocations, (void *)bytes.data);
    else
        input_free(bytes);
    return true;
}

static bool add_files(Bundle *bundle, const Conversion *conversion, ProjectNode *project, Error *error) {
    size_t i;
    json_t *entry;
    json_array_foreach(json_object_get(conversion->report, "files"), i, entry) {
        ProjectFileNode file = {.place = text_at(entry, "place")};
        if (!read_content(bundle, conversion->files[i], &file.content, error))
            return false;
        ARRAY_PUSH(&project->files, file);
    }
    return true;
}

static WrittenScene write_project(const Conversion *conversion, ProjectNode project) {
    const SourceOptions *options = conversion->options;
    project.blend = text_at(conversion->report, "blend");
    project.scene = text_at(conversion->report, "scene");
    project.view_layer = options->view_layer;
    for (size_t i = 0; i < options->given.count; i++)
        ARRAY_PUSH(&project.overrides, (OverrideNode){.name = options->given.items[i]});
    if (options->allow_missing)
        ARRAY_PUSH(&project.overrides, (OverrideNode){.name = "allow-missing"});
    size_t i;
    json_t *path;
    json_array_foreach(json_object_get(conversion->report, "paths"), i, path) {
        ARRAY_PUSH(&project.paths, (ProjectPathNode){.owner = text_at(path, "owner"),
                                                     .stored = text_at(path, "stored"),
                                                     .place = text_at(path, "place")});
    }
    NodeWriter *writer = node_writer_new();
    node_writer_add(writer, NODE_TYPE(Project), &project);
    free(project.overrides.items);
    free(project.paths.items);
    SceneNode scene = NODE_DEFAULT(Scene);
    scene.name = basename(conversion->path);
    return node_writer_finish(writer, &scene);
}

/* The root comes first, and the other assets follow in the order of their hashes. */
static void locate_contents(Bundle *bundle, const Conversion *conversion, const ProjectNode *project) {
    for (size_t i = 0; i < project->files.count; i++) {
        BundleAsset *asset = bsearch(&project->files.items[i].content.hash, bundle->assets + 1,
                                     bundle->asset_count - 1, sizeof *asset, hash_compare);
        if (asset && !conversion->files[i]->scratch)
            asset->path = conversion->files[i]->path;
    }
}

static char *name_at(const json_t *camera, const char *key) {
    const char *name = text_at(camera, key);
    return text_make_printable(string_format("%.*s", NAME_SIZE - 1, name ? name : ""));
}

static void add_cameras(SceneSummary *summary, const json_t *cameras) {
    size_t i;
    json_t *camera;
    json_array_foreach(cameras, i, camera) {
        ARRAY_PUSH(&summary->cameras, (CameraSummary){name_at(camera, "name"), name_at(camera, "alias"),
                                                      json_is_true(json_object_get(camera, "orthographic")),
                                                      json_number_value(json_object_get(camera, "aspect"))});
    }
    summary_index_names(summary);
}

/* As a worker will, so that it is the submit that fails. */
static bool check_project(WrittenScene *written, Error *error) {
    Project *project = project_open(written->assets.items[0].bytes, written_scene_read, written, error);
    bool valid = project;
    project_close(project);
    return valid;
}

bool blend_report_make_project(Bundle *bundle, const Conversion *conversion, Error *error) {
    ProjectNode project = NODE_DEFAULT(Project);
    bool made = add_files(bundle, conversion, &project, error);
    if (made) {
        WrittenScene written = write_project(conversion, project);
        made = check_project(&written, error);
        bundle_take_unchecked(bundle, &written);
        written_scene_clear(&written);
        locate_contents(bundle, conversion, &project);
        add_cameras(bundle->summary, json_object_get(conversion->report, "cameras"));
    }
    free(project.files.items);
    return made;
}
