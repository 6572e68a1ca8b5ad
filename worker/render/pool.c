#include "worker/render/pool.h"

#include <sys/param.h>

#include "common/base/clock.h"

/* Each smaller pool that is tried is this far below the last, which leaves room for a scene beside it. */
enum { SHRINK_DIVISOR = 4 };

static size_t state_bytes(const Pool *pool, uint32_t partition_size) {
    return (size_t)pool->size.partitions * partition_size * STATE_BYTES;
}

uint64_t pool_max_bytes(const Pool *pool) {
    return state_bytes(pool, pool->wanted_paths);
}

static void set_state(Pool *pool, Buffer *state, uint32_t partition_size) {
    buffer_free(pool->buffers[BUFFER_STATE]);
    pool->buffers[BUFFER_STATE] = state;
    pool->launch.partition_size = pool->size.max_paths = partition_size;
    pool->launch.pool_size = pool->size.partitions * partition_size;
    pool->size.limit = MIN(pool->size.limit, partition_size);
}

void pool_take_memory(Pool *pool) {
    uint32_t group_size = device_shape(pool->device).group_size;
    for (uint32_t paths = pool->wanted_paths; paths > MAX(pool->launch.partition_size, pool->size.min_paths);
         paths = paths / SHRINK_DIVISOR / group_size * group_size) {
        Buffer *state = device_try_allocate(pool->device, state_bytes(pool, paths));
        if (state)
            set_state(pool, state, paths);
    }
}

void pool_open(Pool *pool, Device *device, const DeviceInfo *info, bool megakernel) {
    PoolSize size = pool_size_initial(info, device_shape(device));
    *pool = (Pool){.device = device,
                   .megakernel = megakernel,
                   .size = size,
                   .warm = {device, pool->buffers},
                   .wanted_paths = size.max_paths,
                   .progress = device_pin(device, MAX_BATCHES_AHEAD * sizeof(Progress))};
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
        pool->stages[stage].name = megakernel && stage == STAGE_SHADE ? "megakernel" : stage_name(stage);
    size_t control_size = sizeof(Progress) + size.partitions * sizeof(Partition);
    pool->buffers[BUFFER_CONTROL] = device_allocate(device, control_size);
    device_zero(device, pool->buffers[BUFFER_CONTROL], 0, control_size);
    pool_take_memory(pool);
    if (!pool->buffers[BUFFER_STATE])
        set_state(pool, device_allocate(device, state_bytes(pool, size.min_paths)), size.min_paths);
    pool->peak_paths = (uint64_t)size.partitions * pool->size.limit;
}

void pool_close(Pool *pool) {
    buffer_free(pool->buffers[BUFFER_STATE]);
    buffer_free(pool->buffers[BUFFER_CONTROL]);
    free(pool->warm.launched.items);
}

static size_t groups_of(const Pool *pool, KernelId id) {
    return id == KERNEL_BEGIN_ROUND ? pool->size.partitions
                                    : pool_size_groups(&pool->size, device_shape(pool->device));
}

bool pool_find_kernels(Pool *pool, const RenderFrame *frame, Kernels *kernels, Error *error) {
    KernelList list =
        kernel_list(device_shape(pool->device), pool->megakernel, frame->features, frame->classes);
    *kernels = (Kernels){0};
    for (KernelId id = 0; id < KERNEL_COUNT; id++) {
        const KernelSpec *spec = &list.specs[id];
        if (!spec->source)
            continue;
        Kernel *kernel =
            warm_kernel(&pool->warm, spec, groups_of(pool, id), frame->features & FEATURE_MANY_PAGES, error);
        if (!kernel)
            return false;
        kernels->kernels[id] = kernel;
        kernels->stages[id] = spec->stage;
    }
    return true;
}

static void launch(Pool *pool, KernelId id) {
    Arguments arguments = {&pool->launch, sizeof pool->launch, pool->buffers,
                           kernel_buffer_count(pool->many_pages)};
    device_launch(pool->device, pool->kernels.kernels[id], groups_of(pool, id), &arguments,
                  &pool->stages[pool->kernels.stages[id]].seconds);
}

static void launch_round(Pool *pool) {
    bool launched[STAGE_COUNT] = {0};
    for (KernelId id = 0; id < KERNEL_CONVERGE; id++) {
        if (pool->kernels.kernels[id]) {
            launch(pool, id);
            launched[pool->kernels.stages[id]] |= id != KERNEL_BEGIN_ROUND;
        }
    }
    for (size_t stage = 0; stage < STAGE_COUNT; stage++)
        pool->stages[stage].launches += launched[stage];
    pool->launch.bank ^= 1;
}

void pool_send_batch(Pool *pool) {
    size_t place = pool->batches_sent++ % MAX_BATCHES_AHEAD;
    Batch *batch = &pool->batches[place];
    *batch = (Batch){.limit = pool->size.limit, .sent = clock_seconds()};
    pool->launch.partition_limit = batch->limit;
    pool->peak_paths = MAX(pool->peak_paths, (uint64_t)pool->size.partitions * batch->limit);
    for (int round = 0; round < BATCH_ROUNDS; round++)
        launch_round(pool);
    batch->end =
        device_peek(pool->device, pool->buffers[BUFFER_CONTROL], &pool->progress[place], sizeof(Progress));
}

/* Adds a batch's items to the profile. Returns the paths that it took a vertex further. */
static uint32_t count_work(Pool *pool, const Progress *progress) {
#define ADDED(counter) (progress->counter.value - pool->seen.counter.value)
#define FIXED_ITEMS(id, name, program, counter) ADDED(counter),
#define SHADING_ITEMS(id, name, queues, features) ADDED(SHADED(id)),
    uint32_t items[STAGE_COUNT] = {STAGE_TABLE(FIXED_ITEMS, SHADING_ITEMS)};
    uint32_t traced = ADDED(traced), shaded_elsewhere = 0;
    for (size_t index = 0; index < SHADING_STAGE_COUNT; index++)
        shaded_elsewhere += ADDED(shaded[index]);
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
        pool->stages[stage].items += pool->stages[stage].launches ? items[stage] : 0;
    pool->stages[STAGE_SHADE].items += (uint64_t)traced - shaded_elsewhere;
    pool->batch_rays = (uint64_t)traced + ADDED(shadowed);
    pool->seen = *progress;
    return traced;
}

const Progress *pool_await_batch(Pool *pool) {
    size_t place = pool->batches_seen++ % MAX_BATCHES_AHEAD;
    const Batch *batch = &pool->batches[place];
    double start = clock_seconds();
    device_wait(pool->device, batch->end);
    double end = clock_seconds();
    if (!device_check(pool->device, &(Error){0}))
        return NULL;
    uint64_t room = (uint64_t)BATCH_ROUNDS * pool->size.partitions * batch->limit;
    bool full = count_work(pool, &pool->progress[place]) >= room / 2;
    pool_size_adapt(&pool->size, &(BatchTiming){batch->limit, full, end - start, end - batch->sent});
    return &pool->progress[place];
}

void pool_launch_on_film(Pool *pool, KernelId kernel, uint32_t film) {
    uint32_t first_film = pool->launch.first_film;
    pool->launch.first_film = film;
    launch(pool, kernel);
    pool->launch.first_film = first_film;
}

void pool_reset_progress(Pool *pool, uint32_t film) {
    device_zero(pool->device, pool->buffers[BUFFER_CONTROL],
                offsetof(Progress, films) + film * sizeof(FilmProgress), sizeof(FilmProgress));
}

void pool_discard_paths(Pool *pool) {
    device_zero(pool->device, pool->buffers[BUFFER_CONTROL], sizeof(Progress),
                pool->size.partitions * sizeof(Partition));
    for (uint32_t film = 0; film < FILM_COUNT; film++)
        pool_reset_progress(pool, film);
}
