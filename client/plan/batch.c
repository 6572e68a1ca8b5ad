#include "client/plan/batch.h"

#include <jansson.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/param.h>

#include "client/cancel.h"
#include "client/plan/engine_choice.h"
#include "client/plan/metering.h"
#include "client/plan/outside_files.h"
#include "client/plan/own_settings.h"
#include "client/plan/plan_export.h"
#include "client/plan/snapshots.h"
#include "common/base/cancel_point.h"
#include "common/base/log.h"
#include "common/base/parallel.h"
#include "common/base/text.h"

typedef struct Batch {
    const ShotRequest *request;
    const SceneList *paths;
    bool all_to_cycles; /* as in a BatchMemory */
    atomic_size_t opened;
    atomic_bool failed; /* as a whole, and so no more scenes are opened */

    pthread_mutex_t lock;
    pthread_cond_t turn_ended;
    /* The rest belongs to the thread that has the scene at `turn`. */
    size_t turn;
    SheafPlan *plan;
    EngineChoice choice;
    MeteringReport metering;
    uint64_t frame_count;
    json_t *told; /* as keys: the outside files and the lines that the user has been told of */
    Error *error; /* the batch's failure, else the latest scene's */
} Batch;

Name name_from(const char *text, size_t length) {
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

static bool add_assets(SheafPlan *plan, const Bundle *bundle, Error *error) {
    for (const BundleAsset *asset = bundle->assets; asset < bundle->assets + bundle->asset_count; asset++) {
        if (asset->path)
            plan_assets_add_range(plan->assets, &asset->hash, asset->path, asset->offset, asset->bytes);
        else if (!plan_assets_add_bytes(plan->assets, &asset->hash, asset->bytes, error))
            return false;
    }
    for (size_t i = 0; i < bundle->inputs.count; i++)
        ARRAY_PUSH(&plan->job->inputs, bundle->inputs.items[i]);
    return true;
}

static void list_project(SheafPlan *plan, const Snapshot *project) {
    plan_assets_list(plan->assets, &project->root, &plan->job->assets);
    for (size_t i = 0; i < project->assets.count; i++)
        plan_assets_list(plan->assets, &project->assets.items[i], &plan->job->assets);
}

/* Puts in the job's list what the frames of a scene's first series need, which its other series share.
 * `first_frame` is that series' first index in the job. */
static void list_assets(SheafPlan *plan, const Source *source, const Series *series, uint32_t first_frame) {
    const Bundle *bundle = source->bundle;
    Hashes *list = &plan->job->assets;
    uint32_t count = series->snapshots ? series->frames.count - plan->job->snapshots_to_come : 1;
    for (uint32_t i = 0; i < count; i++) {
        Milestone before = {first_frame + i, (uint32_t)list->count};
        const Snapshot *snapshot = snapshots_find(bundle, frame_list_number(&series->frames, i));
        if (source->project && i == 0)
            list_project(plan, source->project->snapshots.items);
        plan_assets_list(plan->assets, &snapshot->root, list);
        for (size_t j = 0; j < snapshot->assets.count; j++) {
            plan_assets_list(plan->assets, &snapshot->assets.items[j], list);
            if (series->snapshots)
                plan_assets_mark_unchecked(plan->assets, &snapshot->assets.items[j],
                                           &scene_files_at(source->files, 0)->status, snapshot->frame);
        }
        if (before.frames && list->count > before.assets)
            ARRAY_PUSH(&plan->job->milestones, before);
    }
}

/* A batch that has to begin again does not repeat itself. */
static bool is_news(Batch *batch, const char *key) {
    return !json_object_get(batch->told, key) &&
           json_object_set_new_nocheck(batch->told, key, json_null()) == 0;
}

static void tell(Batch *batch, LogLevel level, const char *path, const char *kind, const char *text) {
    char *line = string_format("%s: %s%s", path, kind, text);
    if (is_news(batch, line))
        log_write(level, "%s", line);
    free(line);
}

static void tell_of_losses(Batch *batch, const char *path, const Source *source) {
    const BlendFacts *blend = source->blend;
    if (blend && blend->engine_note)
        tell(batch, LOG_LEVEL_INFO, path, "", blend->engine_note);
    for (size_t i = 0; blend && source->engine == ENGINE_SHEAF && i < blend->findings.count; i++)
        tell(batch, LOG_LEVEL_WARNING, path, ENGINE_LOSS, blend->findings.items[i]);
    for (size_t i = 0; i < source->bundle->summary->warnings.count; i++)
        tell(batch, LOG_LEVEL_WARNING, path, "", source->bundle->summary->warnings.items[i]);
}

static void list_outside_files(Batch *batch, const char *path, const SceneFiles *files) {
    OutsidePlaces places = outside_places_of(files);
    for (size_t i = 0; i < places.count; i++) {
        const OutsidePlace *place = &places.items[i];
        if (!is_news(batch, place->path))
            continue;
        if (place->count > 1)
            log_info("%s takes %zu %s files from outside its folder, in %s", path, place->count,
                     file_kind_name(place->kind), place->path);
        else
            log_info("%s takes %s from outside its folder: %s", path, file_kind_description(place->kind),
                     place->path);
    }
    outside_places_free(&places);
}

/* A failure here is the whole batch's. */
static bool check_engine(Batch *batch, const char *path, const Source *source, Error *error) {
    bool fits = engine_choice_admit(&batch->choice, path, source, error) &&
                (!engine_is_blender(source->engine) ||
                 own_settings_check_for_blender(batch->request->given, source->engine, error));
    if (!fits)
        batch->failed = true;
    return fits;
}

static bool add_source(Batch *batch, const ShotRequest *request, const char *path, const Source *source,
                       Error *error) {
    SheafPlan *plan = batch->plan;
    Series common = {.name = scene_name(path), .folder = folder_name(path)};
    size_t first_series = plan->job->series.count;
    uint32_t first_frame = (uint32_t)batch->frame_count;
    Metering metering = metering_of(request, source);
    metering_report_add(&batch->metering, request, metering);
    common.exposure = metering.exposure;
    if (!shots_add(plan->job, request, source, common, metering.light_scale, &batch->frame_count, error)) {
        batch->failed = batch->frame_count > JOB_MAX_FRAMES;
        return error_prefix(error, "%s", path);
    }
    if (!add_assets(plan, source->bundle, error) ||
        (source->project && !add_assets(plan, source->project, error))) {
        batch->failed = true;
        return false;
    }
    list_assets(plan, source, &plan->job->series.items[first_series], first_frame);
    list_outside_files(batch, path, source->files);
    tell_of_losses(batch, path, source);
    engine_choice_record(&batch->choice, plan->job, batch->paths->count > 1 ? common.name.text : NULL,
                         source);
    if (source->blend)
        plan->local_blender = source->blend->version;
    return true;
}

static bool add_variant(Batch *batch, const char *path, const char *name, Error *error) {
    PlanOptions options = *batch->request->options;
    ShotRequest request = *batch->request;
    request.options = &options;
    request.source.variants = options.variants = (Strings){.items = &name, .count = 1};
    Source *source = source_open(path, &request.source, error);
    bool added = source && add_source(batch, &request, path, source, error);
    source_free(source);
    return added;
}

/* A USD variant may change anything, so each is imported as a scene of its own. */
static bool add_scene(Batch *batch, const char *path, const Source *source, Error *error) {
    const Strings *wanted = &batch->request->options->variants;
    bool wants_several = wanted->count > 1 || (wanted->count && strcmp(wanted->items[0], "all") == 0);
    if (!source->holds_one_variant || !wants_several)
        return add_source(batch, batch->request, path, source, error);
    Names names = {0};
    bool added = shots_choose_variants(wanted, source->bundle->summary, &names, error) ||
                 error_prefix(error, "%s", path);
    for (size_t i = 0; added && i < names.count; i++)
        added = add_variant(batch, path, names.items[i].text, error);
    free(names.items);
    /* Its earlier variants are in the job, which must not pass for all that was asked. */
    if (!added && batch->paths->count == 1)
        batch->failed = true;
    return added;
}

/* `source` is NULL where it could not be opened, and `problem` then says why. */
static void take_turn(Batch *batch, const char *path, const Source *source, Error *problem) {
    if (!cancel_check(batch->request->cancel, batch->error))
        batch->failed = true;
    if (batch->failed ||
        (source && check_engine(batch, path, source, problem) && add_scene(batch, path, source, problem)))
        return;
    *batch->error = *problem;
    if (!batch->failed && batch->paths->count > 1 && is_news(batch, problem->message))
        log_error("%s", problem->message);
    ARRAY_PUSH(&batch->plan->job->left_out, name_from(problem->message, NAME_SIZE));
}

/* It counts the scenes itself, as waiting for a turn is safe only if they are begun in order. */
static void open_next_scene(void *context, size_t unused) {
    (void)unused;
    Batch *batch = context;
    if (batch->failed)
        return;
    size_t index = batch->opened++;
    const char *path = batch->paths->items[index];
    Error problem;
    Source *source = engine_open_source(path, &batch->request->source, batch->all_to_cycles, &problem);

    pthread_mutex_lock(&batch->lock);
    while (batch->turn != index)
        pthread_cond_wait(&batch->turn_ended, &batch->lock);
    take_turn(batch, path, source, &problem);
    batch->turn++;
    pthread_cond_broadcast(&batch->turn_ended);
    pthread_mutex_unlock(&batch->lock);
    if (source && source->ongoing)
        plan_keep_export(batch->plan, source);
    else
        source_free(source);
}

bool batch_add(SheafPlan *plan, const ShotRequest *request, const SceneList *paths, BatchMemory *memory,
               Error *error) {
    Batch batch = {request,
                   paths,
                   memory->all_to_cycles,
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .turn_ended = PTHREAD_COND_INITIALIZER,
                   .plan = plan,
                   .told = memory->told,
                   .error = error};
    const atomic_bool *callers_flag = cancel_flag();
    cancel_flag_set(cancel_own_flag(request->cancel));
    parallel_for(paths->count, open_next_scene, &batch);
    cancel_flag_set(callers_flag);
    memory->all_to_cycles = batch.choice.cycles_would_do;
    if (batch.failed)
        return false;
    if (!plan->job->series.count)
        return paths->count > 1 &&
               error_set(error, ERROR_INPUT, "none of the %zu scenes can be rendered", paths->count);
    metering_report_log(&batch.metering);
    engine_choice_finish(&batch.choice, plan->job, plan->local_blender.major);
    return true;
}
