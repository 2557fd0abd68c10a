/* Opens a Linux library. A function that this driver lacks stays NULL, and fails only when called. */

#include <dlfcn.h>
#include <stdio.h>

#include "unix_private.h"

NTSTATUS service_open_driver(void *args)
{
    struct open_driver_params *params = args;
    void *library = dlopen(params->soname, RTLD_NOW | RTLD_NODELETE);
    static bool has_opened_one;

    if (!library)
    {
        snprintf(params->error, sizeof(params->error), "%s", dlerror());
        return STATUS_DLL_NOT_FOUND;
    }
    for (size_t id = params->first_id; id < params->end_id; id++)
        if (driver_function_names[id]) driver_functions[id] = dlsym(library, driver_function_names[id]);
    if (has_opened_one) return STATUS_SUCCESS;
    has_opened_one = true;
    catch_faults();
    capture_output();
    return STATUS_SUCCESS;
}
