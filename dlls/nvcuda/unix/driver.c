/* Opens libcuda. A function that this driver lacks stays NULL, and fails only when called. */

#include <dlfcn.h>
#include <stdio.h>

#include "unix_private.h"

void *driver_functions[call_count];

NTSTATUS service_open_driver(void *args)
{
    struct open_driver_params *params = args;
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NODELETE);

    if (!library)
    {
        snprintf(params->error, sizeof(params->error), "%s", dlerror());
        return STATUS_DLL_NOT_FOUND;
    }
    for (size_t id = 0; id < call_count; id++)
        if (driver_function_names[id]) driver_functions[id] = dlsym(library, driver_function_names[id]);
    catch_faults();
    capture_output();
    return STATUS_SUCCESS;
}
