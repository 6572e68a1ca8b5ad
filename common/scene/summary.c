#include "common/scene/summary.h"

#include <jansson.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/base/text.h"

/* A damaged file can give a warning for each of its parts, and a message has room for only so many names. */
enum { MAX_WARNINGS = 100, MAX_NAMES_LISTED = 12 };

/* Names that stand `stride` bytes apart in an array of structs. */
typedef struct Names {
    char *const *first;
    size_t count, stride;
} Names;

#define NAMES_OF(array, field) \
    ((Names){(array).count ? &(array).items[0].field : NULL, (array).count, sizeof *(array).items})

static const char *name_at(Names names, size_t index) {
    return *(char *const *)((const char *)names.first + index * names.stride);
}

static bool find_by_name(Names names, const char *name, uint32_t *index) {
    for (*index = 0; *index < names.count; ++*index)
        if (strcmp(name_at(names, *index), name) == 0)
            return true;
    return false;
}

/* A name stays with the first that had it. */
static void index_names(json_t *indices, Names names) {
    for (size_t i = 0; i < names.count; i++)
        if (!json_object_get(indices, name_at(names, i)))
            json_object_set_new_nocheck(indices, name_at(names, i), json_integer((json_int_t)i));
}

static Names variant_names(const SceneSummary *summary) {
    return (Names){summary->variants.items, summary->variants.count, sizeof(char *)};
}

void summary_index_names(SceneSummary *summary) {
    summary->camera_indices = json_object();
    summary->variant_indices = json_object();
    index_names(summary->camera_indices, NAMES_OF(summary->cameras, name));
    index_names(summary->camera_indices, NAMES_OF(summary->cameras, alias));
    index_names(summary->variant_indices, variant_names(summary));
}

static bool find_indexed(const json_t *indices, const char *name, uint32_t *index) {
    const json_t *found = json_object_get(indices, name);
    *index = found ? (uint32_t)json_integer_value(found) : SUMMARY_NONE;
    return found;
}

static bool find_by_index(Names names, const char *kind, const char *name, uint32_t *index, Error *error) {
    if (*name && !name[strspn(name, "0123456789")] && strtoull(name, NULL, 10) < names.count) {
        *index = (uint32_t)strtoull(name, NULL, 10);
        return true;
    }
    char *list = string_copy(names.count ? "" : " none");
    for (size_t i = 0; i < names.count && i <= MAX_NAMES_LISTED; i++) {
        const char *known = name_at(names, i);
        char *longer = i == MAX_NAMES_LISTED ? string_format("%s and %zu more", list, names.count - i)
                       : *known              ? string_format("%s%s %zu \"%s\"", list, i ? "," : "", i, known)
                                             : string_format("%s%s %zu", list, i ? "," : "", i);
        free(list);
        list = longer;
    }
    error_set(error, ERROR_INPUT, "no %s \"%s\"; the %s has%s", kind, name,
              strcmp(kind, "scene") == 0 ? "file" : "scene", list);
    free(list);
    return false;
}

bool summary_find_camera(const SceneSummary *summary, const View *view, uint32_t *index, Error *error) {
    if (view->kind != VIEW_CAMERA) {
        *index = view->kind == VIEW_DEFAULT && summary->cameras.count ? 0 : SUMMARY_NONE;
        return true;
    }
    return find_indexed(summary->camera_indices, view->name, index) ||
           find_by_index(NAMES_OF(summary->cameras, name), "camera", view->name, index, error);
}

bool summary_find_variant(const SceneSummary *summary, const char *name, uint32_t *index, Error *error) {
    *index = SUMMARY_NONE;
    return !*name || find_indexed(summary->variant_indices, name, index) ||
           find_by_index(variant_names(summary), "variant", name, index, error);
}

bool summary_find_animation(const SceneSummary *summary, const char *name, uint32_t *index, Error *error) {
    Names names = NAMES_OF(summary->animations, name);
    *index = SUMMARY_NONE;
    return !*name || find_by_name(names, name, index) ||
           find_by_index(names, "animation", name, index, error);
}

bool summary_find_scene(const SceneSummary *summary, const char *name, uint32_t *index, Error *error) {
    Names names = {summary->scenes.items, summary->scenes.count, sizeof(char *)};
    return find_by_name(names, name, index) || find_by_index(names, "scene", name, index, error);
}

void summary_time_range(const SceneSummary *summary, uint32_t playing, double *start, double *end) {
    *start = INFINITY, *end = -INFINITY;
    for (uint32_t i = 0; i < summary->animations.count; i++)
        if (animation_plays(summary, i, playing)) {
            *start = fmin(*start, summary->animations.items[i].start);
            *end = fmax(*end, summary->animations.items[i].end);
        }
    if (*start > *end)
        *start = *end = 0;
}

bool summary_find_playing(const SceneSummary *summary, const Settings *settings, uint32_t *playing,
                          Error *error) {
    if (!summary_find_animation(summary, settings->animation, playing, error))
        return false;
    /* A turn is seamless only while the model keeps still. */
    if (settings->turntable && *playing == PLAY_DEFAULT)
        *playing = PLAY_NOTHING;
    return true;
}

bool summary_frame_range(const SceneSummary *summary, const char *animation, double fps, int32_t *first,
                         int32_t *last, Error *error) {
    const double slack = 0.01; /* of a frame: keys are floats, and miss their frames by a little */
    uint32_t playing;
    if (!summary_find_animation(summary, animation, &playing, error))
        return false;
    double start, end;
    summary_time_range(summary, playing, &start, &end);
    double from = floor(start * fps + slack), to = fmax(from, ceil(end * fps - slack));
    if (from < INT32_MIN || to > INT32_MAX)
        return error_set(error, ERROR_INPUT, "the animation runs from %g to %g s, past any frame number",
                         start, end);
    *first = (int32_t)from;
    *last = (int32_t)to;
    return true;
}

void summary_warn(SceneSummary *summary, const char *format, ...) {
    char line[sizeof(Error)] = "and more warnings besides";
    if (summary->warnings.count < MAX_WARNINGS) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(line, sizeof line, format, arguments);
        va_end(arguments);
    }
    uint32_t index;
    Names warnings = {summary->warnings.items, summary->warnings.count, sizeof(char *)};
    if (!find_by_name(warnings, text_make_printable(line), &index))
        ARRAY_PUSH(&summary->warnings, string_copy(line));
}

void summary_free(SceneSummary *summary) {
    if (!summary)
        return;
    for (size_t i = 0; i < summary->cameras.count; i++) {
        free(summary->cameras.items[i].name);
        free(summary->cameras.items[i].alias);
    }
    for (size_t i = 0; i < summary->animations.count; i++)
        free(summary->animations.items[i].name);
    for (size_t i = 0; i < summary->variants.count; i++)
        free(summary->variants.items[i]);
    for (size_t i = 0; i < summary->warnings.count; i++)
        free(summary->warnings.items[i]);
    for (size_t i = 0; i < summary->scenes.count; i++)
        free(summary->scenes.items[i]);
    free(summary->scenes.items);
    json_decref(summary->camera_indices);
    json_decref(summary->variant_indices);
    free(summary->cameras.items);
    free(summary->animations.items);
    free(summary->variants.items);
    free(summary->warnings.items);
    free(summary);
}
