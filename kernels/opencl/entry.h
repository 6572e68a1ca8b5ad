/* What every entry point shares: its arguments, the KernelGlobals made from them, and how threads divide a
 * queue and append to one. The host defines GROUP_SIZE. */
#pragma once

#include "kernels/globals.h"

/* NVIDIA ignores a limit on registers where the size of a group is declared. */
#ifdef TARGET_NVIDIA
#define KERNEL __kernel void
#else
#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
#endif

#define USUAL_PAGES(PAGE) PAGE(0) PAGE(1) PAGE(2) PAGE(3) PAGE(4) PAGE(5)
#if HAS(MANY_PAGES)
#define EACH_PAGE(PAGE) \
    USUAL_PAGES(PAGE) PAGE(6) PAGE(7) PAGE(8) PAGE(9) PAGE(10) PAGE(11) PAGE(12) PAGE(13) PAGE(14) PAGE(15)
#else
#define EACH_PAGE USUAL_PAGES
#endif
#define PAGE_PARAMETER(n) , GLOBAL const uint4 *restrict page_##n
#define PAGE_ARGUMENT(n) page_##n,

/* `means` is only there for the kernel that resolves a film. */
#define PARAMETERS                                                                                  \
    const Launch launch, GLOBAL uchar *state, GLOBAL Progress *progress, GLOBAL BlockState *film_0, \
        GLOBAL BlockState *film_1, GLOBAL float *means EACH_PAGE(PAGE_PARAMETER)

/* Declares `kg`. A launch with no pool only makes the driver finish compiling. */
#define OPEN_GLOBALS                                     \
    if (!launch.pool_size)                               \
        return;                                          \
    KernelGlobals globals = {&launch,                    \
                             &launch.scene,              \
                             {EACH_PAGE(PAGE_ARGUMENT)}, \
                             .progress = progress,       \
                             .films = {film_0, film_1}}; \
    locate_state(&globals, state);                       \
    KernelGlobals *kg = &globals

#ifdef TARGET_CPU

/* A thread has a partition to itself. */
#define PARTITION_INDEX ((uint)get_global_id(0))
#define FOR_EACH(index, count) for (uint index = 0, index##_end = (count); index < index##_end; index++)

#define FOR_EACH_IN_STEP(index, count, in_step) FOR_EACH(index, count)

typedef uint Ticket;

INLINE Ticket queue_join(GLOBAL Counter *counter, bool wanted) {
    return wanted ? counter->value++ : 0;
}
INLINE uint queue_place(Ticket ticket) {
    return ticket;
}

#else

#define PARTITION_INDEX 0u
#define FOR_EACH(index, count)                                                      \
    for (uint index = get_global_id(0), index##_end = (count); index < index##_end; \
         index += get_global_size(0))

INLINE bool has_item(uint index, uint count, bool in_step) {
    if (in_step)
        barrier(CLK_LOCAL_MEM_FENCE);
    return index < count;
}

/* The same, but where the constant `in_step` holds, a group's threads begin each item together. That is for a
 * kernel whose code outgrows the instruction cache: what one warp has fetched then serves the others too. */
#define FOR_EACH_IN_STEP(index, count, in_step)                                                      \
    for (uint index = get_global_id(0), index##_end = (count);                                       \
         index - ((in_step) ? (uint)get_local_id(0) : 0) < index##_end; index += get_global_size(0)) \
        if (has_item(index, index##_end, in_step))

#ifdef TARGET_NVIDIA
/* The threads of a warp join a queue with one atomic between them. queue_join() starts it and queue_place()
 * waits for it, so that the atomics of several queues can be in flight at once. */
typedef struct Ticket {
    uint warp, takers, first;
} Ticket;

INLINE uint takers_before(Ticket ticket) {
    uint before;
    __asm__("mov.u32 %0, %%lanemask_lt;" : "=r"(before));
    return popcount(ticket.takers & before);
}

INLINE Ticket queue_join(GLOBAL Counter *counter, bool wanted) {
    Ticket ticket = {warp_active_mask(), 0, 0};
    ticket.takers = warp_ballot(ticket.warp, wanted);
    if (wanted && !takers_before(ticket))
        ticket.first = atomic_add(&counter->value, popcount(ticket.takers));
    return ticket;
}

INLINE uint queue_place(Ticket ticket) {
    uint first = ticket.first, leader = highest_bit(ticket.takers & -ticket.takers);
    __asm__ volatile("shfl.sync.idx.b32 %0, %0, %1, 31, %2;" : "+r"(first) : "r"(leader), "r"(ticket.warp));
    return first + takers_before(ticket);
}
#else
typedef uint Ticket;

INLINE Ticket queue_join(GLOBAL Counter *counter, bool wanted) {
    return wanted ? atomic_inc(&counter->value) : 0;
}
INLINE uint queue_place(Ticket ticket) {
    return ticket;
}
#endif

#endif

/* For work that is not a partition's: every thread of the launch takes a share. */
#define FOR_EACH_SHARED(index, count) \
    for (uint index = get_global_id(0); index < (count); index += get_global_size(0))

/* Adds up a small count from every thread. */
INLINE void counter_add(GLOBAL Counter *counter, uint amount) {
#ifdef TARGET_NVIDIA
    UNROLL for (uint distance = 16; distance; distance /= 2) {
        uint other;
        __asm__ volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, 0xffffffff;"
                         : "=r"(other)
                         : "r"(amount), "r"(distance));
        amount += other;
    }
    if (get_local_id(0) % 32)
        return;
#endif
    if (amount)
        atomic_add(&counter->value, amount);
}

/* Each partition's fields lie together, so that a CPU's cache holds them together. */
INLINE void locate_state(KernelGlobals *kg, GLOBAL uchar *state) {
    size_t size = kg->launch->partition_size;
    GLOBAL uchar *partition = state + PARTITION_INDEX * size * STATE_BYTES,
                 *next = partition + kg->launch->bank * size * BANK_BYTES;
#define LOCATE(pointer, type) pointer = (GLOBAL type *)next, next += size * sizeof(type);
#define LOCATE_PATHS(type, name) LOCATE(kg->paths.name, type)
#define LOCATE_NEXT_PATHS(type, name) LOCATE(kg->next_paths.name, type)
#define LOCATE_ROUND(type, name) LOCATE(kg->name, type)
    PATH_FIELDS(LOCATE_PATHS)
    next = partition + (1 - kg->launch->bank) * size * BANK_BYTES;
    PATH_FIELDS(LOCATE_NEXT_PATHS)
    next = partition + 2 * size * BANK_BYTES;
    ROUND_FIELDS(LOCATE_ROUND)
    kg->partition = (GLOBAL Partition *)(kg->progress + 1) + PARTITION_INDEX;
}

/* False in a round that resumes a later stage, or that waits to. */
INLINE bool round_includes(const KernelGlobals *kg, uint stage) {
    return kg->partition->first_stage <= stage;
}

/* For the stages that follow one that can pause. */
INLINE bool stage_is_due(const KernelGlobals *kg, uint stage) {
    return round_includes(kg, stage) && !kg->partition->pause.stage;
}

#define QUEUE_IF_CHOSEN(id, name, queues, features) \
    if (stage == STAGE_##id)                        \
        return QUEUE_##id + ((queues) > 1 ? shade_class : 0);

/* The queue in which a shading stage takes hits of that class. */
INLINE uint stage_queue(Stage stage, uint shade_class) {
    STAGE_TABLE(SKIP_STAGE, QUEUE_IF_CHOSEN)
    return QUEUE_COUNT;
}

INLINE void empty_queues(GLOBAL Partition *partition) {
    partition->survivors.value = partition->ended.value = partition->shadows.value =
        partition->guessed.value = 0;
    partition->next_ray.value = partition->next_shadow.value = 0;
    for (uint queue = 0; queue < QUEUE_COUNT; queue++)
        partition->queued[queue].value = 0;
}

INLINE GLOBAL uint *queue_slots(const KernelGlobals *kg, uint queue) {
    return (GLOBAL uint *)kg->queues + queue * kg->launch->partition_size;
}

/* Goes through the paths that a shading stage takes: on a GPU those in one of its queues, and on a CPU, where
 * nothing is sorted, all whose hits name it. */
#ifdef TARGET_CPU
#define FOR_EACH_TURN(turn, stage, queue, in_step) \
    FOR_EACH(turn, kg->partition->active) if (hit_stage(kg, turn) == (stage))
#else
#define FOR_EACH_TURN(turn, stage, queue, in_step) \
    FOR_EACH_IN_STEP(turn, kg->partition->queued[queue].value, in_step)
#endif

/* Returns the slot of the path whose turn it is. */
INLINE uint take_turn(KernelGlobals *kg, uint queue, uint turn) {
    kg->turn = turn;
#ifdef TARGET_CPU
    return turn;
#else
    return queue_slots(kg, queue)[turn];
#endif
}

/* Ended paths fill the next bank from its top. */
INLINE uint ended_slot(const KernelGlobals *kg, uint index) {
    return kg->launch->partition_size - 1 - index;
}

/* Which film's path the Nth new one of this round is, and its number there. */
INLINE uint2 new_path(const KernelGlobals *kg, uint index) {
    uint film = index >= kg->partition->new_count[0];
    return UINT2(film, kg->partition->first_new[film] + index - (film ? kg->partition->new_count[0] : 0));
}

INLINE uint new_path_count(const KernelGlobals *kg) {
    return kg->partition->new_count[0] + kg->partition->new_count[1];
}
