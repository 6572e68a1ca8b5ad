#include <string.h>

#include "client/import/blend_report.h"
#include "common/base/file.h"
#include "common/base/text.h"

static bool map_result(const Conversion *conversion, const char *name, Bytes *bytes, Error *error) {
    char *path = string_format("%s/%s", conversion->folder, name);
    bool mapped = file_map(path, bytes, error);
    free(path);
    return mapped;
}

/* The report has each as the text of its setting. */
static bool read_sampling(json_t *options, SourceDefaults *own, Error *error) {
    Settings settings = settings_default();
    const char *name;
    json_t *text;
    json_object_foreach(options, name, text) {
        const Field *field = fields_find(SETTINGS_TABLE, name);
        field = field ? field : fields_find(ENGINE_TABLE, name);
        if (field && json_is_string(text) && !field_parse(field, json_string_value(text), &settings, error))
            return false;
    }
    own->sampling = settings.sampling;
    own->min_samples = settings.min_samples;
    own->denoiser = settings.denoiser;
    return true;
}

static bool read_defaults(Source *source, const Conversion *conversion, Error *error) {
    SourceDefaults *own = source->defaults = NEW(SourceDefaults);
    Region *region = &own->region;
    int transparent, denoise;
    json_t *sampling;
    if (json_unpack(json_object_get(conversion->report, "defaults"),
                    "{s:i s:i s:[iiii] s:F s:i s:i s:i s:i s:b s:i s:i s:F s:b s:o}", "width", &own->width,
                    "height", &own->height, "region", &region->x, &region->y, &region->width, &region->height,
                    "fps", &own->fps, "frame", &own->frame, "first_frame", &own->first_frame, "last_frame",
                    &own->last_frame, "frame_step", &own->frame_step, "transparent", &transparent, "samples",
                    &own->samples, "seed", &own->seed, "noise_threshold", &own->noise_threshold, "denoise",
                    &denoise, "sampling", &sampling) != 0)
        return error_set(error, ERROR_FAILED, "Blender did not report the scene's settings");
    own->transparent = transparent;
    own->denoise = denoise;
    return read_sampling(sampling, own, error) && map_result(conversion, "grade", &own->grade, error) &&
           map_result(conversion, "view-table", &own->view_table, error);
}

static char *line_of(const json_t *text) {
    return json_is_string(text) ? text_make_printable(string_copy(json_string_value(text))) : NULL;
}

static Lines lines_of(const json_t *texts) {
    Lines lines = {0};
    for (size_t i = 0; json_is_string(json_array_get(texts, i)); i++)
        ARRAY_PUSH(&lines, line_of(json_array_get(texts, i)));
    return lines;
}

static BlendFacts facts_of(const json_t *report, BlenderVersion version) {
    return (BlendFacts){.version = version,
                        .findings = lines_of(json_object_get(report, "findings")),
                        .engine_note = line_of(json_object_get(report, "engine_note")),
                        .scene = line_of(json_object_get(report, "scene")),
                        .scenes = lines_of(json_object_get(report, "scenes")),
                        .view_layers = lines_of(json_object_get(report, "view_layers")),
                        .may_split = json_is_true(json_object_get(report, "may_split")),
                        .needs_finishing = json_is_true(json_object_get(report, "needs_finishing")),
                        .composites = json_is_true(json_object_get(report, "composites")),
                        .needs_scripts = json_is_true(json_object_get(report, "needs_scripts")),
                        .file_count = json_array_size(json_object_get(report, "files"))};
}

/* The report has them as the text of the setting. */
static bool read_passes(const json_t *report, BlendFacts *facts, Error *error) {
    const char *text = json_string_value(json_object_get(report, "passes"));
    Settings settings = {0};
    bool valid = !text || !*text || field_parse(fields_find(ENGINE_TABLE, "passes"), text, &settings, error);
    facts->passes = settings.compositing.passes;
    return valid;
}

bool blend_report_read(Source *source, const Conversion *conversion, Error *error) {
    const char *engine;
    BlenderVersion version;
    if (json_unpack(conversion->report, "{s:s s:[ii]}", "engine", &engine, "version", &version.major,
                    &version.minor) != 0)
        return error_set(error, ERROR_FAILED, "Blender did not report the scene's engine");
    for (Engine each = ENGINE_SHEAF; each <= ENGINE_EEVEE; each++)
        if (strcmp(engine, engine_name(each)) == 0)
            source->engine = each;
    source->blend = NEW(BlendFacts);
    *source->blend = facts_of(conversion->report, version);
    return read_passes(conversion->report, source->blend, error) && read_defaults(source, conversion, error);
}
