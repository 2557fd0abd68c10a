/* nvbridge.dll: what must exist once in a process, however many of our DLLs it loads. */

#include "nvbridge.h"

void attach_library(struct library *library, HINSTANCE instance)
{
    struct library **end = &attached_libraries;

    /* A Linux library cannot be unloaded, and keeps pointers into us. */
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                       (const WCHAR *)instance, &library->module);
    open_route(library);
    while (*end) end = &(*end)->next;
    *end = library;
    hide_missing_exports(library);
    debug_library(library);
}

BOOL WINAPI DllMain(HINSTANCE instance, DWORD reason, UNUSED void *reserved)
{
    switch (reason)
    {
    case DLL_PROCESS_ATTACH:
        /* The unix library keeps pointers into us. */
        GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                           (const WCHAR *)instance, &instance);
        load_unixlib(instance);
        publish_process_id();
        debug_attach();
        break;
    case DLL_THREAD_DETACH: stats_thread_detach(); break;
    case DLL_PROCESS_DETACH:
        /* Calls go on working: a DLL that loaded us on demand runs its destructors after this. */
        debug_detach();
        unix_call(unix_detach, NULL);
        write_kernel_output();
        break;
    default: break;
    }
    return TRUE;
}
