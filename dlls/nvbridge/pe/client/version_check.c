/* Checks that nvbridge.dll is of the same build. Linked into each DLL, since the bridge may not match. */

#include <string.h>

#include "nvbridge.h"

bool bridge_is_of_this_build(HINSTANCE instance)
{
    const char *found = (const char *)GetProcAddress(GetModuleHandleA("nvbridge.dll"), "interface_id");
    char path[MAX_PATH] = "";

    if (found && !strcmp(found, this_library.interface_id)) return true;
    GetModuleFileNameA(instance, path, sizeof(path));
    ERR_ALWAYS("%s (%s) and nvbridge.dll (%s) are from different builds; delete any copy outside system32, "
               "and run nvcuda-setup install",
               debugstr(path), this_library.interface_id, found ? found : "another project's");
    return false;
}
