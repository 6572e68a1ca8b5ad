#include "worker/blender/sandbox.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "worker/blender/gpu_files.h"

#define HOME "/tmp/home"
#define KEPT_KERNELS "/kernels"

/* Not all of /usr, since images keep their owners' files in /usr/src and /usr/local/etc. Debian reaches its
 * BLAS and its choice of GL through /etc/alternatives. Some container engines put NVIDIA's driver in
 * /usr/local. */
static const char SYSTEM_FILES[] = "{usr/{bin,lib,lib64,libexec,share},usr/local/{lib,lib64,nvidia,cuda*},"
                                   "bin,lib,lib64,opt/{rocm*,amdgpu*,intel/oneapi},"
                                   "etc/{ld.so.cache,alternatives,localtime,OpenCL,glvnd,egl,vulkan,drirc}}";

/* Thread pools count the processors here, and GPU drivers look their cards up. */
static const char PROCESSOR_FACTS[] = "devices/system/{cpu,node}";
static const char GPU_FACTS[] = "{bus,class,dev,devices,module}";

/* Those that choose among GPUs, or without which a driver would not be found. */
static const char *const PASSED_VARIABLES[] = {
    "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER",      "HIP_VISIBLE_DEVICES",
    "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL",     "HSA_OVERRIDE_GFX_VERSION",
    "ZE_AFFINITY_MASK",     "ONEAPI_DEVICE_SELECTOR", "LD_LIBRARY_PATH",
};

static void add_words(Paths *words, const char *const *list) {
    for (; *list; list++)
        ARRAY_PUSH(words, string_copy(*list));
}

#define ADD(words, ...) add_words(words, (const char *const[]){__VA_ARGS__, NULL})

static bool lies_within(const char *path, const char *folder) {
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]);
}

static bool is_shown(const Paths *shown, const char *path) {
    for (size_t i = 0; i < shown->count; i++)
        if (lies_within(path, shown->items[i]))
            return true;
    return false;
}

/* Where /lib is a link into /usr it stays one, so that relative links lead where they do outside. */
static void show_system(Paths *arguments, Paths *shown) {
    paths_add_matches(shown, "/", SYSTEM_FILES);
    for (size_t i = 0; i < shown->count; i++) {
        const char *path = shown->items[i];
        char target[PATH_MAX] = "";
        if (!strchr(path + 1, '/') && readlink(path, target, sizeof target - 1) > 0)
            ADD(arguments, "--symlink", target, path);
        else
            ADD(arguments, "--ro-bind", path, path);
    }
}

static void show_installation(const Installation *installation, Paths *arguments, Paths *shown) {
    for (size_t i = 0; i < installation->parts.count; i++) {
        const char *part = installation->parts.items[i];
        if (is_shown(shown, part))
            continue;
        ADD(arguments, "--ro-bind", part, part);
        ADD(shown, part);
    }
    if (!is_shown(shown, installation->entry))
        ADD(arguments, "--symlink", installation->executable, installation->entry);
}

/* Clears the paths. */
static void bind_each(Paths *arguments, const char *option, Paths *paths) {
    for (size_t i = 0; i < paths->count; i++)
        ADD(arguments, option, paths->items[i], paths->items[i]);
    paths_clear(paths);
}

static void show_devices(const Sandbox *sandbox, Paths *arguments) {
    Paths facts = {0}, files = sandbox->gpus ? gpu_device_files(sandbox->only_gpu) : (Paths){0};
    paths_add_matches(&facts, "/sys", files.count ? GPU_FACTS : PROCESSOR_FACTS);
    bind_each(arguments, "--ro-bind", &facts);
    bind_each(arguments, "--dev-bind", &files);
}

static bool check_hidden(const Paths *shown, const char *secret, Error *error) {
    char *path = secret ? realpath(secret, NULL) : NULL;
    bool hidden = true;
    for (size_t i = 0; path && hidden && i < shown->count; i++) {
        char *folder = realpath(shown->items[i], NULL);
        if (folder && lies_within(path, folder))
            hidden =
                error_set(error, ERROR_DEVICE, "Blender needs %s, which would show it %s too", folder, path);
        free(folder);
    }
    free(path);
    return hidden;
}

/* OptiX alone keeps its kernels outside the home folder. */
static void make_environment(Paths *environment) {
    ADD(environment, "PATH=/usr/bin:/bin", "LANG=C.UTF-8", "HOME=" HOME, "TMPDIR=/tmp",
        "OPTIX_CACHE_PATH=" HOME "/optix");
    for (size_t i = 0; i < COUNT_OF(PASSED_VARIABLES); i++) {
        const char *value = getenv(PASSED_VARIABLES[i]);
        if (value)
            ARRAY_PUSH(environment, string_format("%s=%s", PASSED_VARIABLES[i], value));
    }
}

bool sandbox_prepare(const Sandbox *sandbox, Paths *arguments, Paths *environment, Error *error) {
    ADD(arguments, "bwrap", "--unshare-all", "--unshare-user", "--disable-userns", "--new-session",
        "--die-with-parent", "--cap-drop", "ALL");
    ADD(arguments, "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--dir", HOME, "--dir",
        SANDBOX_SCRATCH);
    Paths shown = {0};
    show_system(arguments, &shown);
    show_installation(sandbox->installation, arguments, &shown);
    show_devices(sandbox, arguments);
    ADD(arguments, "--ro-bind", sandbox->workspace, SANDBOX_WORKSPACE);
    bool copies_kernels = sandbox->kernels && !sandbox->fills_kernels;
    if (copies_kernels)
        ADD(arguments, "--ro-bind", sandbox->kernels, KEPT_KERNELS);
    else if (sandbox->kernels)
        ADD(arguments, "--bind", sandbox->kernels, HOME);
    ADD(arguments, "--remount-ro", "/", "--chdir", "/tmp", "--");
    if (copies_kernels)
        ADD(arguments, "/bin/sh", "-c", "cp -R " KEPT_KERNELS "/. " HOME "; exec \"$@\"", "sh");
    make_environment(environment);
    /* The workspace stands for the whole cache, in which it lies. */
    bool hides =
        check_hidden(&shown, sandbox->workspace, error) && check_hidden(&shown, getenv("HOME"), error);
    paths_clear(&shown);
    return hides;
}
