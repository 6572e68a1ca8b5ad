#include "worker/render/learning_pass.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "worker/render/sky.h"
#include "worker/render/warm_kernels.h"

/* The work on long rays after which a trace pauses, in the units of kernels/opencl/trace.cl: about a million
 * steps of traversal, or some tens of milliseconds on one core. */
enum { LONG_RAY_BUDGET = 8192 };

/* Pixels along the longer side of the pass's film: many to each cell of its grid. */
enum { FILM_SIDE = 4096 };

/* These kernels are short, so they may have all the registers that they like. */
static const Source LEARN = {"kernels/opencl/learn.cl", .registers = 128};

static const char *const KERNEL_NAMES[LEARN_KERNEL_COUNT] = {"begin_step", "start_paths", "record_vertices",
                                                             "aim_rays", "record_rays"};

typedef struct PassKernels {
    Kernel *own[LEARN_KERNEL_COUNT];
    Kernel *stages[KERNEL_COUNT]; /* from KERNEL_INTERSECT to KERNEL_SHADOW, where the frame needs them */
} PassKernels;

/* A guide page by which the sky is sampled in proportion to its light. The views of a job share one. */
typedef struct SkyPage {
    Hash light; /* of the SkyLight that it is for */
    Section section;
    Ref patches;
    Buffer *buffer;
} SkyPage;

struct LearningPass {
    Device *device;
    uint32_t grid, vertex_count;
    WarmKernels warm;
    LearningProgress *readback; /* the start of a pinned copy of the records buffer */
    SkyPage sky;
    bool last_was_room;

    /* Of the pass that is under way. */
    PassKernels kernels;
    Launch launch;
    Buffer *buffers[BUFFER_COUNT];
    size_t buffer_count;
    uint32_t sets_read; /* of rays, by `read` */
    Event *read;
};

enum { CONTROL_BYTES = sizeof(Progress) + sizeof(Partition) };

/* The largest step has a slot for each of its rays. That is less than a GPU's smallest pool, so no launch
 * here is longer than one of a frame's. They come in whole fours, so that a field of single words leaves the
 * next one aligned. */
static uint32_t slot_count(const LearningPass *pass) {
    return (ROOM_SETS * pass->vertex_count + 3) / 4 * 4;
}

static size_t records_bytes(const LearningPass *pass, uint32_t sets) {
    return sizeof(LearningProgress) + pass->vertex_count * (sizeof(VertexRecord) + sets * sizeof(RayRecord));
}

uint64_t learning_pass_bytes(const LearningPass *pass) {
    return (uint64_t)slot_count(pass) * STATE_BYTES + records_bytes(pass, BASIC_SETS + ROOM_SETS);
}

LearningPass *learning_pass_new(Device *device, uint32_t grid) {
    LearningPass *pass = NEW(LearningPass);
    *pass = (LearningPass){.device = device,
                           .warm = {device, pass->buffers},
                           .grid = grid,
                           .vertex_count = grid * grid * LEARNING_DEPTH};
    size_t all_records = records_bytes(pass, BASIC_SETS + ROOM_SETS);
    pass->readback = device_pin(device, all_records);
    pass->buffers[BUFFER_STATE] = device_allocate(device, (size_t)slot_count(pass) * STATE_BYTES);
    pass->buffers[BUFFER_CONTROL] = device_allocate(device, CONTROL_BYTES);
    pass->buffers[BUFFER_FIRST_FILM] = device_allocate(device, all_records);
    return pass;
}

static void release_sky_page(LearningPass *pass) {
    device_unshare(pass->device, pass->sky.buffer);
    section_release(&pass->sky.section);
    pass->sky = (SkyPage){0};
}

static bool update_sky_page(LearningPass *pass, const SkyLight *light, Error *error) {
    SkyPage *sky = &pass->sky;
    Hash hash = hash_of(light->patch_light, sizeof light->patch_light);
    if (hash_equal(&hash, &sky->light))
        return true;
    release_sky_page(pass);
    sky->section = section_new(PAGE_GUIDE, UINT32_MAX);
    Bin *patches = section_add(&sky->section, SKY_PATCHES * sizeof(Bin), &sky->patches, error);
    if (!patches)
        return false;
    bins_fill(patches, light->patch_light, SKY_PATCHES);
    Bytes bytes = page_bytes(sky->section.pages[PAGE_GUIDE]);
    sky->buffer = device_share(pass->device, bytes.data, bytes.size);
    sky->light = hash;
    return true;
}

void learning_pass_free(LearningPass *pass) {
    release_sky_page(pass);
    for (size_t i = 0; i < BUFFER_FIRST_PAGE; i++)
        buffer_free(pass->buffers[i]);
    free(pass->warm.launched.items);
    free(pass);
}

KernelSpec learn_kernel_spec(LearnKernel id, uint32_t features, uint32_t grid) {
    KernelSpec spec = {.source = &LEARN, .name = KERNEL_NAMES[id]};
    snprintf(spec.defines, sizeof spec.defines, "-DFEATURES=%u -DLEARNING_GRID=%u",
             learning_features(features), grid);
    return spec;
}

static bool find_kernels(LearningPass *pass, const RenderFrame *frame, PassKernels *kernels, Error *error) {
    bool many_pages = frame->features & FEATURE_MANY_PAGES;
    *kernels = (PassKernels){0};
    for (LearnKernel id = 0; id < LEARN_KERNEL_COUNT; id++) {
        KernelSpec own = learn_kernel_spec(id, frame->features, pass->grid);
        if (!(kernels->own[id] = warm_kernel(&pass->warm, &own, 1, many_pages, error)))
            return false;
    }
    KernelList list = kernel_list(device_shape(pass->device), false, frame->features, frame->classes);
    for (KernelId id = KERNEL_INTERSECT; id <= KERNEL_SHADOW; id++)
        if (list.specs[id].source &&
            !(kernels->stages[id] = warm_kernel(&pass->warm, &list.specs[id], 1, many_pages, error)))
            return false;
    return true;
}

bool learning_pass_prepare(LearningPass *pass, const RenderFrame *frame, Error *error) {
    return find_kernels(pass, frame, &(PassKernels){0}, error);
}

/* On a CPU one thread works the whole partition. */
static void launch(LearningPass *pass, Kernel *kernel, uint32_t items) {
    DeviceShape shape = device_shape(pass->device);
    Arguments arguments = {&pass->launch, sizeof pass->launch, pass->buffers, pass->buffer_count};
    device_launch(pass->device, kernel, shape.serial ? 1 : howmany(items, shape.group_size), &arguments,
                  NULL);
}

/* The frame has no shares of light yet, so shading only scatters. */
static void send_path_step(LearningPass *pass, uint32_t step) {
    const PassKernels *kernels = &pass->kernels;
    uint32_t paths = pass->grid * pass->grid;
    pass->launch.scene.lights.emitter_share = 0;
    if (step == 0)
        launch(pass, kernels->own[LEARN_START_PATHS], paths);
    launch(pass, kernels->stages[KERNEL_INTERSECT], paths);
    launch(pass, kernels->own[LEARN_RECORD_VERTICES], paths);
    for (KernelId id = KERNEL_INTERSECT + 1; id < KERNEL_SHADOW && step + 1 < LEARNING_ROUNDS; id++)
        if (kernels->stages[id])
            launch(pass, kernels->stages[id], paths);
}

static void send_ray_step(LearningPass *pass, uint32_t sets) {
    const PassKernels *kernels = &pass->kernels;
    pass->launch.scene.lights.emitter_share = 1;
    launch(pass, kernels->own[LEARN_AIM_RAYS], sets * pass->vertex_count);
    launch(pass, kernels->stages[KERNEL_SHADOW], sets * pass->vertex_count);
    launch(pass, kernels->own[LEARN_RECORD_RAYS], sets * pass->vertex_count);
}

/* Sends the steps in [first, end), and a read of all that has been recorded by then. */
static void send_steps(LearningPass *pass, uint32_t first, uint32_t end) {
    for (uint32_t step = first; step < end; step++) {
        pass->launch.bank = step % 2;
        launch(pass, pass->kernels.own[LEARN_BEGIN_STEP], 1);
        if (step < LEARNING_STEP_RAYS)
            send_path_step(pass, step);
        else
            send_ray_step(pass, step == LEARNING_STEP_ROOM ? ROOM_SETS : BASIC_SETS);
    }
    pass->sets_read =
        (end > LEARNING_STEP_RAYS ? BASIC_SETS : 0) + (end > LEARNING_STEP_ROOM ? ROOM_SETS : 0);
    pass->read = device_peek(pass->device, pass->buffers[BUFFER_FIRST_FILM], pass->readback,
                             records_bytes(pass, pass->sets_read));
}

/* The frame's view on a film of the pass's own, so that neither the seed, the filter nor the number of pixels
 * moves a path. The film has no channels, so the stages write none. */
static Launch launch_for(const LearningPass *pass, const RenderFrame *frame) {
    double scale = (double)FILM_SIDE / MAX(frame->width, frame->height);
    Launch launch = {.scene = frame->scene,
                     .film = {.right = (uint32_t)ceil(frame->width * scale),
                              .bottom = (uint32_t)ceil(frame->height * scale)},
                     .pool_size = slot_count(pass),
                     .partition_size = slot_count(pass),
                     .partition_limit = LONG_RAY_BUDGET};
    launch.scene.lens.pitch = (float)(launch.scene.lens.pitch / scale);
    launch.scene.filter = PIXEL_FILTER_BOX;
    launch.scene.seed = 0;
    launch.scene.sky.patches = frame->sky_light.total > 0 ? pass->sky.patches : 0;
    /* However few bounces the job allows, only later vertices show the walls that are out of view. */
    launch.scene.bounces = launch.scene.diffuse_bounces = launch.scene.glossy_bounces =
        launch.scene.transmission_bounces = LEARNING_ROUNDS;
    return launch;
}

bool learning_pass_begin(LearningPass *pass, const RenderFrame *frame, Buffer *const pages[MAX_PAGES],
                         Error *error) {
    if (!find_kernels(pass, frame, &pass->kernels, error) || !update_sky_page(pass, &frame->sky_light, error))
        return false;
    pass->launch = launch_for(pass, frame);
    memcpy(pass->buffers + BUFFER_FIRST_PAGE, pages, sizeof(Buffer *[MAX_PAGES]));
    pass->buffers[BUFFER_FIRST_PAGE + PAGE_GUIDE] = pass->sky.buffer;
    pass->buffer_count = kernel_buffer_count(frame->features & FEATURE_MANY_PAGES);
    device_zero(pass->device, pass->buffers[BUFFER_CONTROL], 0, CONTROL_BYTES);
    device_zero(pass->device, pass->buffers[BUFFER_FIRST_FILM], 0, records_bytes(pass, 0));
    /* After a room comes most likely another, which then need not queue twice. If this is none, its further
     * rays are ignored. */
    send_steps(pass, 0, pass->last_was_room ? LEARNING_STEPS : LEARNING_STEP_ROOM);
    return true;
}

void learning_pass_abandon(LearningPass *pass) {
    device_wait(pass->device, pass->read);
    pass->read = NULL;
}

bool learning_pass_await(LearningPass *pass, Records *records) {
    learning_pass_abandon(pass);
    if (!device_check(pass->device, &(Error){0}))
        return false;
    const VertexRecord *vertices = (const VertexRecord *)(pass->readback + 1);
    *records = (Records){vertices, (const RayRecord *)(vertices + pass->vertex_count), pass->vertex_count,
                         pass->sets_read};
    uint32_t done = pass->readback->steps_done;
    if (done > LEARNING_STEP_RAYS) {
        pass->last_was_room = records_show_room(records);
        if (!pass->last_was_room || done > LEARNING_STEP_ROOM)
            return true;
    }
    device_zero(pass->device, pass->buffers[BUFFER_FIRST_FILM], offsetof(LearningProgress, holds_pause),
                sizeof(uint32_t));
    send_steps(pass, done, done + 1);
    return false;
}
