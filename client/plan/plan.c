#include "client/plan/plan.h"

#include <string.h>
#include <unistd.h>

#include "client/plan/batch.h"
#include "client/plan/views.h"
#include "common/base/log.h"
#include "common/image/decode.h"

static bool read_environment_map(Plan *plan, const char *path, Error *error) {
    Settings *settings = &plan->job->settings;
    Bytes file;
    if (!input_read(path, &file, error))
        return error_prefix(error, "--env");
    bool valid = float_image_check(file, &(FloatImage){0}, error) || error_prefix(error, "%s", path);
    if (valid) {
        settings->environment = ENVIRONMENT_MAP;
        settings->environment_map = hash_of(file.data, file.size);
        plan_assets_add_range(plan->assets, &settings->environment_map, path, 0, file.size);
        ARRAY_PUSH(&plan->job->inputs, input_fingerprint(file));
    }
    input_free(file);
    return valid;
}

static bool read_environment(Plan *plan, const char *text, Error *error) {
    Settings *settings = &plan->job->settings;
    if (!text || field_parse(fields_find(SETTINGS_TABLE, "env"), text, settings, error))
        return true;
    /* What is not there and does not end as a map does was meant as a colour or a word. */
    if (access(text, F_OK) != 0 && !strcasestr(text, ".hdr") && !strcasestr(text, ".exr"))
        return false;
    return read_environment_map(plan, text, error);
}

static bool read_poses(ShotRequest *request, Hashes *inputs, Error *error) {
    const Arguments *arguments = request->arguments;
    const PlanOptions *options = request->options;
    if (arguments_given(arguments, "eye")) {
        View view = options->pose;
        view.kind = VIEW_POSE;
        if (options->cameras.count)
            return error_set(error, ERROR_INPUT, "give --camera or --eye, not both");
        if (!view_check(&view, error))
            return false;
        ARRAY_PUSH(&request->poses, view);
    } else if (arguments_given(arguments, "target") ||
               (arguments_given(arguments, "fov") && !options->views)) {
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

static void check_elevation_is_used(const Arguments *arguments, const Job *job) {
    for (size_t i = 0; i < job->views.count; i++)
        if (job->views.items[i].kind == VIEW_AUTOMATIC)
            return;
    if (arguments_given(arguments, "elevation"))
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

Plan *plan_new(const Arguments *arguments, const PlanOptions *options, Error *error) {
    Plan *plan = NEW(Plan);
    plan->job = job_new();
    plan->job->settings = options->settings;
    ShotRequest request = {arguments, .options = options};
    SceneList paths = {0};
    const Strings *roots = &options->source.asset_roots;
    plan->assets = plan_assets_new(error);
    bool valid = plan->assets && asset_roots_check(roots->items, roots->count, error) &&
                 read_poses(&request, &plan->job->inputs, error) &&
                 read_environment(plan, options->environment, error) &&
                 scene_list_read(&arguments->operands, &paths, error) &&
                 shots_check_count(&request, paths.count, error) &&
                 batch_add(plan, &request, &paths, error) && job_seal(plan->job, error);
    if (valid) {
        check_elevation_is_used(arguments, plan->job);
        plan_assets_list(plan->assets, &plan->job->assets);
        sort_inputs(&plan->job->inputs);
        name_job(plan->job, paths.count);
        plan->scene_count = paths.count;
    }
    scene_list_free(&paths);
    free(request.poses.items);
    if (valid)
        return plan;
    plan_free(plan);
    return NULL;
}

void plan_free(Plan *plan) {
    if (!plan)
        return;
    plan_assets_free(plan->assets);
    job_free(plan->job);
    free(plan);
}
