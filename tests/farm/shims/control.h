/* A test steers a shim through a file that both map. */
#pragma once

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Maps the file that the environment variable names, or ends the process. */
static inline void *map_control(const char *variable, size_t size) {
    const char *path = getenv(variable);
    int descriptor = path ? open(path, O_RDWR) : -1;
    void *control = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (control == MAP_FAILED)
        abort();
    close(descriptor);
    return control;
}
