/* Makes a CPU device deny that it shares the host's memory, so that it is driven as a graphics card is. Each
 * buffer that it makes is a line on standard error. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>

enum { HOST_UNIFIED_MEMORY = 0x1035 };

typedef int Ask(void *, unsigned, size_t, void *, size_t *);
typedef void *Create(void *, uint64_t, size_t, void *, int *);

int clGetDeviceInfo(void *device, unsigned name, size_t size, void *value, size_t *size_given) {
    int status = ((Ask *)dlsym(RTLD_NEXT, "clGetDeviceInfo"))(device, name, size, value, size_given);
    if (name == HOST_UNIFIED_MEMORY && value)
        *(unsigned *)value = 0;
    return status;
}

void *clCreateBuffer(void *context, uint64_t flags, size_t size, void *data, int *status) {
    fputs("made a buffer\n", stderr);
    return ((Create *)dlsym(RTLD_NEXT, "clCreateBuffer"))(context, flags, size, data, status);
}
