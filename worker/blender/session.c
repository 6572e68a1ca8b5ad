#include "worker/blender/session.h"

#include <string.h>

#include "common/base/log.h"
#include "common/image/encode.h"
#include "common/job/settings_json.h"
#include "worker/blender/kernel_cache.h"
#include "worker/blender/project_files.h"
#include "worker/blender/spawn.h"
#include "worker/processors.h"
#include "worker/render/environment.h"

/* Every frame may bring the same ones again, or in a hostile file new ones without end. */
enum { MAX_WARNINGS = 32 };

struct Session {
    const SessionHost *host;
    Hash name;
    Workspace *workspace;
    Channel channel;
    Warnings warnings;
    size_t warnings_told;
};

static void tell(const Session *self, Activity activity, double fraction) {
    self->host->tell(self->host->supervisor.context, activity, fraction);
}

static bool has_gpu(const Session *self) {
    return self->host->device && self->host->device->type == DEVICE_GPU;
}

static void add_warning(Session *self, const char *text) {
    Error warning;
    error_set(&warning, ERROR_FAILED, "%s", text);
    for (size_t i = 0; i < self->warnings.count; i++)
        if (strcmp(self->warnings.items[i].message, warning.message) == 0)
            return;
    if (self->warnings.count < MAX_WARNINGS)
        ARRAY_PUSH(&self->warnings, warning);
}

void session_pass_on_warnings(Session *session, Outcome *outcome) {
    while (session->warnings_told < session->warnings.count)
        ARRAY_PUSH(&outcome->warnings, session->warnings.items[session->warnings_told++]);
}

static bool fail_as_blender_says(const Session *self, const Answer *answer, Error *error) {
    const char *cause = answer_text(answer, "kind");
    ErrorKind kind = strcmp(cause, "job") == 0      ? ERROR_INPUT
                     : strcmp(cause, "memory") != 0 ? ERROR_DEVICE
                     : has_gpu(self)                ? ERROR_TOO_LARGE
                                                    : ERROR_HOST_TOO_SMALL;
    return error_set(error, kind, "Blender: %s", answer_text(answer, "message"));
}

static bool wait_until_done(Session *self, Activity activity, uint64_t max_size, Answer *answer,
                            Error *error) {
    while (channel_receive(&self->channel, max_size, answer, error)) {
        const char *type = answer_text(answer, "type");
        if (strcmp(type, "error") == 0)
            return fail_as_blender_says(self, answer, error);
        if (strcmp(type, "done") == 0) {
            const json_t *warnings = json_object_get(answer->header, "warnings");
            for (size_t i = 0; i < json_array_size(warnings); i++)
                if (json_is_string(json_array_get(warnings, i)))
                    add_warning(self, json_string_value(json_array_get(warnings, i)));
            return true;
        }
        if (strcmp(type, "progress") != 0)
            return answer_reject("is of no known type", error);
        tell(self, activity,
             fmin(fmax(json_number_value(json_object_get(answer->header, "fraction")), 0), 1));
        answer_clear(answer);
    }
    return false;
}

static char *find_kernels(const Session *self, const BlenderTask *task, const char *folder) {
    if (!task->blender->sandboxed || !cycles_device_is_gpu(task->blender, task->device) ||
        task->frame.settings.engine != ENGINE_CYCLES)
        return NULL;
    tell(self, ACTIVITY_COMPILING, 0);
    Error error;
    char *kernels = kernel_cache_get(folder, task->blender, task->device, self->host->device,
                                     self->host->supervisor, &error);
    if (!kernels && error.kind != ERROR_CANCELLED)
        log_warning("Cycles' kernels for %s are not kept: %s", task->device->name, error.message);
    return kernels;
}

/* Cycles is told its device. EEVEE takes the first that it can open, so it is shown no other. */
static bool start_blender(Session *self, const BlenderTask *task, const char *folder, Error *error) {
    bool draws = has_gpu(self) && task->frame.settings.engine == ENGINE_EEVEE;
    char *kernels = find_kernels(self, task, folder);
    char socket[] = {'0' + SPAWN_SOCKET, '\0'};
    Launch launch = {
        .sandbox = {&task->blender->installation, .gpus = has_gpu(self),
                    .only_gpu = draws ? self->host->device->pci : NULL, .kernels = kernels},
        .sandboxed = task->blender->sandboxed,
        .workspace = self->workspace,
        .command = (const char *[]){"serve", socket, NULL},
        .supervisor = self->host->supervisor,
    };
    tell(self, ACTIVITY_LOADING, 0);
    self->channel.process = process_start(&launch, error);
    free(kernels);
    return self->channel.process;
}

#define AOV_NAME(id, name, components, combination, precision, exr_names) #name,

static json_t *open_request(const Session *self, const BlenderTask *task, json_t *project) {
    static const char *const AOV_NAMES[] = {AOV_TABLE(AOV_NAME)};
    const Settings *settings = &task->frame.settings;
    json_t *aovs = json_array(), *passes = json_array();
    FilmLayout layout = film_layout(settings);
    for (Aov aov = 0; aov < AOV_COUNT; aov++)
        if (layout.aovs[aov])
            json_array_append_new(aov < (Aov)FIRST_RENDER_PASS ? aovs : passes, json_string(AOV_NAMES[aov]));
    const BlenderProcess *process = self->channel.process;
    return json_pack("{s:s s:s s:O s:s s:s s:b s:s s:i s:o s:o s:o}", "type", "open", "folder",
                     process_project_folder(process), "project", project, "scratch",
                     process_scratch_folder(process), "engine", engine_name(settings->engine), "scripts",
                     settings->blender.scripts, "device", task->device->id, "threads", processors_allowed(),
                     "settings", settings_json(settings), "aovs", aovs, "passes", passes);
}

static bool encode_studio(EncodedImage *encoded, Error *error) {
    FloatImage map = environment_studio_map();
    size_t count = (size_t)map.width * map.height;
    float *rgba = NEW_ARRAY(float, count *RGBA_CHANNELS);
    for (size_t i = 0; i < count * RGBA_CHANNELS; i++)
        rgba[i] = i % RGBA_CHANNELS < map.channels
                      ? map.pixels[i / RGBA_CHANNELS * map.channels + i % RGBA_CHANNELS]
                      : 1;
    bool done =
        image_encode_texture(&(Image){map.width, map.height, PIXEL_FLOAT, true, rgba}, encoded, error);
    free(rgba);
    free(map.pixels);
    return done;
}

/* Leaves `file` empty where the settings call for no map. Free `studio->data`. */
static bool get_environment(const Settings *settings, Fetcher *fetcher, EncodedImage *studio, Bytes *file,
                            Error *error) {
    if (settings->environment == ENVIRONMENT_MAP)
        return fetcher_get(fetcher, &settings->environment_map, file, error);
    if (settings->environment == ENVIRONMENT_STUDIO && !encode_studio(studio, error))
        return false;
    *file = (Bytes){studio->data, studio->size};
    return true;
}

static bool load(Session *self, const BlenderTask *task, const char *folder, Fetcher *fetcher, Error *error) {
    const Settings *settings = &task->frame.settings;
    char *files = string_format("%s/" WORKSPACE_PROJECT, self->workspace->folder);
    json_t *project = project_files_lay_out(&task->project, files, fetcher, error);
    free(files);
    AttachedFile map = {.name = "environment"};
    EncodedImage studio = {0};
    bool fetched = project && get_environment(settings, fetcher, &studio, &map.bytes, error);
    fetcher_hang_up(fetcher);
    if (fetcher->warning.kind)
        add_warning(self, fetcher->warning.message);
    Answer done = {0};
    bool loaded =
        fetched && start_blender(self, task, folder, error) &&
        channel_send(&self->channel, open_request(self, task, project), &map, map.bytes.size > 0, error) &&
        wait_until_done(self, ACTIVITY_LOADING, 0, &done, error);
    answer_clear(&done);
    free(studio.data);
    json_decref(project);
    return loaded;
}

Session *session_open(const SessionHost *host, const BlenderTask *task, Fetcher *fetcher, Error *error) {
    Session *self = NEW(Session);
    *self = (Session){host, .name = task->session};
    tell(self, ACTIVITY_FETCHING, 0);
    char *folder = blender_cache_folder(host->cache_folder);
    self->workspace = workspace_new(folder, error);
    bool loaded = self->workspace && load(self, task, folder, fetcher, error);
    fetcher_release(fetcher);
    free(folder);
    if (loaded)
        return self;
    session_close(self);
    return NULL;
}

void session_close(Session *session) {
    if (!session)
        return;
    process_free(session->channel.process);
    workspace_free(session->workspace);
    free(session->channel.buffer);
    free(session->warnings.items);
    free(session);
}

bool session_fits(const Session *session, const BlenderTask *task) {
    return hash_equal(&session->name, &task->session);
}

bool session_is_lost(Session *session) {
    return session->channel.size || process_is_lost(session->channel.process);
}

bool session_send(Session *session, BlenderTask *task, Error *error) {
    process_forget_words(session->channel.process);
    return blender_task_send(task, &session->channel, session->host->key, error);
}

bool session_wait(Session *session, const BlenderTask *task, Answer *done, Error *error) {
    tell(session, ACTIVITY_RENDERING, 0);
    return wait_until_done(session, ACTIVITY_RENDERING, blender_task_max_answer(task), done, error);
}
