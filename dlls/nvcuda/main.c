/* nvcuda.dll: the CUDA driver API, forwarded to the Linux driver. */

#include "nvcuda_private.h"

#include "aids/watch.h"
#include "tables/tables.h"

RTL_CRITICAL_SECTION_DEBUG lock_debug_info;

BOOL WINAPI DllMain(HINSTANCE instance, DWORD reason, UNUSED void *reserved)
{
    HMODULE pinned;

    switch (reason)
    {
    case DLL_PROCESS_ATTACH:
        /* The driver cannot be unloaded, and keeps pointers into us. */
        GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                           (const WCHAR *)instance, &pinned);
        transport_attach(instance);
        hide_missing_exports(instance);
        watch_attach();
        break;
    case DLL_THREAD_DETACH:
        send_thread_exit_notices();
        watch_thread_detach();
        break;
    case DLL_PROCESS_DETACH:
        watch_detach();
        transport_detach();
        break;
    default: break;
    }
    return TRUE;
}
