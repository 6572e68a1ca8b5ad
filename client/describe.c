/* sheaf_scene_describe: what a scene holds, as JSON. */
#include <jansson.h>

#include "client/import/source.h"
#include "client/import/survey.h"
#include "client/options.h"
#include "client/plan/engine_choice.h"
#include "client/plan/outside_files.h"
#include "common/base/text.h"

static json_t *json_strings(char *const *strings, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_string(strings[i]));
    return list;
}

static json_t *describe_cameras(const SceneSummary *summary) {
    json_t *list = json_array();
    for (size_t i = 0; i < summary->cameras.count; i++) {
        const CameraSummary *camera = &summary->cameras.items[i];
        json_array_append_new(list, json_pack("{s:s s:s s:o}", "name", camera->name, "projection",
                                              camera->orthographic ? "orthographic" : "perspective", "aspect",
                                              camera->aspect > 0 ? json_real(camera->aspect) : json_null()));
    }
    return list;
}

static json_t *describe_animations(const SceneSummary *summary) {
    json_t *list = json_array();
    for (size_t i = 0; i < summary->animations.count; i++) {
        const AnimationSummary *animation = &summary->animations.items[i];
        json_array_append_new(list, json_pack("{s:s s:f s:f}", "name", animation->name, "start_s",
                                              animation->start, "end_s", animation->end));
    }
    return list;
}

/* The path and the kind of each file that the scene takes from outside its folders. */
static json_t *describe_outside_files(const SceneFiles *files) {
    json_t *list = json_array();
    for (size_t i = 0; i < scene_files_count(files); i++) {
        const SceneFile *file = scene_files_at(files, i);
        char *path = text_make_printable(string_copy(file->path));
        if (file->outside)
            json_array_append_new(list,
                                  json_pack("{s:s s:s}", "path", path, "kind", file_kind_name(file->kind)));
        free(path);
    }
    return list;
}

static json_t *describe_outside_places(const SceneFiles *files) {
    json_t *list = json_array();
    OutsidePlaces places = outside_places_of(files);
    for (size_t i = 0; i < places.count; i++) {
        OutsidePlace *place = &places.items[i];
        json_array_append_new(list,
                              json_pack("{s:s s:s s:I}", "path", text_make_printable(place->path), "kind",
                                        file_kind_name(place->kind), "files", (json_int_t)place->count));
    }
    outside_places_free(&places);
    return list;
}

static uint64_t bundle_size(const Bundle *bundle) {
    uint64_t size = 0;
    for (size_t i = 0; i < bundle->asset_count; i++)
        size += bundle->assets[i].bytes.size;
    return size;
}

static json_t *describe_settings(const SourceDefaults *own) {
    return json_pack("{s:i s:i s:f s:i s:i s:i s:i s:b s:i s:b}", "width", own->width, "height", own->height,
                     "fps", own->fps, "frame", own->frame, "first_frame", own->first_frame, "last_frame",
                     own->last_frame, "frame_step", own->frame_step, "transparent", own->transparent,
                     "samples", own->samples, "denoise", own->denoise);
}

/* The keys about the engine are those of a job's status. */
static json_t *describe_blend(const BlendFacts *blend, Engine engine) {
    bool is_blender = engine_is_blender(engine);
    json_t *notes = json_strings(&blend->engine_note, blend->engine_note ? 1 : 0);
    for (size_t i = 0; i < blend->findings.count && !is_blender; i++)
        json_array_append_new(notes, json_sprintf(ENGINE_LOSS "%s", blend->findings.items[i]));
    return json_pack("{s:s s:o s:o s:s? s:o s:o s:I}", "blender", blender_version_text(blend->version).text,
                     "engine_reasons",
                     json_strings(blend->findings.items, is_blender ? blend->findings.count : 0),
                     "engine_notes", notes, "scene", blend->scene, "scenes",
                     json_strings(blend->scenes.items, blend->scenes.count), "view_layers",
                     json_strings(blend->view_layers.items, blend->view_layers.count), "files",
                     (json_int_t)blend->file_count);
}

static json_t *describe(const Source *source) {
    const SceneSummary *summary = source->bundle->summary;
    const double *lower = summary->lower, *upper = summary->upper;
    json_t *object = json_pack(
        "{s:I s:I s:I s:I s:I s:I s:I s:I s:I s:I s:{s:[fff] s:[fff]} s:o s:o s:o s:o}", "triangles",
        (json_int_t)summary->triangles, "instanced_triangles", (json_int_t)summary->instanced_triangles,
        "points", (json_int_t)summary->curve_points, "meshes", (json_int_t)summary->meshes, "instances",
        (json_int_t)summary->instances, "materials", (json_int_t)summary->materials, "images",
        (json_int_t)summary->images, "texture_pixels", (json_int_t)summary->texture_pixels, "lights",
        (json_int_t)summary->lights, "bytes", (json_int_t)bundle_size(source->bundle), "bounds", "lower",
        lower[0], lower[1], lower[2], "upper", upper[0], upper[1], upper[2], "cameras",
        describe_cameras(summary), "animations", describe_animations(summary), "variants",
        json_strings(summary->variants.items, summary->variants.count), "warnings",
        json_strings(summary->warnings.items, summary->warnings.count));
    json_object_set_new(object, "outside_files", describe_outside_files(source->files));
    json_object_set_new(object, "outside_places", describe_outside_places(source->files));
    const Snapshot *snapshots = source->bundle->snapshots.items;
    size_t count = source->bundle->snapshots.count;
    if (count > 1)
        json_object_set_new(object, "snapshots",
                            json_pack("{s:I s:i s:i}", "count", (json_int_t)count, "first_frame",
                                      snapshots[0].frame, "last_frame", snapshots[count - 1].frame));
    if (summary->scenes.count > 1) {
        json_object_set_new(object, "scenes", json_strings(summary->scenes.items, summary->scenes.count));
        json_object_set_new(object, "scene", json_string(summary->scenes.items[summary->scene]));
    }
    if (source->defaults)
        json_object_set_new(object, "settings", describe_settings(source->defaults));
    json_object_set_new(object, "engine", json_string(engine_name(source->engine)));
    if (source->blend)
        json_object_update_new(object, describe_blend(source->blend, source->engine));
    return object;
}

char *sheaf_scene_describe(const char *path, const SheafOptions *options, SheafError *error) {
    Source *source = engine_open_source(path, &options->plan.source, false, error);
    if (!source)
        return NULL;
    if (!survey_check(source, error)) {
        error_prefix(error, "%s", path);
        source_free(source);
        return NULL;
    }
    json_t *description = describe(source);
    char *text = json_dumps(description, JSON_COMPACT);
    if (!text)
        error_set(error, ERROR_INPUT, "%s: has a name or a number that JSON cannot hold", path);
    json_decref(description);
    source_free(source);
    return text;
}
