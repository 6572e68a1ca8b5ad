#include "client/import/obj/libraries.h"

#include <ctype.h>
#include <jansson.h>

#include "client/import/obj/mtl_surface.h"

struct Libraries {
    Model *model;
    Source *source;
    const char *path;
    json_t *read;          /* as keys: the libraries' paths */
    json_t *exact, *loose; /* by a material's name and by its loose_name, its surface */
    bool one_is_missing, has_tried_namesake;
};

Libraries *libraries_new(Model *model, Source *source, const char *path) {
    Libraries libraries = {model, source, path, json_object(), json_object(), .loose = json_object()};
    return memory_copy(&libraries, sizeof libraries);
}

void libraries_free(Libraries *libraries) {
    json_decref(libraries->read);
    json_decref(libraries->exact);
    json_decref(libraries->loose);
    free(libraries);
}

/* In lower case, and without quotes or a comment. 3ds Max's "Material #25" has no comment. Free it. */
static char *loose_name(Text name) {
    for (const char *at = name.at; at + 1 < name.end; at++)
        if (is_blank(*at) && at[1] == '#' && (at + 2 == name.end || !isdigit((uint8_t)at[2])))
            name.end = at;
    char *loose = text_copy(text_unquoted(text_trimmed(name)));
    for (char *at = loose; *at; at++)
        *at = is_blank(*at) ? ' ' : (char)tolower((uint8_t)*at);
    return loose;
}

static void add_name(json_t *surfaces, const char *name, size_t surface) {
    if (!json_object_get(surfaces, name))
        json_object_set_new_nocheck(surfaces, name, json_integer((json_int_t)surface));
}

/* Those that are not rendered are taken too, so that each is judged, and none is overwritten by a frame. */
static bool take_images(Libraries *libraries, const MtlLibrary *library, const char *holder, Error *error) {
    bool taken = true;
    for (size_t i = 0; i < library->images.count && taken; i++) {
        char *path = texture_search_locate(libraries->source->textures,
                                           (TextureName){library->images.items[i], holder, NULL});
        taken = !path || scene_files_take(libraries->source->files, path, FILE_IMAGE, error);
        free(path);
    }
    return taken;
}

static bool read_library(Libraries *libraries, const char *path, const char *spelling, Error *error) {
    Model *model = libraries->model;
    const SceneFile *file = scene_files_read(libraries->source->files, path, FILE_OTHER, error);
    if (!file || json_object_get(libraries->read, file->path))
        return file;
    json_object_set_new_nocheck(libraries->read, file->path, json_null());
    MtlLibrary library = {0};
    bool read =
        (mtl_read(&library, file->bytes, model, error) && take_images(libraries, &library, path, error)) ||
        error_prefix(error, "%s", spelling);
    for (size_t i = 0; read && i < library.materials.count; i++) {
        const char *name = library.materials.items[i].name;
        char *loose = loose_name(text_of(name));
        add_name(libraries->exact, name, model->surfaces.count + i);
        add_name(libraries->loose, loose, model->surfaces.count + i);
        free(loose);
    }
    if (read)
        mtl_add_surfaces(&library, model_keep(model, text_of(path)), model);
    mtl_clear(&library);
    return read;
}

static bool try_library(Libraries *libraries, Text name, bool *found, Error *error) {
    char *spelling = text_copy(name);
    char *path = texture_search_locate(libraries->source->textures, (TextureName){.spelling = spelling});
    *found = path;
    bool read = !path || read_library(libraries, path, spelling, error);
    free(path);
    free(spelling);
    return read;
}

/* Names may hold blanks, so in a list of them each runs to the first word that ends in ".mtl". */
static Text take_library_name(Text *names) {
    const size_t size = strlen(".mtl");
    Text name = text_take_word(names);
    for (Text word = name; !text_is_empty(word); word = text_take_word(names)) {
        name.end = word.end;
        word.end -= word.end[-1] == '"';
        if (text_size(word) >= size && text_is((Text){word.end - size, word.end}, ".mtl"))
            break;
    }
    return text_unquoted(name);
}

bool libraries_add(Libraries *libraries, Text names, Error *error) {
    names = mtl_without_comment(names);
    for (Text name; !text_is_empty(name = take_library_name(&names));) {
        bool found;
        if (!try_library(libraries, name, &found, error))
            return false;
        if (!found)
            summary_warn(libraries->source->bundle->summary, "the material library %.*s is missing",
                         (int)text_size(name), name.at);
        libraries->one_is_missing |= !found;
    }
    return true;
}

static uint32_t look_up(const Libraries *libraries, Text name) {
    char *exact = text_copy(name), *loose = loose_name(name);
    const json_t *surface = json_object_get(libraries->exact, exact);
    surface = surface ? surface : json_object_get(libraries->loose, loose);
    free(exact);
    free(loose);
    return json_integer_value(surface);
}

/* A pair of files that were renamed together no longer name each other. */
static bool try_namesake(Libraries *libraries, Error *error) {
    const char *name = basename(libraries->path);
    char *namesake = string_format("%.*s.mtl", (int)(strrchr(name, '.') - name), name);
    libraries->has_tried_namesake = true;
    bool read = try_library(libraries, text_of(namesake), &(bool){false}, error);
    free(namesake);
    return read;
}

/* What writers put for a face that has no material. */
static bool means_none(Text name) {
    return text_is_empty(name) || text_is(name, "(null)") || text_is(name, "None") ||
           text_is(name, "default");
}

bool libraries_find(Libraries *libraries, Text name, uint32_t *surface, Error *error) {
    name = text_trimmed(name);
    *surface = look_up(libraries, name);
    if (*surface || means_none(name))
        return true;
    if (!libraries->has_tried_namesake && !try_namesake(libraries, error))
        return false;
    *surface = look_up(libraries, name);
    if (!*surface && !libraries->one_is_missing)
        summary_warn(libraries->source->bundle->summary,
                     "no library has the material \"%.*s\", so it is grey", TEXT_QUOTED(name));
    return true;
}
