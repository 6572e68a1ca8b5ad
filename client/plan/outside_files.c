#include "client/plan/outside_files.h"

#include <jansson.h>
#include <string.h>

/* The maps of one material are still named one by one. */
enum { MAX_NAMED_FILES = 6 };

static int folder_length(const SceneFile *file) {
    return (int)(basename(file->path) - file->path);
}

/* Gives the count for the file's folder and kind, which starts as 0. */
static json_t *counter_of(json_t *counts, const SceneFile *file) {
    char *key = string_format("%d %.*s", (int)file->kind, folder_length(file), file->path);
    if (!json_object_get(counts, key))
        json_object_set_new_nocheck(counts, key, json_integer(0));
    json_t *counter = json_object_get(counts, key);
    free(key);
    return counter;
}

OutsidePlaces outside_places_of(const SceneFiles *files) {
    json_t *counts = json_object();
    for (size_t i = 0; i < scene_files_count(files); i++) {
        const SceneFile *file = scene_files_at(files, i);
        json_t *counter = file->outside ? counter_of(counts, file) : NULL;
        if (counter)
            json_integer_set(counter, json_integer_value(counter) + 1);
    }
    OutsidePlaces places = {0};
    for (size_t i = 0; i < scene_files_count(files); i++) {
        const SceneFile *file = scene_files_at(files, i);
        json_t *counter = file->outside ? counter_of(counts, file) : NULL;
        size_t count = (size_t)json_integer_value(counter);
        if (count > MAX_NAMED_FILES) {
            char *folder = string_format("%.*s", folder_length(file), file->path);
            ARRAY_PUSH(&places, (OutsidePlace){folder, file->kind, count});
            json_integer_set(counter, 0); /* so that the folder's other files add nothing */
        } else if (count) {
            ARRAY_PUSH(&places, (OutsidePlace){string_copy(file->path), file->kind, 1});
        }
    }
    json_decref(counts);
    return places;
}

void outside_places_free(OutsidePlaces *places) {
    for (size_t i = 0; i < places->count; i++)
        free(places->items[i].path);
    free(places->items);
}
