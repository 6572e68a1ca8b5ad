#include "client/import/texture_search.h"

#include <jansson.h>
#include <libgen.h>
#include <string.h>

#include "client/import/zip/member_search.h"
#include "common/base/log.h"
#include "common/base/text.h"

/* A name may have any number of folders, and each end of it costs a look in every base. */
enum { MAX_FOLDERS_KEPT = 8 };

/* Sketchfab keeps a model in source/ and its images in textures/, and a Maya project has scenes/ beside
 * sourceimages/. The search adds the folders that are named after the scene. */
static const char *const USUAL_FOLDERS[] = {"textures", "texture",   "tex",         "maps",
                                            "images",   "materials", "../textures", "../sourceimages"};

typedef ARRAY(char *) Paths;

typedef struct MissingTexture {
    char *name, *places;
} MissingTexture;

struct TextureSearch {
    SceneFiles *files;
    const char *scene;
    const Strings *asset_roots;
    Paths subfolders;
    ARRAY(MissingTexture) missing;
    json_t *noted; /* as keys: the holder and spelling of each of those */
};

static void free_paths(Paths *paths) {
    for (size_t i = 0; i < paths->count; i++)
        free(paths->items[i]);
    free((void *)paths->items);
}

/* Takes `path`. */
static void add_once(Paths *paths, char *path) {
    for (size_t i = 0; i < paths->count; i++)
        if (strcmp(paths->items[i], path) == 0) {
            free(path);
            return;
        }
    ARRAY_PUSH(paths, path);
}

static char *folder_of(const char *path) {
    char *copy = string_copy(path), *folder = string_copy(dirname(copy));
    free(copy);
    return folder;
}

static const char *file_name_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

TextureSearch *texture_search_new(SceneFiles *files, const char *scene, const Strings *asset_roots) {
    TextureSearch *search = NEW(TextureSearch);
    *search = (TextureSearch){files, scene, asset_roots, .noted = json_object()};
    for (size_t i = 0; i < COUNT_OF(USUAL_FOLDERS); i++)
        add_once(&search->subfolders, string_copy(USUAL_FOLDERS[i]));
    /* SketchUp writes its images to the first of these, and Autodesk's FBX library to the second. */
    const char *name = file_name_of(scene), *dot = strrchr(name, '.');
    int stem = dot ? (int)(dot - name) : (int)strlen(name);
    add_once(&search->subfolders, string_format("%.*s", stem, name));
    add_once(&search->subfolders, string_format("%.*s.fbm", stem, name));
    return search;
}

void texture_search_free(TextureSearch *search) {
    if (!search)
        return;
    free_paths(&search->subfolders);
    for (size_t i = 0; i < search->missing.count; i++) {
        free(search->missing.items[i].name);
        free(search->missing.items[i].places);
    }
    free(search->missing.items);
    json_decref(search->noted);
    free(search);
}

static char *with_slashes(char *path) {
    for (char *at = path; (at = strchr(at, '\\'));)
        *at = '/';
    return path;
}

/* The paths that a spelling may stand for, the likeliest first. */
static Paths readings_of(const char *spelling) {
    if (strncasecmp(spelling, "file://", strlen("file://")) == 0)
        spelling += strlen("file://");
    Paths readings = {0};
    char *decoded = string_copy(spelling);
    percent_decode(decoded);
    add_once(&readings, with_slashes(decoded));
    add_once(&readings, with_slashes(string_copy(spelling)));
    add_once(&readings, string_copy(spelling));
    return readings;
}

static Paths bases_of(const TextureSearch *search, TextureName name) {
    Paths bases = {0};
    add_once(&bases, folder_of(name.holder ? name.holder : search->scene));
    add_once(&bases, folder_of(search->scene));
    for (size_t i = 0; i < search->asset_roots->count; i++)
        add_once(&bases, string_copy(search->asset_roots->items[i]));
    return bases;
}

static char *find_in(const char *base, const char *subfolder, const char *path) {
    char *whole =
        subfolder ? string_format("%s/%s/%s", base, subfolder, path) : string_format("%s/%s", base, path);
    char *found = input_find(whole);
    free(whole);
    return found;
}

static char *find_in_bases(const Paths *bases, const char *subfolder, const char *path) {
    char *found = NULL;
    for (size_t i = 0; i < bases->count && !found; i++)
        found = find_in(bases->items[i], subfolder, path);
    return found;
}

static char *find_as_named(const Paths *bases, const char *path) {
    return *path == '/' ? input_find(path) : find_in_bases(bases, NULL, path);
}

static char *find_moved(const TextureSearch *search, const Paths *bases, const char *path) {
    size_t slashes = 0;
    for (const char *at = path; (at = strchr(at, '/')); at++)
        slashes++;
    char *found = NULL;
    for (const char *at = path; !found && (at = strchr(at, '/')); at++)
        if (--slashes <= MAX_FOLDERS_KEPT)
            found = find_in_bases(bases, NULL, at + 1);
    for (size_t i = 0; i < search->subfolders.count && !found; i++)
        found = find_in_bases(bases, search->subfolders.items[i], file_name_of(path));
    return found;
}

/* Takes `found`, which may be NULL. */
static char *if_within_reach(const TextureSearch *search, char *found) {
    if (!found || !scene_files_is_out_of_reach(search->files, found))
        return found;
    free(found);
    return NULL;
}

char *texture_search_locate(const TextureSearch *search, TextureName name) {
    Paths readings = readings_of(name.spelling), bases = bases_of(search, name);
    char *found = NULL;
    for (size_t i = 0; i < readings.count && !found; i++)
        found = if_within_reach(search, find_as_named(&bases, readings.items[i]));
    for (size_t i = 0; i < readings.count && !found; i++)
        found = if_within_reach(search, find_moved(search, &bases, readings.items[i]));
    const char *archive = scene_files_archive(search->files);
    for (size_t i = 0; i < readings.count && archive && !found; i++)
        found = member_search(archive, file_name_of(readings.items[i]),
                              name.holder ? name.holder : search->scene);
    free_paths(&readings);
    free_paths(&bases);
    return found;
}

/* As "a/, b/ and c/". */
static char *listed(const Paths *folders) {
    char *list = string_format("%s/", folders->items[0]);
    for (size_t i = 1; i < folders->count; i++) {
        char *longer =
            string_format("%s%s %s/", list, i + 1 < folders->count ? "," : " and", folders->items[i]);
        free(list);
        list = longer;
    }
    return list;
}

static char *key_of(TextureName name) {
    return string_format("%s\n%s", name.holder ? name.holder : "", name.spelling);
}

void texture_search_note_missing(TextureSearch *search, TextureName name, const char *places) {
    char *key = key_of(name);
    char *shown = text_make_printable(string_copy(name.spelling));
    const char *remark = strcmp(shown, name.spelling) == 0 ? "" : " (its name is not UTF-8 text)";
    if (!json_object_get(search->noted, key))
        ARRAY_PUSH(&search->missing, (MissingTexture){string_format("%s: %s%s", name.user, shown, remark),
                                                      string_copy(places)});
    free(shown);
    json_object_set_new_nocheck(search->noted, key, json_null());
    free(key);
}

static void note_missing(TextureSearch *search, TextureName name) {
    if (scene_files_archive(search->files)) {
        texture_search_note_missing(search, name, "it was looked for throughout the archive");
        return;
    }
    Paths bases = bases_of(search, name);
    char *folders = listed(&bases), *subfolders = listed(&search->subfolders);
    char *places =
        string_format("it was looked for as named, in %s, and from there in %s", folders, subfolders);
    texture_search_note_missing(search, name, places);
    free(places);
    free(subfolders);
    free(folders);
    free_paths(&bases);
}

bool texture_search_read(TextureSearch *search, TextureName name, const SceneFile **file, Error *error) {
    char *key = key_of(name);
    bool noted = json_object_get(search->noted, key);
    char *path = noted ? NULL : texture_search_locate(search, name);
    if (!path && !noted)
        note_missing(search, name);
    *file = path ? scene_files_read(search->files, path, FILE_IMAGE, error) : NULL;
    bool refused = path && !*file;
    free(path);
    free(key);
    return !refused || error_prefix(error, "%s", name.user);
}

json_t *texture_search_export(const TextureSearch *search) {
    json_t *list = json_array();
    for (size_t i = 0; i < search->missing.count; i++) {
        const MissingTexture *missing = &search->missing.items[i];
        json_array_append_new(list, json_pack("[s, s]", text_make_printable(missing->name),
                                              text_make_printable(missing->places)));
    }
    return list;
}

void texture_search_import(TextureSearch *search, const json_t *missing) {
    const char *name, *places;
    for (size_t i = 0; json_unpack(json_array_get(missing, i), "[s, s]", &name, &places) == 0; i++)
        ARRAY_PUSH(&search->missing, (MissingTexture){string_copy(name), string_copy(places)});
}

bool texture_search_report(const TextureSearch *search, bool allow_missing, SceneSummary *summary,
                           Error *error) {
    size_t count = search->missing.count;
    for (size_t i = 0; i < count; i++) {
        const MissingTexture *missing = &search->missing.items[i];
        if (allow_missing)
            summary_warn(summary, "%s is missing; %s", missing->name, missing->places);
        else if (count > 1)
            log_error("%s: %s is missing; %s", scene_files_name(search->files), missing->name,
                      missing->places);
        else
            return error_set(error, ERROR_INPUT,
                             "%s is missing, and --allow-missing would render without it; %s", missing->name,
                             missing->places);
    }
    return allow_missing || !count ||
           error_set(error, ERROR_INPUT,
                     "%zu textures are missing, and --allow-missing would render without them", count);
}
