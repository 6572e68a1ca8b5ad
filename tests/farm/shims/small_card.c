/* Makes any device pose as a graphics card with CARD_BYTES of memory of its own. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

enum { GLOBAL_MEM_SIZE = 0x101f, HOST_UNIFIED_MEMORY = 0x1035 };

typedef int Ask(void *, unsigned, size_t, void *, size_t *);

int clGetDeviceInfo(void *device, unsigned name, size_t size, void *value, size_t *size_given) {
    int status = ((Ask *)dlsym(RTLD_NEXT, "clGetDeviceInfo"))(device, name, size, value, size_given);
    const char *bytes = getenv("CARD_BYTES");
    if (name == HOST_UNIFIED_MEMORY && value)
        *(unsigned *)value = 0;
    if (name == GLOBAL_MEM_SIZE && value && bytes)
        *(uint64_t *)value = strtoull(bytes, NULL, 10);
    return status;
}
