/* The kernels that move paths in and out of the pool, and that work on a whole film. They read no scene
 * page, so one program serves every scene. */
#include "kernels/opencl/entry.h"
#include "kernels/split/accumulate.h"
#include "kernels/split/generate.h"

/* Takes up to `wanted` of a film's paths for this partition. */
INLINE uint claim(const KernelGlobals *kg, uint film, uint wanted) {
    FilmWork work = film_work(kg, film);
    GLOBAL FilmProgress *progress = kg->progress->films + film;
    uint blocks = work.samples_before ? progress->queued_blocks.value : work.block_count;
    uint total = blocks * work.sample_count * FILM_BLOCK_PIXELS, count = 0;
    /* A small chunk is spread over all partitions, or the core that has the first ones would do it alone. */
    wanted = min(wanted, total / (kg->launch->pool_size / kg->launch->partition_size) + 1);
    /* A look first, so that the counter never runs far past the total. */
    if (wanted && total && atomic_add_32(&progress->issued.value, 0) < total) {
        uint first = atomic_add_32(&progress->issued.value, wanted);
        kg->partition->first_new[film] = first;
        count = first < total ? min(wanted, total - first) : 0;
    }
    kg->partition->new_count[film] = count;
    return count;
}

/* The host swaps the banks with every round, so a pause outlasts the next one and ends in the one after. */
INLINE void resume(const KernelGlobals *kg) {
    GLOBAL Partition *partition = kg->partition;
    Pause pause = partition->pause;
    if (pause.bank != kg->launch->bank) {
        partition->first_stage = STAGE_COUNT;
        return;
    }
    partition->first_stage = pause.stage;
    partition->next_ray.value = pause.stage == STAGE_INTERSECT ? pause.ray : 0;
    partition->next_shadow.value = pause.stage == STAGE_SHADOW ? pause.ray : 0;
    partition->pause.stage = 0;
}

/* One thread for each partition: empties its queues and claims new paths for its free slots. */
__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void begin_round(PARAMETERS) {
    OPEN_GLOBALS;
    GLOBAL Partition *partition = kg->partition;
    partition->slow_work.value = 0;
    if (partition->pause.stage) {
        resume(kg);
        return;
    }
    partition->first_stage = STAGE_GENERATE;
    uint survivors = partition->survivors.value, room = sub_sat(launch.partition_limit, survivors);
    uint fresh = claim(kg, launch.first_film, room);
    fresh += claim(kg, 1 - launch.first_film, room - fresh);
    partition->active = survivors + fresh;
    empty_queues(partition);
    if (fresh)
        atomic_add_32(&progress->generated.value, fresh);
}

KERNEL generate(PARAMETERS) {
    OPEN_GLOBALS;
    if (!round_includes(kg, STAGE_GENERATE))
        return;
    uint first_slot = kg->partition->active - new_path_count(kg);
    FOR_EACH(i, new_path_count(kg)) {
        uint2 which = new_path(kg, i);
        Path path;
        stage_generate(kg, which.x, which.y, &path);
        path_store(kg->paths, first_slot + i, &path);
    }
}

/* Puts each path into its shading stage's queue. A group counts a tile of paths in local memory, and then
 * takes their places in each queue with one global atomic. Each thread has EACH of the tile's paths, to make
 * those atomics rare. An entry of `places` holds a path's rank within the tile times QUEUE_COUNT, plus its
 * queue. */
KERNEL sort(PARAMETERS) {
    OPEN_GLOBALS;
    enum { EACH = 8, TILE = EACH * GROUP_SIZE };
    __local uint counts[QUEUE_COUNT], starts[QUEUE_COUNT];
    uint active = stage_is_due(kg, STAGE_SORT) ? kg->partition->active : 0, thread = get_local_id(0);
    for (uint tile = get_group_id(0) * TILE; tile < active; tile += get_num_groups(0) * TILE) {
        if (thread < QUEUE_COUNT)
            counts[thread] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        uint places[EACH];
        UNROLL for (uint i = 0; i < EACH; i++) {
            uint slot = tile + i * GROUP_SIZE + thread;
            places[i] = slot < active ? stage_queue(hit_stage(kg, slot), hit_load(kg, slot).shade_class)
                                      : QUEUE_COUNT;
        }
        UNROLL for (uint i = 0; i < EACH; i++) {
            if (places[i] < QUEUE_COUNT)
                places[i] += QUEUE_COUNT * atomic_inc(counts + places[i]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (thread < QUEUE_COUNT)
            starts[thread] = atomic_add(&kg->partition->queued[thread].value, counts[thread]);
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL for (uint i = 0; i < EACH; i++) {
            uint slot = tile + i * GROUP_SIZE + thread, queue = places[i] % QUEUE_COUNT;
            if (slot < active)
                queue_slots(kg, queue)[starts[queue] + places[i] / QUEUE_COUNT] = slot;
        }
    }
}

KERNEL accumulate(PARAMETERS) {
    OPEN_GLOBALS;
    if (!stage_is_due(kg, STAGE_ACCUMULATE))
        return;
    uint finished = 0, of_second = 0;
    FOR_EACH(i, kg->partition->ended.value) {
        Path path = path_load(kg->next_paths, ended_slot(kg, i));
        stage_accumulate(kg, &path);
        finished++;
        of_second += address_film(path.address);
    }
    counter_add(&progress->films[0].finished, finished - of_second);
    counter_add(&progress->films[1].finished, of_second);
    FOR_EACH(i, kg->partition->active ? 1 : 0) {
        atomic_add_32(&progress->traced.value, kg->partition->active);
        atomic_add_32(&progress->shadowed.value, kg->partition->shadows.value);
    }
}

/* Stops the blocks that are clean, and queues the others for more samples. */
KERNEL converge(PARAMETERS) {
    OPEN_GLOBALS;
    uint film = launch.first_film;
    GLOBAL BlockState *blocks = film_blocks(kg, film);
    FOR_EACH_SHARED(block, film_work(kg, film).block_count) {
        if (blocks[block].samples)
            continue;
        if (film_block_is_clean(kg, film, block))
            blocks[block].samples = film_samples_taken(kg, film, block);
        else
            blocks[atomic_add_32(&progress->films[film].queued_blocks.value, 1)].queued = block;
    }
}

KERNEL resolve(PARAMETERS) {
    OPEN_GLOBALS;
    FOR_EACH_SHARED(pixel, film_work(kg, launch.first_film).block_count * FILM_BLOCK_PIXELS) {
        film_resolve(kg, launch.first_film, pixel, means);
    }
}
