#include "client/deliver/output.h"

#include <libgen.h>
#include <string.h>
#include <unistd.h>

#include "cli/options/command.h"
#include "client/deliver/metadata.h"
#include "client/deliver/movie.h"
#include "client/deliver/overwrite.h"
#include "client/deliver/pattern.h"
#include "client/deliver/tag.h"
#include "common/base/file.h"
#include "common/base/log.h"
#include "common/scene/input.h"

#define AT(member) offsetof(OutputOptions, member)

const Field OUTPUT_OPTIONS[] = {
    {"output", "OUT", &VALUE_TEXT, AT(pattern), .letter = 'o',
     .help = "A name that ends in .exr, .png, .jpg or .mp4. #### or %04d stands for the frame, and {scene}, "
             "{folder}, {camera} and {variant} for its names"},
    {"bits", "8|16|32", &VALUE_COUNT, AT(encoding.bits),
     .help = "For each channel: 16 gives a half-float EXR or a 16-bit PNG", 8, 32},
    {"quality", "N", &VALUE_COUNT, AT(encoding.quality), .help = "Of a JPEG, from 1 to 100; 92 if left out",
     1, 100},
    {"metadata", NULL, &VALUE_FLAG, AT(metadata),
     .help = "Write each frame's camera matrices and settings beside it, as NAME.json"},
    {"keep-raw", NULL, &VALUE_FLAG, AT(keep_raw),
     .help = "Beside each denoised frame, write it as it was rendered, as NAME.raw.EXT"},
    {0},
};

enum { MOVIE_BITS = 8 };

typedef struct Format {
    const char *extension;
    ImageFormat format;
    bool movie;
} Format;

static const Format *format_of(const char *pattern) {
    static const Format FORMATS[] = {
        {".exr", IMAGE_FORMAT_EXR, false},  {".png", IMAGE_FORMAT_PNG, false},
        {".jpg", IMAGE_FORMAT_JPEG, false}, {".jpeg", IMAGE_FORMAT_JPEG, false},
        {".mp4", IMAGE_FORMAT_PNG, true},
    };
    const char *extension = strrchr(pattern, '.');
    for (size_t i = 0; extension && i < COUNT_OF(FORMATS); i++)
        if (strcasecmp(extension, FORMATS[i].extension) == 0)
            return &FORMATS[i];
    return NULL;
}

bool output_settle(OutputOptions *output, Error *error) {
    if (!output->pattern)
        return error_set(error, ERROR_INPUT, "say where to write with -o, as in -o picture.png");
    const Format *format = format_of(output->pattern);
    if (!format)
        return error_set(error, ERROR_INPUT, "%s: the name must end in .exr, .png, .jpg or .mp4",
                         output->pattern);
    Encoding *encoding = &output->encoding;
    if (!image_format_holds(format->format, encoding->bits) || (format->movie && encoding->bits > MOVIE_BITS))
        return error_set(error, ERROR_INPUT, "%s cannot have --bits %u: EXR has 32 or 16, and PNG 8 or 16",
                         format->extension, encoding->bits);
    encoding->format = format->format;
    output->movie = format->movie;
    if (output->movie && (output->metadata || output->keep_raw))
        return error_set(error, ERROR_INPUT,
                         "--metadata and --keep-raw write beside images, not beside a movie");
    return true;
}

bool output_keeps_raw(const OutputOptions *output, const Job *job) {
    return output->keep_raw && job->settings.denoise;
}

char *output_metadata_path(const char *path) {
    return string_format("%.*s.json", (int)(strrchr(path, '.') - path), path);
}

bool output_make_folder(const char *path, Error *error) {
    char *copy = string_copy(path);
    const char *folder = dirname(copy);
    char *within = string_format("%s/.", folder); /* so that a file in its place is named as one */
    bool made = folder_make(folder, 0777, error) &&
                (access(within, W_OK | X_OK) == 0 || error_from_errno(error, ERROR_DISK, "%s", folder));
    free(within);
    free(copy);
    return made;
}

/* chair.png is as likely a name for the texture of chair.gltf as for its picture. */
static bool check_is_no_input(const Job *job, const char *path, Error *error) {
    InputFile *file = job->inputs.count ? input_open(path, &(Error){0}) : NULL;
    if (!file)
        return true;
    Hash fingerprint = input_fingerprint_file(file);
    input_close(file);
    return !bsearch(&fingerprint, job->inputs.items, job->inputs.count, sizeof(Hash), hash_compare) ||
           error_set(error, ERROR_INPUT,
                     "%s is one of this job's inputs, and would be overwritten; give -o another name", path);
}

/* `token` may be NULL. */
static bool check_file(const Job *job, const Hash *token, const char *path, OutputRole role, Error *error) {
    return check_is_no_input(job, path, error) &&
           (overwrite_check(path, role, error) ||
            (token && (role == OUTPUT_METADATA ? file_is_metadata(path) : file_is_of_job(path, token))));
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

static bool check_movies(const OutputOptions *output, const Job *job, Error *error) {
    Movies *movies = movies_open(output->pattern, job, error);
    bool possible = movies && movies_check(movies, error);
    movies_close(movies, true);
    return possible;
}

static void warn_of_idle_options(const OutputOptions *output, const Job *job) {
    if (job->settings.aovs && output->encoding.format != IMAGE_FORMAT_EXR)
        log_warning("only EXR holds the layers of --aov: %s will lack them", output->pattern);
    if (output->keep_raw && !job->settings.denoise)
        log_warning("--keep-raw does nothing without --denoise");
    if (output->encoding.quality && output->encoding.format != IMAGE_FORMAT_JPEG)
        log_warning("--quality does nothing but for a JPEG");
    if (output->encoding.look.exposure != 0 && output->encoding.format == IMAGE_FORMAT_EXR)
        log_warning("--exposure does nothing to an EXR, which stays as rendered");
    if (output->movie && job->frame_count == 1)
        log_warning("%s will have one frame: try --turntable 120, or --frames", output->pattern);
}

bool output_check_for_fetch(const OutputOptions *output, const Job *job, const Hash *token, Error *error) {
    if (!pattern_check(output->pattern, job, output->movie, output_keeps_raw(output, job), error) ||
        !check_files(output, job, token, error))
        return false;
    warn_of_idle_options(output, job);
    return check_first_folder(output, job, error) && (!output->movie || check_movies(output, job, error));
}

bool output_check(const OutputOptions *output, const Job *job, Error *error) {
    return output_check_for_fetch(output, job, NULL, error);
}
