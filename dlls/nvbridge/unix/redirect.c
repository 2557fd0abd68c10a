/* A Linux library that opens the driver itself would bypass our wrappers. Such a library finds the driver's
 * functions with dlsym(), so driver.c replaces its import of dlsym() with this function. */

#include <dlfcn.h>
#include <string.h>

#include "unix_private.h"

void *redirected_dlsym(void *library, const char *name)
{
    void *found = dlsym(library, name);

    for (uint32_t id = 0; found && id < call_count; id++)
        if (linux_entries[id] && driver_functions[id] == found && !strcmp(driver_function_names[id], name))
            return linux_entries[id];
    return found;
}
