/* The kernels that move paths in and out of the pool, and that work on a whole film. They read no scene
 * page, so one program serves every scene. */
#include "kernels/opencl/entry.h"
#include "kernels/split/accumulate.h"
#include "kernels/split/generate.h"

/* Takes up to `wanted` of a film's paths for this lane. */
INLINE uint claim(const KernelGlobals *kg, uint film, uint wanted) {
    FilmWork work = film_work(kg, film);
    GLOBAL FilmProgress *progress = kg->progress->films + film;
    uint blocks = work.samples_before ? progress->queued_blocks.value : work.block_count;
    uint total = blocks * work.sample_count * FILM_BLOCK_PIXELS, count = 0;
    /* A small chunk is spread over all lanes, or the core that has the first ones would do it alone. */
    wanted = min(wanted, total / (kg->launch->pool_size / kg->launch->lane_size) + 1);
    /* A look first, so that the counter never runs far past the total. */
    if (wanted && total && shared_add(&progress->issued.value, 0) < total) {
        uint first = shared_add(&progress->issued.value, wanted);
        kg->lane->first_new[film] = first;
        count = first < total ? min(wanted, total - first) : 0;
    }
    kg->lane->new_count[film] = count;
    return count;
}

/* The host swaps the banks with every round, so a pause outlasts the next one and ends in the one after. */
INLINE void resume(const KernelGlobals *kg) {
    GLOBAL Lane *lane = kg->lane;
    Pause pause = lane->pause;
    if (pause.bank != kg->launch->bank) {
        lane->first_stage = STAGE_COUNT;
        return;
    }
    lane->first_stage = pause.stage;
    lane->next_ray.value = pause.stage == STAGE_INTERSECT ? pause.ray : 0;
    lane->next_shadow.value = pause.stage == STAGE_SHADOW ? pause.ray : 0;
    lane->pause.stage = 0;
}

/* One thread for each lane: empties its queues and claims new paths for its free slots. */
__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void begin_round(PARAMETERS) {
    OPEN_GLOBALS;
    GLOBAL Lane *lane = kg->lane;
    lane->slow_work.value = 0;
    if (lane->pause.stage) {
        resume(kg);
        return;
    }
    lane->first_stage = STAGE_GENERATE;
    uint survivors = lane->survivors.value, room = sub_sat(launch.lane_limit, survivors);
    uint fresh = claim(kg, launch.first_film, room);
    fresh += claim(kg, 1 - launch.first_film, room - fresh);
    lane->active = survivors + fresh;
    lane->survivors.value = lane->ended.value = lane->shadows.value = 0;
    lane->next_ray.value = lane->next_shadow.value = 0;
    for (uint class = 0; class < CLASS_COUNT; class ++)
        lane->classes[class].value = 0;
    if (fresh)
        shared_add(&progress->generated.value, fresh);
}

KERNEL generate(PARAMETERS) {
    OPEN_GLOBALS;
    if (!round_includes(kg, STAGE_GENERATE))
        return;
    uint first_slot = kg->lane->active - new_path_count(kg);
    FOR_EACH(i, new_path_count(kg)) {
        uint2 which = new_path(kg, i);
        Path path = stage_generate(kg, which.x, which.y);
        path_store(kg->paths, first_slot + i, &path);
    }
}

/* Queues each path for the shading of its hit's class. A group counts its own first, and then takes its
 * place in each queue with one atomic. */
KERNEL sort(PARAMETERS) {
    OPEN_GLOBALS;
    enum { EACH = 8, TILE = EACH * GROUP_SIZE };
    __local uint counts[CLASS_COUNT], starts[CLASS_COUNT];
    uint active = stage_is_due(kg, STAGE_SORT) ? kg->lane->active : 0, thread = get_local_id(0);
    for (uint tile = get_group_id(0) * TILE; tile < active; tile += get_num_groups(0) * TILE) {
        if (thread < CLASS_COUNT)
            counts[thread] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        uint places[EACH];
        UNROLL for (uint i = 0; i < EACH; i++) {
            uint slot = tile + i * GROUP_SIZE + thread;
            places[i] = slot < active ? hit_load(kg, slot).class : CLASS_COUNT;
        }
        UNROLL for (uint i = 0; i < EACH; i++) {
            if (places[i] < CLASS_COUNT)
                places[i] += CLASS_COUNT * atomic_inc(counts + places[i]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (thread < CLASS_COUNT)
            starts[thread] = atomic_add(&kg->lane->classes[thread].value, counts[thread]);
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL for (uint i = 0; i < EACH; i++) {
            uint slot = tile + i * GROUP_SIZE + thread, class = places[i] % CLASS_COUNT;
            if (slot < active)
                class_queue(kg, class)[starts[class] + places[i] / CLASS_COUNT] = slot;
        }
    }
}

KERNEL accumulate(PARAMETERS) {
    OPEN_GLOBALS;
    if (!stage_is_due(kg, STAGE_ACCUMULATE))
        return;
    uint finished = 0, of_second = 0;
    FOR_EACH(i, kg->lane->ended.value) {
        Path path = path_load(kg->next_paths, ended_slot(kg, i));
        stage_accumulate(kg, &path);
        finished++;
        of_second += address_film(path.address);
    }
    counter_add(&progress->films[0].finished, finished - of_second);
    counter_add(&progress->films[1].finished, of_second);
    FOR_EACH(i, kg->lane->active ? 1 : 0) {
        shared_add(&progress->traced.value, kg->lane->active);
        shared_add(&progress->shadowed.value, kg->lane->shadows.value);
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
            blocks[shared_add(&progress->films[film].queued_blocks.value, 1)].queued = block;
    }
}

KERNEL resolve(PARAMETERS) {
    OPEN_GLOBALS;
    FOR_EACH_SHARED(pixel, film_work(kg, launch.first_film).block_count * FILM_BLOCK_PIXELS) {
        film_resolve(kg, launch.first_film, pixel, means);
    }
}
