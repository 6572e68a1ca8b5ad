#include "worker/loader.h"

#include <string.h>
#include <sys/param.h>
#include <utlist.h>

#include "common/base/clock.h"
#include "common/base/host_memory.h"
#include "common/base/mailbox.h"
#include "worker/frame_task.h"
#include "worker/thread.h"

enum {
    /* Even on few cores, so that one long download or build does not hold up the other jobs. */
    LEAST_THREADS = 3,
    MOST_THREADS = 8,
    /* What is kept without being in use. */
    SPARE_SCENES = 6,
    SPARE_FRAMES_PER_SCENE = 2,
    SPARE_SHARE_OF_MEMORY = 8, /* one part in */
};

/* A load that nobody wants is called off after so many seconds. When a lease is revoked because another
 * device was faster, the next one for the same scene comes sooner than that. */
static const double UNWANTED_PATIENCE = 1;

/* A load that lacks memory while other scenes are held tries once more after so many seconds, in which a
 * device can end its chunk and give a scene up. */
static const double SHORTAGE_SECONDS = 2;

typedef struct SceneSlot SceneSlot;

typedef struct FrameSlot {
    LoadedFrame loaded; /* first, so that the one converts to the other */
    Hash name;          /* of its description */
    Frame frame;
    uint64_t job, turn;
    uint32_t index, users;
    double last_wanted;
    bool waited_for_memory;
    FrameTask *task; /* while it is being built */
    SceneSlot *scene;
    struct FrameSlot *prev, *next;
} FrameSlot;

struct SceneSlot {
    Hash root;
    LoadedScene loaded; /* its first task's, until it is ready */
    bool ready;
    size_t task_count;
    FrameSlot *frames; /* the one asked for last comes first */
    uint64_t size;     /* of its latest frame */
    SceneSlot *prev, *next;
};

struct Loader {
    AssetCache *cache;
    FarmKey key;
    const DeviceInfo *largest_device;
    uint64_t largest_buffer, spare_memory, turns;
    double
        short_until; /* of memory: until then it keeps no spare scene, and begins no load that has waited */
    Environments *environments;
    Mailbox *tasks, *finished;
    pthread_t threads[MOST_THREADS];
    size_t thread_count, busy_count;
    SceneSlot *scenes; /* the one asked for last comes first */
    LoaderCounters counters;
};

/* A thread ends when it is sent the loader itself. */
static void *run_tasks(void *argument) {
    Loader *self = argument;
    for (void *task; (task = mailbox_take(self->tasks, MAILBOX_FOREVER)) != self;) {
        frame_task_run(task);
        mailbox_post(self->finished, task);
    }
    return NULL;
}

Loader *loader_new(AssetCache *cache, const FarmKey *key, const DeviceSet *devices) {
    Loader *self = NEW(Loader);
    *self = (Loader){
        .cache = cache,
        .key = *key,
        .largest_buffer = UINT64_MAX,
        .spare_memory = host_memory().total.bytes / SPARE_SHARE_OF_MEMORY,
        .environments = environments_new(),
        .tasks = mailbox_new(),
        .finished = mailbox_new(),
        .thread_count =
            (size_t)fmin(fmax((double)sysconf(_SC_NPROCESSORS_ONLN) / 2, LEAST_THREADS), MOST_THREADS),
    };
    for (size_t index = 0; index < devices->count; index++) {
        const DeviceInfo *device = devices->items[index].info;
        if (!devices->items[index].kernels)
            continue;
        self->largest_buffer = MIN(self->largest_buffer, device->largest_buffer);
        if (!self->largest_device || device->memory > self->largest_device->memory)
            self->largest_device = device;
    }
    for (size_t index = 0; index < self->thread_count; index++)
        self->threads[index] = thread_start("loader", run_tasks, self);
    return self;
}

static SceneSlot *use_scene(Loader *self, const Hash *root) {
    SceneSlot *scene = self->scenes;
    while (scene && !hash_equal(&scene->root, root))
        scene = scene->next;
    if (scene) {
        DL_DELETE(self->scenes, scene);
    } else {
        scene = NEW(SceneSlot);
        scene->root = *root;
    }
    DL_PREPEND(self->scenes, scene);
    return scene;
}

LoadedFrame *loader_acquire(Loader *loader, Bytes description, const Frame *frame, uint64_t job,
                            uint32_t index) {
    SceneSlot *scene = use_scene(loader, &frame->shot.scene);
    Hash name = hash_of(description.data, description.size);
    FrameSlot *slot = scene->frames;
    while (slot && (!hash_equal(&slot->name, &name) || slot->loaded.state == LOAD_FAILED))
        slot = slot->next;
    if (slot) {
        DL_DELETE(scene->frames, slot);
    } else {
        slot = NEW(FrameSlot);
        *slot = (FrameSlot){.name = name,
                            .frame = *frame,
                            .job = job,
                            .turn = loader->turns++,
                            .index = index,
                            .scene = scene};
    }
    DL_PREPEND(scene->frames, slot);
    slot->users++;
    return &slot->loaded;
}

static bool scene_is_in_use(const SceneSlot *scene) {
    const FrameSlot *slot = scene->frames;
    while (slot && !slot->users)
        slot = slot->next;
    return slot;
}

void loader_release(LoadedFrame *frame) {
    ((FrameSlot *)frame)->users--;
}

bool loader_is_fetching(const LoadedFrame *frame) {
    const FrameSlot *slot = ((const FrameSlot *)frame)->scene->frames;
    while (slot && !(slot->task && slot->task->fetcher.downloading))
        slot = slot->next;
    return slot;
}

static void start_task(Loader *self, FrameSlot *slot) {
    FrameTask *task = NEW(FrameTask);
    *task = (FrameTask){
        .frame = slot->frame,
        .job = slot->job,
        .frame_index = slot->index,
        .largest_buffer = self->largest_buffer,
        .owner = slot,
        .scene = &slot->scene->loaded,
        /* Clay leaves the textures on the host, so what the scene holds says little of what a device needs.
         */
        .budget = {self->largest_device->name,
                   slot->frame.settings.clay ? UINT64_MAX : self->largest_device->memory},
        .environments = self->environments,
        .fetcher = {.cache = self->cache, .key = &self->key, .cancellation = &task->cancellation},
    };
    cancellation_open(&task->cancellation);
    slot->task = task;
    slot->last_wanted = clock_seconds();
    slot->scene->task_count++;
    self->busy_count++;
    mailbox_post(self->tasks, task);
}

/* One scene leaves threads for the others. Frames of two variants would undo each other's geometry. */
static bool can_begin(const Loader *self, const FrameSlot *slot) {
    const SceneSlot *scene = slot->scene;
    if (slot->waited_for_memory && loader_is_short_of_memory(self))
        return false;
    for (const FrameSlot *other = scene->frames; other; other = other->next)
        if (other->task && strcmp(other->frame.shot.variant, slot->frame.shot.variant) != 0)
            return false;
    return scene->task_count < (scene->ready ? (self->thread_count + 1) / 2 : 1);
}

static FrameSlot *longest_waiting(const SceneSlot *scene) {
    FrameSlot *oldest = NULL;
    for (FrameSlot *slot = scene->frames; slot; slot = slot->next)
        if (slot->users && !slot->task && slot->loaded.state == LOAD_WAITING &&
            (!oldest || slot->turn < oldest->turn))
            oldest = slot;
    return oldest;
}

static FrameSlot *next_to_build(const Loader *self) {
    FrameSlot *oldest = NULL;
    for (const SceneSlot *scene = self->scenes; scene; scene = scene->next) {
        FrameSlot *slot = longest_waiting(scene);
        if (slot && (!oldest || slot->turn < oldest->turn) && can_begin(self, slot))
            oldest = slot;
    }
    return oldest;
}

/* Where the scene itself is at fault, none of its frames need try again. */
static void fail_frames(SceneSlot *scene, const FrameTask *task) {
    for (FrameSlot *slot = scene->frames; slot; slot = slot->next)
        if (slot->task == task || !scene->ready)
            slot->loaded = (LoadedFrame){.state = LOAD_FAILED,
                                         .error = task->error,
                                         .lacks_asset = task->fetcher.lacking,
                                         .asset = task->fetcher.wanted};
}

static bool is_worth_waiting_for_memory(const Loader *self, const FrameTask *task) {
    const FrameSlot *slot = task->owner;
    bool holds_more = self->scenes->next || slot->scene->frames->next;
    return task->budget.refused && task->error.kind == ERROR_NO_ROOM && holds_more &&
           !slot->waited_for_memory;
}

static void finish_task(Loader *self, FrameTask *task) {
    FrameSlot *slot = task->owner;
    SceneSlot *scene = slot->scene;
    scene->ready |= task->loaded_scene;
    if (task->built) {
        slot->loaded = (LoadedFrame){LOAD_READY, task->built, task->seconds, .error = task->fetcher.warning};
        scene->size = render_frame_size(task->built);
        self->counters.frames_built++;
    } else if (is_worth_waiting_for_memory(self, task)) {
        slot->waited_for_memory = true;
        self->short_until = clock_seconds() + SHORTAGE_SECONDS;
    } else if (task->error.kind != ERROR_CANCELLED) {
        fail_frames(scene, task);
    }
    self->counters.scenes_loaded += task->loaded_scene;
    self->counters.bytes_downloaded += task->fetcher.bytes_downloaded;
    self->busy_count--;
    scene->task_count--;
    slot->task = NULL;
    cancellation_close(&task->cancellation);
    free(task);
}

/* Until a scene is loaded, its one task works for all its frames. */
static void cancel_unwanted_tasks(const Loader *self, double patience) {
    double now = clock_seconds();
    for (const SceneSlot *scene = self->scenes; scene; scene = scene->next) {
        for (FrameSlot *slot = scene->task_count ? scene->frames : NULL; slot; slot = slot->next) {
            if (!slot->task)
                continue;
            if (scene->ready ? slot->users : scene_is_in_use(scene))
                slot->last_wanted = now;
            else if (now - slot->last_wanted >= patience)
                cancellation_request(&slot->task->cancellation);
        }
    }
}

static void trim_frames(SceneSlot *scene, size_t spare_frames) {
    FrameSlot *slot, *next;
    size_t spare = 0;
    DL_FOREACH_SAFE(scene->frames, slot, next) {
        if (slot->users || slot->task || (slot->loaded.frame && ++spare <= spare_frames))
            continue;
        DL_DELETE(scene->frames, slot);
        if (slot->loaded.frame)
            render_frame_release(slot->loaded.frame);
        free(slot);
    }
}

/* Whatever their size, it keeps the scene asked for last and, until that has a frame, the latest that has one
 * if it is a snapshot. The next snapshot shares only what is still in memory. */
static void trim_scenes(Loader *self, size_t spare_scenes) {
    SceneSlot *scene, *next;
    size_t spare = 0;
    uint64_t spare_size = 0;
    bool latest = true, none_built = true;
    DL_FOREACH_SAFE(self->scenes, scene, next) {
        bool keep = scene->task_count || scene_is_in_use(scene);
        if (!keep && scene->ready) {
            spare_size += scene->size;
            bool worth_any_size = latest || (none_built && scene->loaded.scene->is_snapshot);
            keep = ++spare <= spare_scenes && (worth_any_size || spare_size <= self->spare_memory);
        }
        latest = false;
        none_built &= !scene->size;
        trim_frames(scene, keep && spare_scenes ? SPARE_FRAMES_PER_SCENE : 0);
        if (keep)
            continue;
        DL_DELETE(self->scenes, scene);
        loaded_scene_clear(&scene->loaded);
        free(scene);
    }
}

int loader_descriptor(const Loader *loader) {
    return mailbox_descriptor(loader->finished);
}

void loader_update(Loader *loader) {
    for (FrameTask *task; (task = mailbox_take(loader->finished, 0));)
        finish_task(loader, task);
    cancel_unwanted_tasks(loader, UNWANTED_PATIENCE);
    trim_scenes(loader, loader_is_short_of_memory(loader) ? 0 : SPARE_SCENES);
    for (FrameSlot *slot; loader->busy_count < loader->thread_count && (slot = next_to_build(loader));)
        start_task(loader, slot);
}

void loader_clear(Loader *loader) {
    trim_scenes(loader, 0);
    environments_clear(loader->environments);
}

bool loader_is_short_of_memory(const Loader *loader) {
    return clock_seconds() < loader->short_until;
}

LoaderCounters loader_counters(const Loader *loader) {
    return loader->counters;
}

bool loader_free(Loader *loader, double deadline) {
    cancel_unwanted_tasks(loader, 0);
    for (size_t index = 0; index < loader->thread_count; index++)
        mailbox_post(loader->tasks, loader);
    for (size_t index = 0; index < loader->thread_count; index++)
        if (!thread_finish(loader->threads[index], deadline))
            return false;
    loader_update(loader);
    loader_clear(loader);
    environments_free(loader->environments);
    mailbox_free(loader->tasks);
    mailbox_free(loader->finished);
    free(loader);
    return true;
}
