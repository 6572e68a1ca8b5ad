#include "client/deliver/output.h"

#include <libgen.h>
#include <string.h>
#include <unistd.h>

#include "common/base/file.h"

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
    return output->keep_raw && (job->settings.denoise || job->composited_series);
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
