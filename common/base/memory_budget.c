#include "common/base/memory_budget.h"

#include <pthread.h>
#include <sys/param.h>

#include "common/base/host_memory.h"

enum {
    /* Small claims add up to this before the free memory is measured, so a small scene never pays for that.
     */
    MEASURE_STEP = 16 << 20,
    /* Left for what nobody claims, such as results and the driver's compiler. A small limit leaves a share.
     */
    RESERVE = 256 << 20,
    RESERVE_SHARE = 8,
};

static _Thread_local MemoryBudget *own_budget;

static pthread_mutex_t promises_lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t promises; /* of all open budgets */

static double megabytes(uint64_t bytes) {
    return (double)bytes / 1e6;
}

void memory_budget_open(MemoryBudget *budget) {
    own_budget = budget;
}

void memory_budget_close(void) {
    pthread_mutex_lock(&promises_lock);
    promises -= own_budget->promised;
    pthread_mutex_unlock(&promises_lock);
    own_budget = NULL;
}

static bool has_room(const MemoryBudget *budget, uint64_t bytes, Error *error) {
    HostMemory memory = host_memory();
    uint64_t reserve = MIN(RESERVE, memory.total.bytes / RESERVE_SHARE);
    uint64_t room = memory.available.bytes - MIN(reserve + promises, memory.available.bytes);
    if (bytes <= room)
        return true;
    uint64_t needed = budget->kept + bytes + reserve;
    if (needed > memory.total.bytes)
        return error_set(error, ERROR_HOST_TOO_SMALL,
                         "the scene needs at least %.0f MB of memory, and %s is %.0f MB", megabytes(needed),
                         memory.total.name, megabytes(memory.total.bytes));
    return error_set(error, ERROR_NO_ROOM, "the scene needs %.0f MB more memory, and %.0f MB of %s is free",
                     megabytes(bytes), megabytes(room), memory.available.name);
}

bool memory_claim(uint64_t kept, uint64_t scratch, Error *error) {
    MemoryBudget *budget = own_budget;
    if (!budget)
        return true;
    budget->unmeasured += kept + scratch;
    if (budget->unmeasured >= MEASURE_STEP) {
        pthread_mutex_lock(&promises_lock);
        promises -= budget->promised;
        budget->refused = !has_room(budget, kept + scratch, error);
        budget->promised = budget->refused ? 0 : kept + scratch;
        promises += budget->promised;
        pthread_mutex_unlock(&promises_lock);
        if (budget->refused)
            return false;
        budget->unmeasured = 0;
    }
    budget->kept += kept;
    return true;
}

bool memory_check_device(uint64_t bytes, Error *error) {
    const MemoryBudget *budget = own_budget;
    return !budget || bytes <= budget->device_memory ||
           error_set(error, ERROR_TOO_LARGE,
                     "the scene needs at least %.0f MB of device memory, and %s has %.0f MB",
                     megabytes(bytes), budget->device_name, megabytes(budget->device_memory));
}
