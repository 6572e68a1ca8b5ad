/* Runs the learning pass of kernels/learn/records.h on a device, for one frame at a time.
 *
 * The pass has a small pool of its own, so it can be queued between the rounds of another frame, and it sends
 * its paths through the kernels that render. Its size and its random numbers are fixed: what it records does
 * not depend on a job's seed, samples or region, nor on the size of any chunk or of the device's pool. */
#pragma once

#include "worker/render/frame_data.h"
#include "worker/render/kernel_list.h"
#include "worker/render/observations.h"

/* Paths across the picture and down it. A thousand paths give the shares of the lights to a few percent. */
enum { LEARNING_DEFAULT_GRID = 32 };

/* Those of kernels/opencl/learn.cl. */
typedef enum LearnKernel {
    LEARN_BEGIN_STEP,
    LEARN_START_PATHS,
    LEARN_RECORD_VERTICES,
    LEARN_AIM_RAYS,
    LEARN_RECORD_RAYS,
    LEARN_KERNEL_COUNT
} LearnKernel;

/* `features` are a RenderFrame's. One program serves every scene that fits the usual pages. */
KernelSpec learn_kernel_spec(LearnKernel id, uint32_t features, uint32_t grid);

typedef struct LearningPass LearningPass;

LearningPass *learning_pass_new(Device *device, uint32_t grid);

/* No pass may be under way. */
void learning_pass_free(LearningPass *pass);

/* Of the device's memory. */
uint64_t learning_pass_bytes(const LearningPass *pass);

/* Builds what a frame's pass needs and the process has not built yet. */
bool learning_pass_prepare(LearningPass *pass, const RenderFrame *frame, Error *error);

/* Queues a pass behind the device's other work. The frame has been prepared, and its pages stay in `pages`
 * until the pass has ended. */
bool learning_pass_begin(LearningPass *pass, const RenderFrame *frame, Buffer *const pages[MAX_PAGES],
                         Error *error);

/* Waits for what has been queued. If that ends the pass it returns true, and `records` is valid until the
 * next pass begins. Otherwise it queues more: slow rays take several launches, and a room takes further rays.
 */
bool learning_pass_await(LearningPass *pass, Records *records);

/* Waits for what has been queued, and ends the pass there. */
void learning_pass_abandon(LearningPass *pass);
