/* The DllMain of each DLL that takes the bridge from nvcuda.dll. */

#include <string.h>

#include "nvbridge.h"

BOOL WINAPI DllMain(HINSTANCE instance, DWORD reason, UNUSED void *reserved)
{
    const char *found;

    if (reason != DLL_PROCESS_ATTACH) return TRUE;
    /* With another nvcuda.dll, Wine has bound our imports to stubs that abort. */
    found = (const char *)GetProcAddress(GetModuleHandleA("nvcuda.dll"), "wine_nvbridge_interface_id");
    if (!found || strcmp(found, this_library.interface_id) != 0)
    {
        ERR("%s (%s) cannot load, since the nvcuda.dll in use (%s) is not of its build; run nvcuda-setup "
            "doctor",
            this_library.name, this_library.interface_id,
            found ? found : "another project's, or an older one");
        return FALSE;
    }
    attach_library(&this_library, instance);
    return TRUE;
}
