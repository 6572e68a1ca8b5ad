/* Makes the OpenCL driver as slow or as broken as a test wants. The test steers it through the file that
 * FAULTY_DRIVER names, which both map; support/faults.py has the other side. */
#include <dlfcn.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "tests/farm/shims/control.h"

enum {
    FAULT_NONE,
    FAULT_ERROR,
    FAULT_CRASH,
    FAULT_HANG,
    FAULT_SLOW_BUILD,
    FAULT_OVERFLOW,
    FAULT_ALWAYS_HANG,
    FAULT_NO_BUFFERS,
    FAULT_NO_CONTEXT
};
enum { ALLOCATION_FAILURE = -4, OUT_OF_RESOURCES = -5, HUNG_CLOCK_SPEED = 10 };

/* FAULT_ALWAYS_HANG lets a process make so many first, since a worker is far more patient with a compile. */
enum { WARM_UP_LAUNCHES = 20 };

typedef struct Control {
    _Atomic int64_t fault;
    _Atomic int64_t allowed, launches; /* a launch waits until the first is the greater */
} Control;

static Control *control;
static _Atomic int own_launches;
static _Atomic int64_t hung_since; /* nanoseconds */

__attribute__((constructor)) static void start(void) {
    control = map_control("FAULTY_DRIVER", sizeof *control);
}

/* Time runs fast after a hang, so that the test need not wait out the worker's patience. */
int clock_gettime(clockid_t clock, struct timespec *time) {
    int status = (int)syscall(SYS_clock_gettime, clock, time);
    if (clock == CLOCK_MONOTONIC && hung_since) {
        int64_t now = time->tv_sec * 1000000000 + time->tv_nsec;
        now += (now - hung_since) * (HUNG_CLOCK_SPEED - 1);
        *time = (struct timespec){now / 1000000000, now % 1000000000};
    }
    return status;
}

static void hang(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    hung_since = now.tv_sec * 1000000000 + now.tv_nsec;
    if (control->fault == FAULT_HANG)
        control->fault = FAULT_NONE;
    for (;;)
        pause();
}

__attribute__((noinline)) static void overflow_stack(void) {
    for (;;)
        *(volatile char *)alloca(1024) = 0;
}

typedef int Launch(void *, void *, unsigned, void *, void *, void *, unsigned, void *, void *);
typedef void *CreateBuffer(void *, uint64_t, size_t, void *, int *);
typedef void *CreateContext(void *, unsigned, void *, void *, void *, int *);
typedef int Build(void *, unsigned, void *, void *, void *, void *);

int clEnqueueNDRangeKernel(void *queue, void *kernel, unsigned dimensions, void *offset, void *global,
                           void *local, unsigned wait_count, void *waits, void *event) {
    while (control->launches >= control->allowed)
        usleep(1000);
    control->launches++;
    if (control->fault == FAULT_ERROR)
        return OUT_OF_RESOURCES;
    if (control->fault == FAULT_CRASH)
        raise(SIGSEGV);
    if (control->fault == FAULT_OVERFLOW)
        overflow_stack();
    if (control->fault == FAULT_HANG ||
        (control->fault == FAULT_ALWAYS_HANG && ++own_launches > WARM_UP_LAUNCHES))
        hang();
    Launch *launch = (Launch *)dlsym(RTLD_NEXT, "clEnqueueNDRangeKernel");
    return launch(queue, kernel, dimensions, offset, global, local, wait_count, waits, event);
}

int clBuildProgram(void *program, unsigned count, void *devices, void *options, void *notify, void *data) {
    while (control->fault == FAULT_SLOW_BUILD)
        usleep(1000);
    return ((Build *)dlsym(RTLD_NEXT, "clBuildProgram"))(program, count, devices, options, notify, data);
}

/* These two fail as a driver may when another program has filled the card. */

void *clCreateBuffer(void *context, uint64_t flags, size_t size, void *data, int *status) {
    if (control->fault != FAULT_NO_BUFFERS)
        return ((CreateBuffer *)dlsym(RTLD_NEXT, "clCreateBuffer"))(context, flags, size, data, status);
    *status = ALLOCATION_FAILURE;
    return NULL;
}

void *clCreateContext(void *properties, unsigned count, void *devices, void *notify, void *data,
                      int *status) {
    if (control->fault != FAULT_NO_CONTEXT)
        return ((CreateContext *)dlsym(RTLD_NEXT, "clCreateContext"))(properties, count, devices, notify,
                                                                      data, status);
    *status = OUT_OF_RESOURCES;
    return NULL;
}
