#include "client/plan/own_settings.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

static uint32_t samples_of(const SheafOptions *options, const SourceDefaults *own) {
    return own && own->samples && !sheaf_options_is_set(options, "samples")
               ? MIN(own->samples, FRAME_MAX_SAMPLES)
               : options->plan.settings.samples;
}

void own_settings_fill_series(const SheafOptions *options, const Source *source, Series *series) {
    const SourceDefaults *own = source->defaults;
    const Settings *settings = &options->plan.settings;
    double own_fps = own ? own->fps : source->fps;
    series->fps = own_fps && !sheaf_options_is_set(options, "fps") ? own_fps : settings->fps;
    series->transparent = own && !sheaf_options_is_set(options, "transparent") && own->transparent;
    series->samples = sheaf_options_is_set(options, "samples") ? 0 : samples_of(options, own);
    if (engine_is_blender(source->engine)) {
        series->may_split = source->blend->may_split;
        series->needs_finishing = source->blend->needs_finishing || settings->denoise;
    }
    if (source->project)
        series->compositing = (Compositing){source->project->snapshots.items[0].root, source->blend->passes};
}

Sampling own_settings_sampling(const SheafOptions *options, const SourceDefaults *own) {
    const Settings *settings = &options->plan.settings;
    Sampling sampling = settings->sampling;
    if (!own)
        return sampling;
    if (!sheaf_options_is_set(options, "bounces"))
        sampling.bounces = own->sampling.bounces;
    if (!sheaf_options_is_set(options, "bounces") && !sheaf_options_is_set(options, "bounces-by-kind"))
        memcpy(sampling.bounces_by_kind, own->sampling.bounces_by_kind, sizeof sampling.bounces_by_kind);
    if (settings->clamp == CLAMP_AUTOMATIC && !sheaf_options_is_set(options, "cycles-clamp"))
        memcpy(sampling.cycles_clamp, own->sampling.cycles_clamp, sizeof sampling.cycles_clamp);
    if (!sheaf_options_is_set(options, "filter"))
        sampling.filter = own->sampling.filter;
    if (!sheaf_options_is_set(options, "filter-width"))
        sampling.filter_width = own->sampling.filter_width;
    return sampling;
}

void own_settings_merge(const SheafOptions *options, const SourceDefaults *own, bool is_first, Job *job) {
    Settings *settings = &job->settings;
    uint32_t samples = samples_of(options, own);
    settings->samples = is_first ? samples : MIN(settings->samples, samples);
    if (!sheaf_options_is_set(options, "samples") && !sheaf_options_is_set(options, "noise-threshold")) {
        double threshold = own ? fmin(own->noise_threshold, 1) : 0;
        settings->noise_threshold = is_first ? threshold : fmin(settings->noise_threshold, threshold);
    }
    if (own)
        settings->min_samples = MAX(settings->min_samples, own->min_samples);
    if (own && (is_first || (own->denoise && !settings->denoise)))
        settings->denoiser = own->denoiser;
    if (own && !sheaf_options_is_set(options, "denoise"))
        settings->denoise |= own->denoise;
}

Strings own_settings_overridden(const SheafOptions *options) {
    Strings names = {0};
    for (const Field *field = SETTINGS_TABLE; field->name; field++)
        if (sheaf_options_is_set(options, field->name) ||
            (strcmp(field->name, "transparent") == 0 && options->plan.settings.transparent))
            ARRAY_PUSH(&names, field->name);
    if (options->plan.source.allow_missing)
        ARRAY_PUSH(&names, "allow-missing");
    return names;
}

bool own_settings_check_for_blender(const SheafOptions *options, Engine engine, Error *error) {
    static const char *const REFUSED[][2] = {
        {"variant", "a .blend has no variants"},
        {"animation", "it plays the file's own timeline"},
        {"fps", "it plays the file at its own rate"},
    };
    for (size_t i = 0; i < COUNT_OF(REFUSED); i++) {
        const char *name = REFUSED[i][0];
        bool is_for_movie = options->output.movie && strcmp(name, "fps") == 0;
        if (sheaf_options_is_set(options, name) && !is_for_movie)
            return error_set(error, ERROR_INPUT, "--%s does not go with the engine %s: %s", name,
                             engine_name(engine), REFUSED[i][1]);
    }
    static const char *const OF_PATH_TRACERS[] = {"bounces",      "bounces-by-kind", "clamp",
                                                  "cycles-clamp", "filter",          "noise-threshold",
                                                  "seed",         "denoise",         "ground"};
    for (size_t i = 0; i < COUNT_OF(OF_PATH_TRACERS) && engine == ENGINE_EEVEE; i++)
        if (sheaf_options_is_set(options, OF_PATH_TRACERS[i]))
            return error_set(
                error, ERROR_INPUT,
                "--%s does not go with the engine eevee, which traces no paths: leave it out, or give --engine cycles",
                OF_PATH_TRACERS[i]);
    return true;
}
