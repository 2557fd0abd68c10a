/* The DllMain of each DLL that has none of its own. */

#include "nvbridge.h"

BOOL WINAPI DllMain(HINSTANCE instance, DWORD reason, UNUSED void *reserved)
{
    if (reason != DLL_PROCESS_ATTACH) return TRUE;
    if (!bridge_is_of_this_build(instance)) return FALSE;
    attach_library(&this_library, instance);
    return TRUE;
}
