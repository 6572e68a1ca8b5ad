#include "worker/denoiser.h"

#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

#include "common/job/film_layout.h"

/* The filter never gives quite 0, which would tint a whole backdrop. */
#define FAINTEST_SHADOW (1.0f / 512)

/* The part of the library's C interface that is used, by result, name and parameters. Handles are opaque. */
#define OIDN_FUNCTIONS(X)                                                                                    \
    X(void *, NewDevice, (int type))                                                                         \
    X(void, SetDeviceBool, (void *device, const char *name, bool value))                                     \
    X(void, CommitDevice, (void *device))                                                                    \
    X(int, GetDeviceError, (void *device, const char **message))                                             \
    X(void, ReleaseDevice, (void *device))                                                                   \
    X(void *, NewFilter, (void *device, const char *type))                                                   \
    X(void, SetSharedFilterImage,                                                                            \
      (void *filter, const char *name, void *pixels, int format, size_t width, size_t height, size_t offset, \
       size_t pixel_stride, size_t row_stride))                                                              \
    X(void, SetFilterBool, (void *filter, const char *name, bool value))                                     \
    X(void, SetFilterProgressMonitorFunction, (void *filter, bool (*go_on)(void *, double), void *data))     \
    X(void, CommitFilter, (void *filter))                                                                    \
    X(void, ExecuteFilter, (void *filter))                                                                   \
    X(void, ReleaseFilter, (void *filter))

enum { OIDN_DEVICE_CPU = 1, OIDN_FORMAT_FLOAT3 = 3, OIDN_OUT_OF_MEMORY = 4, OIDN_CANCELLED = 6 };

static struct {
#define DECLARE(Result, name, parameters) Result(*name) parameters; /* NOLINT(bugprone-macro-parentheses) */
    OIDN_FUNCTIONS(DECLARE)
} oidn;

static Error load_error;

static void load(void) {
    const char *path = getenv("SHEAF_DENOISER");
    void *library = dlopen(path && *path ? path : "libOpenImageDenoise.so.2", RTLD_NOW);
    bool loaded = library;
#define FIND(Result, name, parameters) loaded = loaded && (oidn.name = dlsym(library, "oidn" #name));
    OIDN_FUNCTIONS(FIND)
    if (!loaded)
        error_set(
            &load_error, ERROR_FAILED,
            "no Open Image Denoise 2 (%s): install it, as conda-forge's openimagedenoise for one, and set "
            "SHEAF_DENOISER to its lib/libOpenImageDenoise.so.2",
            dlerror());
}

bool denoiser_available(Error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (load_error.kind)
        *error = load_error;
    return !load_error.kind;
}

static bool check(void *device, Error *error) {
    const char *message = NULL;
    int code = oidn.GetDeviceError(device, &message);
    ErrorKind kind = code == OIDN_OUT_OF_MEMORY ? ERROR_TOO_LARGE
                     : code == OIDN_CANCELLED   ? ERROR_CANCELLED
                                                : ERROR_DEVICE;
    return !code || error_set(error, kind, "Open Image Denoise: %s", message ? message : "failed");
}

static bool go_on(void *cancelled, double progress) {
    (void)progress;
    return !atomic_load((atomic_bool *)cancelled);
}

static void set_image(void *filter, const char *name, FloatImage *frame, uint32_t first_channel) {
    oidn.SetSharedFilterImage(filter, name, frame->pixels + first_channel, OIDN_FORMAT_FLOAT3, frame->width,
                              frame->height, 0, frame->channels * sizeof(float), 0);
}

typedef struct Denoising {
    void *device;
    FloatImage *frame;
    FilmLayout layout;
    atomic_bool *cancelled;
} Denoising;

/* Filters the first three channels of `image`, guided by the frame's albedo and normals. */
static bool run_filter(const Denoising *self, FloatImage *image, Error *error) {
    void *filter = oidn.NewFilter(self->device, "RT");
    if (!check(self->device, error))
        return false;
    set_image(filter, "color", image, 0);
    set_image(filter, "albedo", self->frame, self->layout.albedo);
    set_image(filter, "normal", self->frame, self->layout.normal);
    set_image(filter, "output", image, 0);
    oidn.SetFilterBool(filter, "hdr", true); /* for alpha too: the other mode darkens a noisy shadow */
    oidn.SetFilterProgressMonitorFunction(filter, go_on, self->cancelled);
    oidn.CommitFilter(filter);
    oidn.ExecuteFilter(filter);
    oidn.ReleaseFilter(filter);
    return check(self->device, error);
}

static bool is_zero(const float *three) {
    return three[0] == 0 && three[1] == 0 && three[2] == 0;
}

/* Alpha is filtered as a grey picture, and kept only where the camera saw no model: its outline stays. */
static bool filter_shadow(const Denoising *self, const bool *empty, Error *error) {
    const FloatImage *frame = self->frame;
    size_t count = (size_t)frame->width * frame->height;
    FloatImage grey = {frame->width, frame->height, 3, NEW_ARRAY(float, 3 * count)};
    for (size_t index = 0; index < 3 * count; index++)
        grey.pixels[index] = frame->pixels[index / 3 * frame->channels + 3];
    bool done = run_filter(self, &grey, error);
    for (size_t index = 0; index < count && done; index++) {
        float shadow = grey.pixels[3 * index + 1];
        if (empty[index])
            frame->pixels[index * frame->channels + 3] = shadow < FAINTEST_SHADOW ? 0 : fminf(shadow, 1);
    }
    free(grey.pixels);
    return done;
}

static bool filter_frame(const Denoising *self, const Settings *settings, Error *error) {
    FloatImage *frame = self->frame;
    size_t count = (size_t)frame->width * frame->height;
    bool *empty = NEW_ARRAY(bool, count);
    for (size_t index = 0; index < count && settings->transparent; index++) {
        const float *pixel = frame->pixels + index * frame->channels;
        empty[index] = pixel[3] == 0 || (is_zero(pixel) && is_zero(pixel + self->layout.normal));
    }
    bool done = run_filter(self, frame, error) &&
                (!settings->transparent || !settings->ground || filter_shadow(self, empty, error));
    /* The filter spreads a little light into empty pixels, which would show as a glow in a composite. */
    for (size_t index = 0; index < count; index++)
        if (empty[index])
            memset(frame->pixels + index * frame->channels, 0, 3 * sizeof(float));
    free(empty);
    return done;
}

bool denoise(FloatImage *frame, const Settings *settings, atomic_bool *cancelled, Error *error) {
    if (!denoiser_available(error))
        return false;
    /* On the CPU, the result does not depend on the worker's GPU, and that goes on rendering. */
    void *device = oidn.NewDevice(OIDN_DEVICE_CPU);
    if (!device)
        return check(NULL, error);
    /* Its threads are also those that build hierarchies, and share the cores with the renderer. */
    oidn.SetDeviceBool(device, "setAffinity", false);
    oidn.CommitDevice(device);
    bool done = check(device, error) &&
                filter_frame(&(Denoising){device, frame, film_layout(settings), cancelled}, settings, error);
    oidn.ReleaseDevice(device);
    return done;
}
