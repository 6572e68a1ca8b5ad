#include "cli/plan/plan.h"

#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/interrupt.h"
#include "cli/plan/scene_list.h"
#include "cli/plan/shots.h"
#include "cli/plan/views.h"
#include "common/base/log.h"
#include "common/base/parallel.h"
#include "common/base/text.h"
#include "common/image/decode.h"
#include "common/scene/input.h"

typedef struct Opening {
    const SceneList *paths;
    const SourceOptions *options;
    Source **sources; /* NULL for one that failed */
    Error *errors;
} Opening;

static Name name_from(const char *text, size_t length) {
    Name name = {0};
    memcpy(name.text, text, strnlen(text, MIN(length, NAME_SIZE - 1)));
    text_make_printable(name.text);
    return name;
}

static Name scene_name(const char *path) {
    const char *file = basename(path), *dot = strrchr(file, '.');
    return name_from(file, dot && dot != file ? (size_t)(dot - file) : strlen(file));
}

/* Many sites call every model scene.gltf, and tell them apart by their folders. */
static Name folder_name(const char *path) {
    char *folder = string_format("%.*s.", (int)(basename(path) - path), path),
         *whole = realpath(folder, NULL);
    Name name = name_from(whole && whole[1] ? basename(whole) : "_", NAME_SIZE);
    free(whole);
    free(folder);
    return name;
}

static Hash add_file(Plan *plan, Bytes bytes) {
    BundleAsset asset = {hash_of(bytes.data, bytes.size), bytes};
    ARRAY_PUSH(&plan->assets, asset);
    return asset.hash;
}

static bool read_environment(Plan *plan, const char *text, Error *error) {
    Settings *settings = &plan->job->settings;
    if (!text || field_parse(fields_find(SETTINGS_TABLE, "env"), text, settings, error))
        return true;
    /* What is not there and does not end as a map does was meant as a colour or a word. */
    if (access(text, F_OK) != 0 && !strcasestr(text, ".hdr") && !strcasestr(text, ".exr"))
        return false;
    if (!input_map(text, &plan->environment_file, error))
        return error_prefix(error, "--env");
    if (!float_image_check(plan->environment_file, &(FloatImage){0}, error))
        return error_prefix(error, "%s", text);
    settings->environment = ENVIRONMENT_MAP;
    settings->environment_map = add_file(plan, plan->environment_file);
    return true;
}

static bool read_poses(ShotRequest *request, Error *error) {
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
    return !options->views || views_read(options->views, options->pose.fov, &request->poses, error);
}

static void open_scene(void *context, size_t index) {
    Opening *opening = context;
    Error *error = &opening->errors[index];
    if (!interrupt_check(error))
        return;
    opening->sources[index] = source_open(opening->paths->items[index], opening->options, error);
    if (!opening->sources[index] && opening->paths->count > 1)
        log_error("%s", error->message);
}

static bool add_scene(Plan *plan, const ShotRequest *request, const char *path, const Source *source,
                      Error *error) {
    const Bundle *bundle = source->bundle;
    Series common = {bundle->assets[0].hash, .name = scene_name(path), .folder = folder_name(path)};
    if (source->defaults && source->defaults->world.size && !request->options->environment)
        common.world = add_file(plan, source->defaults->world);
    if (!shots_add(plan->job, request, source, common, error))
        return error_prefix(error, "%s", path);
    for (size_t i = 0; i < bundle->asset_count; i++)
        ARRAY_PUSH(&plan->assets, bundle->assets[i]);
    for (size_t i = 0; i < bundle->summary->warnings.count; i++)
        log_warning("%s: %s", path, bundle->summary->warnings.items[i]);
    return true;
}

static bool add_scenes(Plan *plan, const ShotRequest *request, const SceneList *paths, Error *error) {
    Opening opening = {paths, &request->options->source, NEW_ARRAY(Source *, paths->count),
                       NEW_ARRAY(Error, paths->count)};
    parallel_for(paths->count, open_scene, &opening);
    plan->sources.items = opening.sources;
    plan->sources.count = paths->count;
    for (size_t i = 0; i < paths->count; i++) {
        Error *problem = &opening.errors[i];
        if (opening.sources[i] && add_scene(plan, request, paths->items[i], opening.sources[i], problem))
            continue;
        if (opening.sources[i] && paths->count > 1)
            log_error("%s", problem->message);
        ARRAY_PUSH(&plan->job->left_out, name_from(problem->message, NAME_SIZE));
        *error = *problem;
    }
    free(opening.errors);
    if (!plan->job->series.count && paths->count > 1)
        error_set(error, ERROR_INPUT, "none of the %zu scenes can be rendered", paths->count);
    return interrupt_check(error) && plan->job->series.count;
}

static void list_assets(Plan *plan) {
    BundleAsset *assets = plan->assets.items;
    qsort(assets, plan->assets.count, sizeof *assets, hash_compare);
    for (size_t i = 0; i < plan->assets.count; i++)
        if (!i || !hash_equal(&assets[i].hash, &assets[i - 1].hash))
            ARRAY_PUSH(&plan->job->assets, assets[i].hash);
}

/* Models of one set often share their textures, so each is listed once. */
static void list_inputs(Plan *plan, const char *views) {
    Hashes all = {0};
    Hash fingerprint;
    if (views && input_fingerprint_named(views, &fingerprint))
        ARRAY_PUSH(&all, fingerprint);
    if (plan->environment_file.size)
        ARRAY_PUSH(&all, input_fingerprint(plan->environment_file));
    for (size_t i = 0; i < plan->sources.count; i++) {
        const Source *source = plan->sources.items[i];
        for (size_t k = 0; source && k < source->bundle->inputs.count; k++)
            ARRAY_PUSH(&all, source->bundle->inputs.items[k]);
    }
    if (all.count)
        qsort(all.items, all.count, sizeof(Hash), hash_compare);
    for (size_t i = 0; i < all.count; i++)
        if (!i || !hash_equal(&all.items[i], &all.items[i - 1]))
            ARRAY_PUSH(&plan->job->inputs, all.items[i]);
    free(all.items);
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
    bool valid = read_poses(&request, error) && read_environment(plan, options->environment, error) &&
                 scene_list_read(&arguments->operands, &paths, error) &&
                 add_scenes(plan, &request, &paths, error) && job_seal(plan->job, error);
    if (valid) {
        check_elevation_is_used(arguments, plan->job);
        list_assets(plan);
        list_inputs(plan, options->views);
        name_job(plan->job, paths.count);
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
    for (size_t i = 0; i < plan->sources.count; i++)
        if (plan->sources.items[i])
            source_free(plan->sources.items[i]);
    file_unmap(plan->environment_file);
    free(plan->sources.items);
    free(plan->assets.items);
    job_free(plan->job);
    free(plan);
}

bool plan_read_asset(void *plan, const Hash *hash, Bytes *bytes, Error *error) {
    const Plan *self = plan;
    const BundleAsset *asset =
        bsearch(hash, self->assets.items, self->assets.count, sizeof *asset, hash_compare);
    if (!asset)
        return error_set(error, ERROR_INPUT, "the farm has no asset %s", hash_text(hash).text);
    *bytes = asset->bytes;
    return true;
}
