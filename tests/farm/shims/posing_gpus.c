/* Makes OpenCL's devices pass for GPUs named "Card", well enough to be listed. POSING_GPUS has a character
 * for each, in the order in which they are first asked about: the digit of its PCI bus, or '-' for no
 * address. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TYPE = 0x1000, NAME = 0x102B, PCI_BUS_INFO = 0x410F, TYPE_GPU = 4, MAX_DEVICES = 8 };

typedef int Ask(void *, unsigned, size_t, void *, size_t *);

static char bus_of(void *device) {
    static void *known[MAX_DEVICES];
    size_t place = 0;
    while (known[place] && known[place] != device)
        place++;
    known[place] = device;
    const char *buses = getenv("POSING_GPUS");
    return buses ? buses[place] : '-';
}

int clGetDeviceInfo(void *device, unsigned what, size_t size, void *value, size_t *size_given) {
    char bus = bus_of(device);
    if (what == TYPE)
        memcpy(value, &(uint64_t){TYPE_GPU}, sizeof(uint64_t));
    else if (what == NAME)
        snprintf(value, size, "Card");
    else if (what == PCI_BUS_INFO && bus != '-')
        memcpy(value, (uint32_t[4]){0, bus - '0'}, sizeof(uint32_t[4]));
    else
        return ((Ask *)dlsym(RTLD_NEXT, "clGetDeviceInfo"))(device, what, size, value, size_given);
    return 0;
}
