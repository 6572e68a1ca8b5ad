#include "client/deliver/output_check.h"

#include <unistd.h>

#include "client/deliver/metadata.h"
#include "client/deliver/movie.h"
#include "client/deliver/overwrite.h"
#include "client/deliver/pattern.h"
#include "client/deliver/tag.h"
#include "common/base/log.h"

/* An earlier fetch of this job wrote it in this role, so it may be kept as it is, even if it is read-only. */
static bool is_from_earlier_fetch(const char *path, OutputRole role, const Hash *token) {
    if (role == OUTPUT_METADATA)
        return file_is_metadata(path);
    return file_is_of_job(path, token) && (role == OUTPUT_NAMED || file_is_raw_frame(path));
}

/* `token` may be NULL. */
static bool check_file(const Job *job, const Hash *token, const char *path, OutputRole role, Error *error) {
    return overwrite_check_input(job, path, error) &&
           (overwrite_check(path, role, error) || (token && is_from_earlier_fetch(path, role, token)));
}

static bool check_files(const OutputOptions *output, const Job *job, const Hash *token, Error *error) {
    bool spared = true;
    for (uint32_t index = 0; index < job->frame_count && spared;
         index += output->movie ? job_series(job, index)->frames.count : 1) {
        char *path = pattern_path(output->pattern, job, index);
        char *raw = pattern_raw_path(path), *json = output_metadata_path(path);
        spared = check_file(job, token, path, OUTPUT_NAMED, error) &&
                 (!output_keeps_raw(output, job) || check_file(job, token, raw, OUTPUT_RAW, error)) &&
                 (!output->metadata || check_file(job, token, json, OUTPUT_METADATA, error));
        free(json);
        free(raw);
        free(path);
    }
    return spared;
}

static bool check_first_folder(const OutputOptions *output, const Job *job, Error *error) {
    char *first = pattern_path(output->pattern, job, 0);
    bool writable = output_make_folder(first, error);
    if (!writable && access(first, F_OK) != 0)
        error_prefix(error, "cannot write %s", first);
    if (!writable)
        error->kind = ERROR_INPUT;
    free(first);
    return writable;
}

static bool check_movies(const OutputOptions *output, const Job *job, const SheafCancel *cancel,
                         Error *error) {
    Movies *movies = movies_open(output->pattern, job, cancel, error);
    bool possible = movies && movies_check(movies, error);
    movies_close(movies, true);
    return possible;
}

static void warn_of_idle_options(const OutputOptions *output, const Job *job) {
    if (job->settings.aovs && output->encoding.format != IMAGE_FORMAT_EXR)
        log_warning("only EXR holds the layers of --aov: %s will lack them", output->pattern);
    if (output->keep_raw && !output_keeps_raw(output, job))
        log_warning("--keep-raw does nothing without --denoise");
    if (output->encoding.quality && output->encoding.format != IMAGE_FORMAT_JPEG)
        log_warning("--quality does nothing but for a JPEG");
    if (output->encoding.look.exposure != 0 && output->encoding.format == IMAGE_FORMAT_EXR)
        log_warning("--exposure does nothing to an EXR, which stays as rendered");
    if (output->movie && job->frame_count == 1)
        log_warning("%s will have one frame: try --turntable 120, or --frames", output->pattern);
}

bool output_check_raw(const Job *job, const char *option, Error *error) {
    return !engine_is_blender(job->settings.engine) ||
           error_set(error, ERROR_INPUT,
                     "%s does not go with the engine %s, which denoises before it composites: render again "
                     "with --denoise=false",
                     option, engine_name(job->settings.engine));
}

bool output_check(const OutputOptions *output, const Job *job, const Hash *token, const SheafCancel *cancel,
                  Error *error) {
    if (output->keep_raw && !output_check_raw(job, "--keep-raw", error))
        return false;
    if (!pattern_check(output->pattern, job, output->movie, output_keeps_raw(output, job), error) ||
        !check_files(output, job, token, error))
        return false;
    warn_of_idle_options(output, job);
    return check_first_folder(output, job, error) &&
           (!output->movie || check_movies(output, job, cancel, error));
}
