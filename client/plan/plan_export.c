#include "client/plan/plan_export.h"

#include <string.h>
#include <unistd.h>

#include "client/cancel.h"
#include "client/import/blend_report.h"
#include "client/import/ongoing.h"
#include "client/import/sheaf/sheaf_file.h"
#include "client/import/survey.h"
#include "client/plan/engine_choice.h"
#include "common/base/log.h"
#include "common/base/text.h"
#include "common/job/job_extension.h"

/* An extension costs a commit and two round trips, which small frames should share. But its first frame waits
 * for all of it to be sent, so it takes no more frames once it has so many, or so many bytes. */
enum { EXTENSION_FRAMES = 256, EXTENSION_BYTES = 4 << 20 };

bool plan_may_precede_export(const ShotRequest *request, size_t scene_count) {
    const PlanOptions *options = request->options;
    bool needs_bounds = survey_needs_bounds(&options->settings, request->poses.items, request->poses.count);
    for (size_t i = 0; i < options->cameras.count; i++)
        needs_bounds |= strcmp(options->cameras.items[i], "auto") == 0;
    return scene_count == 1 && options->frames && !needs_bounds;
}

/* A file's fingerprint would miss an edit in its middle, which its date shows. */
static Hash stamp_of(const SceneFiles *files) {
    struct {
        Hash earlier, fingerprint;
        struct timespec saved;
    } chain = {0};
    for (size_t i = 0; i < scene_files_count(files); i++) {
        const SceneFile *file = scene_files_at(files, i);
        if (file->scratch)
            continue;
        chain.fingerprint = file->fingerprint;
        chain.saved = file->status.st_mtim;
        chain.earlier = hash_of(&chain, sizeof chain);
    }
    return chain.earlier;
}

void plan_keep_export(SheafPlan *plan, Source *source) {
    plan->exporting = source;
    plan->files_stamp = stamp_of(source->files);
}

/* Blender has read the .blend and its libraries whole, so their author may go on working. */
static bool check_files_unchanged(const SceneFiles *files, Error *error) {
    for (size_t i = 1; i < scene_files_count(files); i++) {
        const SceneFile *file = scene_files_at(files, i);
        if (file->kind != FILE_LIBRARY && !scene_file_check_unchanged(file, error))
            return false;
    }
    return true;
}

/* The parts that will make one extension. */
typedef struct Parts {
    SheafPlan *plan;
    Hashes roots, assets;
    size_t size;
} Parts;

static size_t next_index(const Parts *parts) {
    return job_extent(parts->plan->job).frames + parts->roots.count;
}

static int32_t next_frame(const Parts *parts) {
    return frame_list_number(&parts->plan->job->series.items[0].frames, (uint32_t)next_index(parts));
}

/* Free it. */
static char *next_path(const Parts *parts) {
    return string_format("%s/" BLEND_LATER_PART, ongoing_folder(parts->plan->exporting->ongoing),
                         next_frame(parts));
}

static bool take_asset(void *context, const Hash *hash, Bytes bytes, Error *error) {
    Parts *parts = context;
    if (!plan_assets_add_bytes(parts->plan->assets, hash, bytes, error))
        return false;
    plan_assets_list(parts->plan->assets, hash, &parts->assets);
    parts->size += bytes.size;
    return true;
}

static bool wants_more(const Parts *parts) {
    return next_index(parts) < parts->plan->job->snapshots.count && parts->roots.count < EXTENSION_FRAMES &&
           parts->size < EXTENSION_BYTES;
}

/* Takes those that are there. One that fails adds nothing. */
static bool take_parts(Parts *parts, Error *error) {
    bool taken = true;
    for (bool is_there = true; is_there && taken && wants_more(parts);) {
        char *path = next_path(parts);
        size_t listed = parts->assets.count;
        Hash root;
        is_there = access(path, F_OK) == 0;
        taken = !is_there || sheaf_file_read_part(path, take_asset, parts, &root, error);
        if (is_there && taken) {
            ARRAY_PUSH(&parts->roots, root);
            unlink(path);
        } else {
            parts->assets.count = listed;
        }
        free(path);
    }
    return taken;
}

/* Until it is there, or the converter has ended. It fails only on cancellation. */
static bool await_part(const Parts *parts, const SheafCancel *cancel, Error *error) {
    char *path = next_path(parts);
    while (ongoing_is_pending(parts->plan->exporting->ongoing, path) &&
           sheaf_cancel_sleep(cancel, ONGOING_POLL_SECONDS, error))
        continue;
    free(path);
    return cancel_check(cancel, error);
}

/* For a converter that has ended before its last part. Returns false. */
static bool explain_early_end(Ongoing *ongoing, Error *error) {
    json_t *report = ongoing_end(ongoing, error);
    if (report)
        error_set(error, ERROR_FAILED, "Blender left it out");
    json_decref(report);
    return false;
}

static bool has_line(const Lines *lines, const char *line) {
    for (size_t i = 0; i < lines->count; i++)
        if (strcmp(lines->items[i], line) == 0)
            return true;
    return false;
}

/* Under --engine sheaf, only the first frame has been surveyed before the job began. */
static void tell_of_later_losses(Source *source) {
    json_t *report = ongoing_end(source->ongoing, &(Error){0});
    const json_t *findings = json_object_get(report, "findings");
    for (size_t i = 0; json_is_string(json_array_get(findings, i)); i++) {
        char *line = text_make_printable(string_copy(json_string_value(json_array_get(findings, i))));
        if (!has_line(&source->blend->findings, line))
            log_warning("%s: " ENGINE_LOSS "%s", scene_files_at(source->files, 0)->path, line);
        free(line);
    }
    json_decref(report);
}

static void end_export(SheafPlan *plan) {
    source_free(plan->exporting);
    plan->exporting = NULL;
}

static void extend_with(const Parts *parts) {
    Job *job = parts->plan->job;
    Extension extension = {job_extent(job),
                           {(const uint8_t *)parts->roots.items, parts->roots.count * HASH_SIZE},
                           {(const uint8_t *)parts->assets.items, parts->assets.count * HASH_SIZE}};
    if (parts->roots.count && !job_extend(job, &extension, &(Error){0}))
        abort();
}

bool plan_take_exported(SheafPlan *plan, const SheafCancel *cancel, Error *error) {
    if (!plan->exporting) {
        *error = plan->export_failure;
        return false;
    }
    Parts parts = {.plan = plan};
    if (!await_part(&parts, cancel, error))
        return false;
    bool taken = take_parts(&parts, error) &&
                 (parts.roots.count || explain_early_end(plan->exporting->ongoing, error));
    if (parts.roots.count && !check_files_unchanged(plan->exporting->files, error)) {
        parts.roots.count = 0;
        taken = false;
    }
    if (!taken) {
        error_prefix(error, "frame %d could not be exported", next_frame(&parts));
        plan->export_failure = *error;
    }
    extend_with(&parts);
    if (!plan->job->snapshots_to_come)
        tell_of_later_losses(plan->exporting);
    if (!taken || !plan->job->snapshots_to_come)
        end_export(plan);
    free(parts.roots.items);
    free(parts.assets.items);
    return parts.roots.count;
}
