#include "client/deliver/ffmpeg.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/image/encode.h"
#include "common/job/field.h"

#define FRAME_PATTERN "%07d.png" /* FFMPEG_FRAME, as ffmpeg spells it */
#define TRIAL_FRAME "trial.png"

/* For an encoder that takes no quality: about what x264 spends at ours on a noisy render. Small pictures need
 * more for each pixel, hence the floor. */
#define BITS_PER_PIXEL 0.5
#define MIN_BIT_RATE 2e6
#define MAX_BIT_RATE 240e6 /* H.264's level 5.2 */

/* Between looks at whether ffmpeg has ended: short beside the time that it takes to start. */
#define POLL_SECONDS 0.01

struct Encoder {
    const char *name;
    const char *option, *quality; /* with no quality, the option takes a bit rate */
};

/* H.264 plays everywhere. Builds that leave out GPL code have OpenH264 at best, but all have MPEG-4 Part 2.
 */
static const Encoder ENCODERS[] = {
    {"libx264", "-crf", "18"},
    {"libopenh264", "-b:v", NULL},
    {"mpeg4", "-q:v", "2"},
};

/* `complaints` is a file that holds what ffmpeg has written to standard error. */
static bool wait_for_ffmpeg(pid_t child, int complaints, const SheafCancel *cancel, Error *error) {
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0)
        if (!sheaf_cancel_sleep(cancel, POLL_SECONDS, error)) {
            kill(child, SIGKILL);
            waitpid(child, &status, 0);
            return false;
        }
    if (status == 0)
        return true;
    char first[256] = "";
    if (pread(complaints, first, sizeof first - 1, 0) <= 0)
        return error_set(error, ERROR_FAILED, "ffmpeg failed");
    return error_set(error, ERROR_FAILED, "ffmpeg failed: %.*s", (int)strcspn(first, "\n"), first);
}

static bool run_ffmpeg(const char *folder, const char *const *arguments, const SheafCancel *cancel,
                       Error *error) {
    int complaints = memfd_create("ffmpeg", MFD_CLOEXEC);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, complaints, STDERR_FILENO);
    posix_spawn_file_actions_addchdir_np(&actions, folder);
    pid_t child;
    int failure = posix_spawnp(&child, "ffmpeg", &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    bool ran = failure ? error_set(error, ERROR_INPUT,
                                   "a movie needs ffmpeg, which cannot be run (%s): install it, or "
                                   "write frames with -o frame-####.png",
                                   strerror(failure))
                       : wait_for_ffmpeg(child, complaints, cancel, error);
    close(complaints);
    return ran;
}

static ValueText number_text(double number) {
    return numbers_format(&number, 1, ',');
}

/* The pixel format, the even size and the colour tags are what every player takes. An odd frame repeats its
 * last row or column. The first filter does nothing but to a trial's one pixel. */
static bool encode(const char *folder, const char *input, const Encoder *encoder, MovieFormat format,
                   MovieSource source, const SheafCancel *cancel, Error *error) {
    char *filters = string_format(
        "scale=%u:%u,pad=ceil(iw/2)*2:ceil(ih/2)*2,fillborders=right=%u:bottom=%u,scale=out_color_matrix=bt709",
        format.width, format.height, format.width % 2, format.height % 2);
    char *comment = string_format("comment=%s", source.comment);
    double bit_rate = BITS_PER_PIXEL * format.width * format.height * format.fps;
    ValueText bits = number_text(round(fmin(fmax(bit_rate, MIN_BIT_RATE), MAX_BIT_RATE)));
    ValueText rate = number_text(format.fps), first = number_text(source.first),
              count = number_text(source.count);
    /* clang-format off */
    const char *arguments[] = {
        "ffmpeg", "-nostdin", "-v", "error", "-y",
        "-f", "image2", "-framerate", rate.text, "-start_number", first.text, "-i", input,
        "-frames:v", count.text, "-vf", filters, "-pix_fmt", "yuv420p",
        "-c:v", encoder->name, encoder->option, encoder->quality ? encoder->quality : bits.text,
        "-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "iec61966-2-1",
        "-metadata", comment, "-movflags", "+faststart", FFMPEG_MOVIE, NULL,
    };
    /* clang-format on */
    bool encoded = run_ffmpeg(folder, arguments, cancel, error);
    free(comment);
    free(filters);
    return encoded;
}

bool ffmpeg_encode(const char *folder, const Encoder *encoder, MovieFormat format, MovieSource source,
                   const SheafCancel *cancel, Error *error) {
    return encode(folder, FRAME_PATTERN, encoder, format, source, cancel, error);
}

static bool write_trial_frame(const char *path, Error *error) {
    Picture pixel = {.image = {1, 1, 4, (float[]){0, 0, 0, 1}}};
    EncodedImage png = {0};
    bool written = image_encode(&pixel, &(Encoding){.format = IMAGE_FORMAT_PNG}, &png, error) &&
                   file_replace(path, png.data, png.size, 0600, error);
    free(png.data);
    return written;
}

static const Encoder *try_encoders(const char *folder, MovieFormat format, const SheafCancel *cancel,
                                   Error *error) {
    for (const Encoder *encoder = ENCODERS; encoder < ENCODERS + COUNT_OF(ENCODERS); encoder++) {
        if (encode(folder, TRIAL_FRAME, encoder, format, (MovieSource){0, 1, ""}, cancel, error))
            return encoder;
        if (error->kind != ERROR_FAILED)
            return NULL;
    }
    error->kind = ERROR_INPUT;
    error_prefix(error,
                 "this ffmpeg makes no %ux%u movie with libx264, libopenh264 or mpeg4; install another, or "
                 "write frames with -o frame-####.png",
                 format.width, format.height);
    return NULL;
}

const Encoder *ffmpeg_choose_encoder(const char *folder, MovieFormat format, const SheafCancel *cancel,
                                     Error *error) {
    char *frame = string_format("%s/" TRIAL_FRAME, folder),
         *movie = string_format("%s/" FFMPEG_MOVIE, folder);
    const Encoder *encoder =
        write_trial_frame(frame, error) ? try_encoders(folder, format, cancel, error) : NULL;
    unlink(frame);
    unlink(movie);
    free(frame);
    free(movie);
    return encoder;
}
