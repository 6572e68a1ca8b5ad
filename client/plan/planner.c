#include "client/plan/planner.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "client/deliver/output_check.h"
#include "client/import/image_conversion.h"
#include "client/options.h"
#include "client/plan/batch.h"
#include "client/plan/own_settings.h"
#include "client/plan/plan_export.h"
#include "client/plan/views.h"
#include "common/base/log.h"
#include "common/image/decode.h"

static bool add_environment_map(SheafPlan *plan, const char *path, Bytes file, Error *error) {
    EncodedImage converted;
    if (!image_convert(file, USE_ENVIRONMENT, &converted, error))
        return error_prefix(error, "%s", path);
    Bytes map = converted.data ? (Bytes){converted.data, converted.size} : file;
    Hash *hash = &plan->job->settings.environment_map;
    *hash = hash_of(map.data, map.size);
    bool added = float_image_check(map, &(FloatImage){0}, error) || error_prefix(error, "%s", path);
    if (added && converted.data)
        added = plan_assets_add_bytes(plan->assets, hash, map, error);
    else if (added)
        plan_assets_add_range(plan->assets, hash, path, 0, map);
    free(converted.data);
    return added;
}

static bool read_environment_map(SheafPlan *plan, const char *path, Error *error) {
    Settings *settings = &plan->job->settings;
    Bytes file;
    if (!input_read(path, &file, error))
        return error_prefix(error, "--env");
    bool valid = add_environment_map(plan, path, file, error);
    if (valid) {
        settings->environment = ENVIRONMENT_MAP;
        plan_assets_list(plan->assets, &settings->environment_map, &plan->job->assets);
        ARRAY_PUSH(&plan->job->inputs, input_fingerprint(file));
    }
    input_free(file);
    return valid;
}

static bool read_environment(SheafPlan *plan, const char *text, Error *error) {
    Settings *settings = &plan->job->settings;
    if (!text || field_parse(fields_find(SETTINGS_TABLE, "env"), text, settings, error))
        return true;
    /* What is not there and has no extension was meant as a colour or a word. */
    const char *dot = strrchr(text, '.');
    if (access(text, F_OK) != 0 && !(dot && isalpha((unsigned char)dot[1])))
        return false;
    return read_environment_map(plan, text, error);
}

static bool read_poses(ShotRequest *request, Hashes *inputs, Error *error) {
    const PlanOptions *options = request->options;
    if (sheaf_options_is_set(request->given, "eye")) {
        View view = options->pose;
        view.kind = VIEW_POSE;
        if (options->cameras.count)
            return error_set(error, ERROR_INPUT, "give --camera or --eye, not both");
        if (!view_check(&view, error))
            return false;
        ARRAY_PUSH(&request->poses, view);
    } else if (sheaf_options_is_set(request->given, "target") ||
               (sheaf_options_is_set(request->given, "fov") && !options->views)) {
        return error_set(error, ERROR_INPUT, "--target and --fov go with --eye");
    }
    return !options->views || views_read(options->views, options->pose.fov, &request->poses, inputs, error);
}

/* Models of one set often share their textures, so each is listed once. */
static void sort_inputs(Hashes *inputs) {
    if (!inputs->count)
        return;
    qsort(inputs->items, inputs->count, sizeof(Hash), hash_compare);
    size_t kept = 1;
    for (size_t i = 1; i < inputs->count; i++)
        if (!hash_equal(&inputs->items[i], &inputs->items[kept - 1]))
            inputs->items[kept++] = inputs->items[i];
    inputs->count = kept;
}

static void check_elevation_is_used(const ShotRequest *request, const Job *job) {
    for (size_t i = 0; i < job->views.count; i++)
        if (job->views.items[i].kind == VIEW_AUTOMATIC)
            return;
    if (sheaf_options_is_set(request->given, "elevation"))
        log_warning("--elevation does nothing but for an automatic camera: add --camera auto");
}

static void name_job(Job *job, size_t scene_count) {
    job->name = job->series.items[0].name;
    if (scene_count > 1) {
        char *name = string_format("%.200s and %zu more", job->name.text, scene_count - 1);
        job->name = name_from(name, NAME_SIZE);
        free(name);
    }
}

/* A turntable's frames count from 0, and the scene plays on while it turns. Free the text. */
static char *frames_to_import(const PlanOptions *options) {
    bool is_listed = options->frames && strcmp(options->frames, "all") != 0;
    if (options->settings.turntable && !is_listed)
        return string_format("0-%u", options->settings.turntable - 1);
    return options->frames ? string_copy(options->frames) : NULL;
}

static bool add_scenes(SheafPlan *plan, BatchMemory *memory, const SheafCancel *cancel, Error *error) {
    const SheafOptions *given = plan->options;
    const PlanOptions *options = &given->plan;
    ShotRequest request = {options, given, options->source, .cancel = cancel,
                           .is_metered = given->output.encoding.look.is_metered};
    char *frames = frames_to_import(options);
    request.source.frames = frames;
    request.source.shutter = sheaf_options_is_set(given, "shutter") ? &options->settings.shutter : NULL;
    request.source.fps = sheaf_options_is_set(given, "fps") ? options->settings.fps : 0;
    request.source.variants = options->variants;
    request.source.given = own_settings_overridden(given);
    SceneList paths = {0};
    const Strings *roots = &options->source.asset_roots;
    plan->job->settings = options->settings;
    plan->assets = plan_assets_new(error);
    bool valid = plan->assets && asset_roots_check(roots->items, roots->count, error) &&
                 read_poses(&request, &plan->job->inputs, error) &&
                 read_environment(plan, options->environment, error) &&
                 scene_list_read(given->scenes.items, given->scenes.count, &paths, error) &&
                 shots_check_count(&request, paths.count, error);
    request.source.in_parts = plan_may_precede_export(&request, paths.count);
    valid = valid && batch_add(plan, &request, &paths, memory, error) && job_seal(plan->job, error);
    if (valid) {
        check_elevation_is_used(&request, plan->job);
        sort_inputs(&plan->job->inputs);
        name_job(plan->job, paths.count);
        plan->scene_count = paths.count;
        if (job_uses_blender(plan->job) && sheaf_options_is_set(given, "blender-version"))
            plan->job->settings.blender.version = options->blender_version;
    }
    scene_list_free(&paths);
    free(request.poses.items);
    free(request.source.given.items);
    free(frames);
    return valid;
}

/* What the output implies for what is rendered. */
static bool settle_options(SheafOptions *options, Error *error) {
    OutputOptions *output = &options->output;
    /* A backdrop shows only where the environment does not. */
    options->plan.settings.transparent |= output->encoding.look.has_backdrop;
    if (output->pattern && !output_settle(output, error))
        return false;
    if (output->movie && !options->plan.frames)
        options->plan.frames = "all";
    return true;
}

static SheafPlan *attempt_plan(const SheafOptions *options, BatchMemory *memory, const SheafCancel *cancel,
                               Error *error) {
    SheafPlan *plan = NEW(SheafPlan);
    plan->options = options_copy(options);
    plan->job = job_new();
    OutputOptions *output = &plan->options->output;
    if (!settle_options(plan->options, error) || !add_scenes(plan, memory, cancel, error) ||
        (output->pattern && !output_check(output, plan->job, NULL, cancel, error))) {
        sheaf_plan_free(plan);
        return NULL;
    }
    return plan;
}

SheafPlan *plan_new(const SheafOptions *options, const SheafCancel *cancel, Error *error) {
    BatchMemory memory = {.told = json_object()};
    SheafPlan *plan = attempt_plan(options, &memory, cancel, error);
    if (!plan && memory.all_to_cycles)
        plan = attempt_plan(options, &memory, cancel, error);
    json_decref(memory.told);
    return plan;
}

static bool label_job(Job *job, const SheafOptions *options, Error *error) {
    const JobOptions *labels = &options->job;
    if (labels->name.text[0])
        job->name = labels->name;
    job->submitter = submitter_name();
    job->priority = labels->priority;
    job->look = options->output.encoding.look;
    for (size_t i = 0; i < labels->tags.count; i++) {
        ARRAY_PUSH(&job->tags, (Name){0});
        if (!name_set(&job->tags.items[i], labels->tags.items[i], "--tag", error))
            return false;
    }
    return job_seal(job, error);
}

SheafPlan *sheaf_plan_new(const SheafOptions *options, const SheafCancel *cancel, SheafError *error) {
    SheafPlan *plan = plan_new(options, cancel, error);
    if (!plan || label_job(plan->job, plan->options, error))
        return plan;
    sheaf_plan_free(plan);
    return NULL;
}

void sheaf_plan_free(SheafPlan *self) {
    if (!self)
        return;
    source_free(self->exporting);
    plan_assets_free(self->assets);
    job_free(self->job);
    sheaf_options_free(self->options);
    free(self);
}

uint32_t sheaf_plan_frame_count(const SheafPlan *self) {
    return self->job->frame_count;
}

size_t sheaf_plan_scene_count(const SheafPlan *self) {
    return self->scene_count;
}

size_t sheaf_plan_left_out_count(const SheafPlan *self) {
    return self->job->left_out.count;
}
