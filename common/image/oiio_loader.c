#include "common/image/oiio_loader.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

#include "common/base/version.h"

static const OiioPlugin *plugin;
static Error failure;

static void load(void) {
    void *library = dlopen(OIIO_PLUGIN_FILE, RTLD_NOW);
    const OiioPlugin *found = library ? dlsym(library, "SHEAF_OIIO_PLUGIN") : NULL;
    if (!found)
        error_set(&failure, ERROR_FAILED, "cannot load Sheaf's image library: %s", dlerror());
    else if (strcmp(found->version, SHEAF_VERSION) != 0)
        error_set(&failure, ERROR_FAILED, "Sheaf %s has been installed since this process began: restart it",
                  found->version);
    else
        plugin = found;
}

const OiioPlugin *oiio_load(Error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (!plugin)
        *error = failure;
    return plugin;
}
