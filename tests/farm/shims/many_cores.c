/* Makes the machine seem to have 256 cores. PoCL asks hwloc, which HWLOC_SYNTHETIC tells the same. */
#include <dlfcn.h>
#include <sched.h>
#include <sys/sysinfo.h>
#include <unistd.h>

enum { CORES = 256 };

int get_nprocs(void) {
    return CORES;
}

long sysconf(int name) {
    if (name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF)
        return CORES;
    return ((long (*)(int))dlsym(RTLD_NEXT, "sysconf"))(name);
}

int sched_getaffinity(pid_t process, size_t size, cpu_set_t *allowed) {
    (void)process;
    CPU_ZERO_S(size, allowed);
    for (int core = 0; core < CORES; core++)
        CPU_SET_S(core, size, allowed);
    return 0;
}
