#include "worker/frame_task.h"

#include <malloc.h>
#include <stdatomic.h>

#include "common/base/cancel_point.h"
#include "common/base/clock.h"
#include "common/scene/load.h"
#include "common/scene/pose.h"
#include "worker/restart.h"

static bool load_scene(FrameTask *task) {
    Fetcher *fetcher = &task->fetcher;
    LoadedScene *loaded = task->scene;
    Bytes root;
    if (fetcher_get(fetcher, &task->frame.shot.scene, &root, &task->error) &&
        fetcher_make_room(fetcher, root, &task->error) && fetcher_prefetch(fetcher, root, &task->error))
        loaded->scene = scene_load(root, fetcher_read, fetcher, &task->error);
    if (loaded->scene && loaded->scene->is_snapshot)
        loaded->assets = fetcher_keep_assets(fetcher);
    fetcher_release(fetcher);
    if (loaded->scene)
        loaded->builder = frame_builder_new(loaded->scene, task->largest_buffer);
    task->loaded_scene = loaded->scene;
    return task->loaded_scene;
}

/* A builder takes its scene's materials for constant. So where tracks drive them, each frame is built as a
 * snapshot is: from a scene of its own, which shares its textures and trees with the one before, by hash. */
struct Instant {
    Scene scene; /* it owns only its materials */
    FrameBuilder *builder;
};

static void instant_free(Instant *instant) {
    if (!instant)
        return;
    frame_builder_free(instant->builder);
    free(instant->scene.materials);
    free(instant);
}

static RenderFrame *build_under(FrameTask *task, Environment *environment) {
    const Frame *frame = &task->frame;
    LoadedScene *loaded = task->scene;
    Material *materials = scene_materials_at(loaded->scene, &frame->settings, frame->number);
    Instant *instant = materials ? NEW(Instant) : NULL;
    if (instant) {
        instant->scene = *loaded->scene;
        instant->scene.materials = materials;
        instant->builder = frame_builder_new(&instant->scene, task->largest_buffer);
    }
    RenderFrame *built = frame_builder_build(instant ? instant->builder : loaded->builder, &frame->settings,
                                             &frame->shot, frame->number, environment, &task->error);
    instant_free(atomic_exchange(&loaded->latest, instant));
    return built;
}

static RenderFrame *build_frame(FrameTask *task) {
    const Frame *frame = &task->frame;
    EnvironmentKind kind = scene_environment(task->scene->scene, &frame->settings, &frame->shot);
    Environment *environment = NULL;
    if (kind != ENVIRONMENT_COLOUR) {
        const Hash *map = kind == ENVIRONMENT_MAP ? &frame->settings.environment_map : NULL;
        environment = environments_get(task->environments, map, &task->fetcher, &task->error);
        fetcher_release(&task->fetcher);
        if (!environment)
            return NULL;
    }
    RenderFrame *built = build_under(task, environment);
    if (environment)
        environment_release(environment);
    return built;
}

/* A load that takes this long leaves much scratch memory in the heap, and giving that back costs little
 * beside it. */
#define LONG_LOAD_SECONDS 0.05

void frame_task_run(FrameTask *task) {
    double began = clock_seconds();
    restart_suspect(task->job, task->frame_index);
    cancel_flag_set(&task->cancellation.requested);
    memory_budget_open(&task->budget);
    if (task->scene->scene || load_scene(task))
        task->built = build_frame(task);
    if (!cancel_point(&task->error)) {
        render_frame_release(task->built);
        task->built = NULL;
    }
    memory_budget_close();
    cancel_flag_set(NULL);
    restart_suspect(0, 0);
    if (task->loaded_scene && clock_seconds() - began > LONG_LOAD_SECONDS)
        malloc_trim(0);
    task->seconds = clock_seconds() - began;
}

void loaded_scene_clear(LoadedScene *scene) {
    if (scene->scene) {
        instant_free(scene->latest);
        frame_builder_free(scene->builder);
        scene_free(scene->scene);
        fetched_assets_release(scene->assets);
    }
    *scene = (LoadedScene){0};
}
