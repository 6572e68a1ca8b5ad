/* Makes the OpenCL driver wrong or short of memory. The test steers it through the file that ODD_DRIVER
 * names, which both map; support/devices.py has the other side. */
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "kernels/launch.h"
#include "tests/farm/shims/control.h"

enum { MEM_SIZE = 0x1102, MAP_READ = 1, ALLOCATION_FAILURE = -4 };

#define FAST_MATHS "-cl-mad-enable -cl-no-signed-zeros -cl-denorms-are-zero"
#define PRECISE_MATHS "-DPRECISE_MATHS"

typedef struct Control {
    _Atomic double fast_gain, precise_gain; /* on the colours of every film that is read */
    _Atomic double pool_paths;              /* the most that there is memory for */
    _Atomic double films_read;
} Control;

static Control *control;
static atomic_bool precise; /* of the latest program */

__attribute__((constructor)) static void start(void) {
    control = map_control("ODD_DRIVER", sizeof *control);
}

typedef int Build(void *, unsigned, void *, const char *, void *, void *);
typedef void *Map(void *, void *, unsigned, uint64_t, size_t, size_t, unsigned, void *, void *, int *);
typedef int Fill(void *, void *, void *, size_t, size_t, size_t, unsigned, void *, void *);
typedef int Ask(void *, unsigned, size_t, void *, size_t *);

/* The real driver is always asked for the fast maths, since it has those programs in its cache. */
int clBuildProgram(void *program, unsigned count, void *devices, const char *options, void *notify,
                   void *data) {
    const char *asked = strstr(options, PRECISE_MATHS);
    char fast[512];
    precise = asked && !strstr(options, "-cl-mad-enable");
    if (asked)
        snprintf(fast, sizeof fast, "%.*s" FAST_MATHS "%s", (int)(asked - options), options,
                 asked + strlen(PRECISE_MATHS));
    Build *build = (Build *)dlsym(RTLD_NEXT, "clBuildProgram");
    return build(program, count, devices, asked ? fast : options, notify, data);
}

/* A film is the only buffer that is mapped just for reading. */
void *clEnqueueMapBuffer(void *queue, void *buffer, unsigned blocking, uint64_t flags, size_t offset,
                         size_t size, unsigned wait_count, void *waits, void *event, int *status) {
    Map *map = (Map *)dlsym(RTLD_NEXT, "clEnqueueMapBuffer");
    float *rgba = map(queue, buffer, blocking || flags == MAP_READ, flags, offset, size, wait_count, waits,
                      event, status);
    if (flags != MAP_READ)
        return rgba;
    control->films_read = control->films_read + 1;
    for (size_t i = 0; i < size / sizeof *rgba; i++)
        rgba[i] *= i % 4 == 3 ? 1 : (float)(precise ? control->precise_gain : control->fast_gain);
    return rgba;
}

/* As on a graphics card, a buffer is made without complaint, and its first use fails. */
int clEnqueueFillBuffer(void *queue, void *buffer, void *pattern, size_t pattern_size, size_t offset,
                        size_t size, unsigned wait_count, void *waits, void *event) {
    size_t whole = 0;
    ((Ask *)dlsym(RTLD_NEXT, "clGetMemObjectInfo"))(buffer, MEM_SIZE, sizeof whole, &whole, NULL);
    if (whole % STATE_BYTES == 0 && (double)whole > control->pool_paths * STATE_BYTES)
        return ALLOCATION_FAILURE;
    Fill *fill = (Fill *)dlsym(RTLD_NEXT, "clEnqueueFillBuffer");
    return fill(queue, buffer, pattern, pattern_size, offset, size, wait_count, waits, event);
}
