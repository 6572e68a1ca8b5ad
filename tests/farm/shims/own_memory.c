/* Makes a CPU device deny that it shares the host's memory, so that it is driven as a graphics card is. */
#include <dlfcn.h>
#include <stddef.h>

enum { HOST_UNIFIED_MEMORY = 0x1035 };

typedef int Ask(void *, unsigned, size_t, void *, size_t *);

int clGetDeviceInfo(void *device, unsigned name, size_t size, void *value, size_t *size_given) {
    int status = ((Ask *)dlsym(RTLD_NEXT, "clGetDeviceInfo"))(device, name, size, value, size_given);
    if (name == HOST_UNIFIED_MEMORY && value)
        *(unsigned *)value = 0;
    return status;
}
