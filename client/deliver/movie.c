#include "client/deliver/movie.h"

#include <string.h>
#include <unistd.h>

#include "client/deliver/ffmpeg.h"
#include "client/deliver/output.h"
#include "client/deliver/overwrite.h"
#include "client/deliver/pattern.h"
#include "client/folders.h"
#include "common/base/file.h"
#include "common/job/film_layout.h"

typedef struct Choice {
    MovieFormat format;
    const Encoder *encoder;
} Choice;

struct Movies {
    const char *pattern;
    const Job *job;
    const SheafCancel *cancel;
    ClaimedFolder folder;
    ARRAY(Choice) choices; /* a trial takes a moment, and the scenes of a batch mostly share their format */
};

Movies *movies_open(const char *pattern, const Job *job, const SheafCancel *cancel, Error *error) {
    char *first = pattern_path(pattern, job, 0);
    const char *name = basename(first);
    /* The name is cut to leave room for the rest. Frames are known by their tags, so names may coincide. */
    char *stem = string_format("%.*s.%.200s.frames", (int)(name - first), first, name);
    Movies movies = {pattern, job, .cancel = cancel};
    bool claimed = output_make_folder(first, error) && folder_claim(stem, &movies.folder, error);
    free(stem);
    free(first);
    return claimed ? memory_copy(&movies, sizeof movies) : NULL;
}

void movies_close(Movies *movies, bool keep_frames) {
    if (!movies)
        return;
    folder_release(&movies->folder, keep_frames);
    free(movies->choices.items);
    free(movies);
}

static MovieFormat format_of(const Job *job, uint32_t index) {
    Settings settings = job_frame(job, index).settings;
    Region region = film_layout(&settings).region;
    return (MovieFormat){region.width, region.height, settings.fps};
}

static const Encoder *encoder_for(Movies *movies, MovieFormat format, Error *error) {
    for (size_t i = 0; i < movies->choices.count; i++) {
        const MovieFormat *tried = &movies->choices.items[i].format;
        if (tried->width == format.width && tried->height == format.height && tried->fps == format.fps)
            return movies->choices.items[i].encoder;
    }
    const Encoder *encoder = ffmpeg_choose_encoder(movies->folder.path, format, movies->cancel, error);
    if (encoder)
        ARRAY_PUSH(&movies->choices, (Choice){format, encoder});
    return encoder;
}

bool movies_check(Movies *movies, Error *error) {
    const Job *job = movies->job;
    for (size_t i = 0; i < job->series.count; i++)
        if (!encoder_for(movies, format_of(job, job->series.items[i].first_frame), error))
            return false;
    return true;
}

char *movies_frame_path(const Movies *movies, uint32_t index) {
    return string_format("%s/" FFMPEG_FRAME, movies->folder.path, index);
}

/* By a copy, since the pattern may put this movie on another disk than the first. */
static bool put_in_place(const char *made, const char *movie, Error *error) {
    Bytes contents;
    if (!file_map(made, &contents, error))
        return false;
    bool written = overwrite_file(movie, OUTPUT_NAMED, contents, error);
    file_unmap(contents);
    return written;
}

bool movies_make(Movies *movies, uint32_t first_index, const char *comment, Error *error) {
    const char *folder = movies->folder.path;
    char *movie = pattern_path(movies->pattern, movies->job, first_index);
    char *made = string_format("%s/" FFMPEG_MOVIE, folder);
    MovieFormat format = format_of(movies->job, first_index);
    MovieSource source = {first_index, job_series(movies->job, first_index)->frames.count, comment};
    const Encoder *encoder = encoder_for(movies, format, error);
    bool done = ((encoder && ffmpeg_encode(folder, encoder, format, source, movies->cancel, error)) ||
                 error_prefix(error, "%s", movie)) &&
                put_in_place(made, movie, error);
    unlink(made);
    for (uint32_t i = 0; i < source.count && done; i++) {
        char *frame = movies_frame_path(movies, first_index + i);
        unlink(frame);
        free(frame);
    }
    free(made);
    free(movie);
    return done;
}
