#include "common/scene/project.h"

#include <jansson.h>
#include <limits.h>
#include <string.h>

static bool check_place(const char *place, Error *error) {
    if (strlen(place) > PROJECT_MAX_PLACE)
        return error_set(error, ERROR_INPUT, "the place \"%.64s...\" is longer than %d bytes", place,
                         PROJECT_MAX_PLACE);
    for (const char *name = place;; name++) {
        size_t length = strcspn(name, "/");
        if (length > NAME_MAX || (length <= 2 && strspn(name, ".") == length))
            return error_set(error, ERROR_INPUT, "\"%.128s\" is no place within a project", place);
        name += length;
        if (!*name)
            return true;
    }
}

static int compare_place(const void *place, const void *file) {
    return strcmp(place, ((const ProjectFileNode *)file)->place);
}

static bool has_file(const ProjectNode *node, const char *place) {
    return bsearch(place, node->files.items, node->files.count, sizeof *node->files.items, compare_place);
}

static bool check_folders_are_no_files(const ProjectNode *node, const char *place, Error *error) {
    char folder[PROJECT_MAX_PLACE + 1];
    for (const char *slash = strchr(place, '/'); slash; slash = strchr(slash + 1, '/')) {
        *(char *)mempcpy(folder, place, slash - place) = '\0';
        if (has_file(node, folder))
            return error_set(error, ERROR_INPUT, "\"%.128s\" is both a file and a folder", folder);
    }
    return true;
}

static bool check_files(const ProjectNode *node, Error *error) {
    const ProjectFileNode *files = node->files.items;
    if (node->files.count > PROJECT_MAX_FILES)
        return error_set(error, ERROR_INPUT, "the project has %zu files; the limit is %d", node->files.count,
                         PROJECT_MAX_FILES);
    for (size_t i = 1; i < node->files.count; i++)
        if (strcmp(files[i - 1].place, files[i].place) >= 0)
            return error_set(error, ERROR_INPUT, "the project's files are out of order at \"%.128s\"",
                             files[i].place);
    for (size_t i = 0; i < node->files.count; i++)
        if (!check_place(files[i].place, error) || !check_folders_are_no_files(node, files[i].place, error))
            return false;
    return has_file(node, node->blend) ||
           error_set(error, ERROR_INPUT, "the project has no file \"%.128s\"", node->blend);
}

static bool check_paths(const ProjectNode *node, Error *error) {
    for (const ProjectPathNode *path = node->paths.items; path < node->paths.items + node->paths.count;
         path++) {
        if (!has_file(node, path->owner))
            return error_set(error, ERROR_INPUT, "the project has no file \"%.128s\"", path->owner);
        if (path->place && *path->place && !check_place(path->place, error))
            return false;
    }
    return true;
}

Project *project_open(Bytes root, AssetReader *read_asset, void *context, Error *error) {
    Project *project = NEW(Project);
    const SceneNode *scene = &project->reader.scene;
    bool valid = node_reader_open(&project->reader, root, read_asset, context, error) &&
                 (scene->projects.count || error_set(error, ERROR_INPUT, "it is no project for Blender")) &&
                 check_files(scene->projects.items, error) && check_paths(scene->projects.items, error);
    project->name = scene->name && *scene->name ? scene->name : "the scene";
    if (valid) {
        project->node = scene->projects.items;
        return project;
    }
    error_prefix(error, "%s", project->name);
    project_close(project);
    return NULL;
}

void project_close(Project *project) {
    if (!project)
        return;
    node_reader_close(&project->reader);
    free(project);
}

static json_t *text_or_null(const char *text) {
    return text && *text ? json_string(text) : json_null();
}

json_t *project_describe(const Project *project) {
    const ProjectNode *node = project->node;
    json_t *given = json_array(), *files = json_array(), *paths = json_array();
    for (size_t i = 0; i < node->overrides.count; i++)
        json_array_append_new(given, json_string(node->overrides.items[i].name));
    for (size_t i = 0; i < node->files.count; i++)
        json_array_append_new(files, json_string(node->files.items[i].place));
    for (const ProjectPathNode *path = node->paths.items; path < node->paths.items + node->paths.count;
         path++)
        json_array_append_new(paths, json_pack("{s:s s:s s:o}", "owner", path->owner, "stored", path->stored,
                                               "place", text_or_null(path->place)));
    return json_pack("{s:s s:o s:o s:o s:o s:o}", "blend", node->blend, "scene", text_or_null(node->scene),
                     "view_layer", text_or_null(node->view_layer), "given", given, "files", files, "paths",
                     paths);
}
