/* The slow part of making one frame ready: fetch and load its scene unless that is done, then build it.
 * It stops soon after it is cancelled, and before it takes memory that is not there.
 * It runs on one of the loader's threads. Until a scene is loaded, it must have only one task. */
#pragma once

#include "common/base/memory_budget.h"
#include "common/job/job.h"
#include "worker/environments.h"
#include "worker/render/frame.h"

typedef struct Instant Instant;

/* All are NULL until the scene's first task has loaded it. */
typedef struct LoadedScene {
    Scene *scene;
    FrameBuilder *builder;
    FetchedAsset *assets;      /* that a snapshot read, since the next will read the same packs of nodes */
    _Atomic(Instant *) latest; /* where its materials are animated; kept for what the next can share */
} LoadedScene;

typedef struct FrameTask {
    void *owner;
    Frame frame;
    uint64_t job;
    uint32_t frame_index;
    uint64_t largest_buffer;
    LoadedScene *scene;
    Environments *environments;
    Cancellation cancellation;
    MemoryBudget budget;
    Fetcher fetcher;

    /* What came of it. */
    RenderFrame *built;
    Error error;
    bool loaded_scene;
    double seconds;
} FrameTask;

void frame_task_run(FrameTask *task);

void loaded_scene_clear(LoadedScene *scene);
