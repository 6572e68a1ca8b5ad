#include "worker/denoiser.h"

#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <string.h>
#include <sys/param.h>

#include "common/job/film_layout.h"
#include "worker/blender/installation.h"

/* The filter never gives quite 0 or 1, which would tint a backdrop and leave a model a little transparent. So
 * alpha stays as rendered where all samples within this many pixels agree, */
enum { NOISE_RADIUS = 2 };

/* and where a pixel's own samples agree and the filter would move it by less than this. */
#define ALPHA_SLACK 0.02f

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
    X(void, SetFilterInt, (void *filter, const char *name, int value))                                       \
    X(void, SetFilterProgressMonitorFunction, (void *filter, bool (*go_on)(void *, double), void *data))     \
    X(void, CommitFilter, (void *filter))                                                                    \
    X(void, ExecuteFilter, (void *filter))                                                                   \
    X(void, ReleaseFilter, (void *filter))

enum { OIDN_DEVICE_CPU = 1, OIDN_FORMAT_FLOAT3 = 3, OIDN_OUT_OF_MEMORY = 4, OIDN_CANCELLED = 6 };

static const int OIDN_QUALITIES[] = {[QUALITY_HIGH] = 6, [QUALITY_BALANCED] = 5, [QUALITY_FAST] = 4};

static struct {
#define DECLARE(Result, name, parameters) Result(*name) parameters; /* NOLINT(bugprone-macro-parentheses) */
    OIDN_FUNCTIONS(DECLARE)
} oidn;

#define LIBRARY "libOpenImageDenoise.so.2"

static pthread_mutex_t load_lock = PTHREAD_MUTEX_INITIALIZER;
static Error load_error;

static bool load(const char *path) {
    void *library = dlopen(path, RTLD_NOW);
    bool loaded = library;
#define FIND(Result, name, parameters) loaded = loaded && (oidn.name = dlsym(library, "oidn" #name));
    OIDN_FUNCTIONS(FIND)
    return loaded;
}

static void load_own(void) {
    const char *path = getenv("SHEAF_DENOISER");
    if (!load(path && *path ? path : LIBRARY))
        error_set(
            &load_error, ERROR_FAILED,
            "no Open Image Denoise 2 (%s): install it, as conda-forge's openimagedenoise for one, and set "
            "SHEAF_DENOISER to its lib/" LIBRARY,
            dlerror());
}

bool denoiser_available(Error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_own);
    pthread_mutex_lock(&load_lock);
    bool available = !load_error.kind;
    if (!available)
        *error = load_error;
    pthread_mutex_unlock(&load_lock);
    return available;
}

void denoiser_borrow_from(const char *blender_program) {
    if (denoiser_available(&(Error){0}))
        return;
    Installation installation;
    Paths libraries = {0};
    installation_find(blender_program, &installation, &(Error){0});
    for (size_t i = 0; i < installation.parts.count; i++)
        paths_add_matches(&libraries, installation.parts.items[i],
                          "{.,python3*/*-packages/bpy/lib}/" LIBRARY);
    pthread_mutex_lock(&load_lock);
    for (size_t i = 0; i < libraries.count && load_error.kind; i++)
        if (load(libraries.items[i]))
            load_error.kind = ERROR_NONE;
    pthread_mutex_unlock(&load_lock);
    paths_clear(&libraries);
    installation_clear(&installation);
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
    DenoiserSettings settings;
    atomic_bool *cancelled;
} Denoising;

/* Runs a filter whose images are set, and releases it. */
static bool execute(const Denoising *self, void *filter, Error *error) {
    oidn.SetFilterInt(filter, "quality", OIDN_QUALITIES[self->settings.quality]);
    oidn.SetFilterProgressMonitorFunction(filter, go_on, self->cancelled);
    oidn.CommitFilter(filter);
    oidn.ExecuteFilter(filter);
    oidn.ReleaseFilter(filter);
    return check(self->device, error);
}

/* Filters the first three channels of `image`, guided by the frame's albedo and normals. */
static bool run_filter(const Denoising *self, FloatImage *image, Error *error) {
    void *filter = oidn.NewFilter(self->device, "RT");
    if (!check(self->device, error))
        return false;
    set_image(filter, "color", image, 0);
    if (self->settings.guides != GUIDES_NONE)
        set_image(filter, "albedo", self->frame, self->layout.aovs[AOV_ALBEDO]);
    if (self->settings.guides == GUIDES_ALBEDO_NORMAL)
        set_image(filter, "normal", self->frame, self->layout.aovs[AOV_NORMAL]);
    set_image(filter, "output", image, 0);
    oidn.SetFilterBool(filter, "hdr", true); /* for alpha too: the other mode darkens a noisy shadow */
    oidn.SetFilterBool(filter, "cleanAux", self->settings.prefilter != PREFILTER_FAST);
    return execute(self, filter, error);
}

static bool prefilter(const Denoising *self, const char *name, Aov guide, Error *error) {
    void *filter = oidn.NewFilter(self->device, "RT");
    if (!check(self->device, error))
        return false;
    set_image(filter, name, self->frame, self->layout.aovs[guide]);
    set_image(filter, "output", self->frame, self->layout.aovs[guide]);
    return execute(self, filter, error);
}

/* It may leave the frame's guides filtered too. */
static bool filter_colour(const Denoising *self, Error *error) {
    DenoiserGuides noisy =
        self->settings.prefilter == PREFILTER_ACCURATE ? self->settings.guides : GUIDES_NONE;
    return (noisy == GUIDES_NONE || prefilter(self, "albedo", AOV_ALBEDO, error)) &&
           (noisy != GUIDES_ALBEDO_NORMAL || prefilter(self, "normal", AOV_NORMAL, error)) &&
           run_filter(self, self->frame, error);
}

/* What the samples in and near a pixel met, as a set. The ground's shadow is no model. */
enum { NOT_CLEAR = 1, NOT_OPAQUE = 2, MODEL_LEFT = 4, MODEL_RIGHT = 8, MODEL_ABOVE = 16, MODEL_BELOW = 32 };

static bool is_zero(const float *three) {
    return three[0] == 0 && three[1] == 0 && three[2] == 0;
}

/* On which sides of the pixel at `at` and `row` the one at `x` and `y` lies, if they are in line. */
static int sides_toward(size_t x, size_t y, size_t at, size_t row) {
    int across = (x <= at ? MODEL_LEFT : 0) | (x >= at ? MODEL_RIGHT : 0),
        down = (y <= row ? MODEL_ABOVE : 0) | (y >= row ? MODEL_BELOW : 0);
    return (y == row ? across : 0) | (x == at ? down : 0);
}

/* Whether it shows the model, or its samples only happened to miss it. */
static bool is_within_model(uint8_t near) {
    return (near & MODEL_LEFT && near & MODEL_RIGHT) || (near & MODEL_ABOVE && near & MODEL_BELOW);
}

/* For each pixel, what the samples within NOISE_RADIUS met. Free it. */
static uint8_t *survey_coverage(const FloatImage *frame, const FilmLayout *layout) {
    uint8_t *near = NEW_ARRAY(uint8_t, (size_t)frame->width * frame->height);
    const float *pixel = frame->pixels;
    for (size_t y = 0; y < frame->height; y++) {
        for (size_t x = 0; x < frame->width; x++, pixel += frame->channels) {
            bool model = !is_zero(pixel) || !is_zero(pixel + layout->aovs[AOV_NORMAL]);
            int met = (pixel[3] > 0 ? NOT_CLEAR : 0) | (pixel[3] < 1 ? NOT_OPAQUE : 0);
            for (size_t row = y - MIN(y, NOISE_RADIUS); row <= y + NOISE_RADIUS && row < frame->height; row++)
                for (size_t at = x - MIN(x, NOISE_RADIUS); at <= x + NOISE_RADIUS && at < frame->width; at++)
                    near[row * frame->width + at] |= met | (model ? sides_toward(x, y, at, row) : 0);
        }
    }
    return near;
}

static float choose_alpha(float raw, float filtered, uint8_t near) {
    bool noisy = near & NOT_CLEAR && near & NOT_OPAQUE;
    if (!noisy || ((raw == 0 || raw == 1) && fabsf(filtered - raw) < ALPHA_SLACK))
        return raw;
    return fminf(fmaxf(filtered, 0), 1);
}

/* Alpha is filtered as a grey picture, with the same guides as the colour, so that the two agree. */
static bool filter_with_alpha(const Denoising *self, bool ground, Error *error) {
    FloatImage *frame = self->frame;
    size_t count = (size_t)frame->width * frame->height;
    uint8_t *near = survey_coverage(frame, &self->layout);
    FloatImage grey = {frame->width, frame->height, 3, NEW_ARRAY(float, 3 * count)};
    for (size_t index = 0; index < 3 * count; index++)
        grey.pixels[index] = frame->pixels[index / 3 * frame->channels + 3];
    bool done = filter_colour(self, error) && run_filter(self, &grey, error);
    for (size_t index = 0; index < count && done; index++) {
        float *pixel = frame->pixels + index * frame->channels;
        pixel[3] = choose_alpha(pixel[3], grey.pixels[3 * index + 1], near[index]);
        /* The filter spreads a little light into empty pixels, which would show as a glow in a composite. */
        if (pixel[3] == 0 || (ground && !is_within_model(near[index])))
            memset(pixel, 0, 3 * sizeof(float));
    }
    free(grey.pixels);
    free(near);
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
    Denoising self = {device, frame, film_layout(settings), settings->denoiser, cancelled};
    bool done =
        check(device, error) && (settings->transparent ? filter_with_alpha(&self, settings->ground, error)
                                                       : filter_colour(&self, error));
    oidn.ReleaseDevice(device);
    return done;
}
