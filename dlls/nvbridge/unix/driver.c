/* Opens a Linux library. A function that this driver lacks stays NULL, and fails only when called. */

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "unix_private.h"

#define OPEN_FLAGS (RTLD_NOW | RTLD_NODELETE)

/* The copy beside nvbridge.so comes first, since a container may have none of its own. */
static void *open_installed(const char *soname)
{
    char path[PATH_MAX];
    Dl_info own;

    if (!dladdr(driver_functions, &own)) return dlopen(soname, OPEN_FLAGS);
    snprintf(path, sizeof(path), "%.*s/%s", (int)(strrchr(own.dli_fname, '/') - own.dli_fname), own.dli_fname,
             soname);
    return dlopen(access(path, F_OK) ? soname : path, OPEN_FLAGS);
}

NTSTATUS service_open_driver(void *args)
{
    struct open_driver_params *params = args;
    void *library =
        params->is_installed ? open_installed(params->soname) : dlopen(params->soname, OPEN_FLAGS);

    if (!library)
    {
        snprintf(params->error, sizeof(params->error), "%s", dlerror());
        return STATUS_DLL_NOT_FOUND;
    }
    if (params->is_redirected && !replace_import(library, "dlsym", redirected_dlsym))
    {
        snprintf(params->error, sizeof(params->error),
                 "its import of dlsym() cannot be replaced, so its calls would not be converted");
        return STATUS_DLL_NOT_FOUND;
    }
    for (size_t id = params->ids.first; id < params->ids.end; id++)
        if (driver_function_names[id]) driver_functions[id] = dlsym(library, driver_function_names[id]);
    if (params->prints) capture_output(library);
    return STATUS_SUCCESS;
}
