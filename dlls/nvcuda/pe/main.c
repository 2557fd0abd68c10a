/* nvcuda.dll: the CUDA driver API, forwarded to the Linux driver. */

#include "debug/hooks.h"
#include "tables/export_tables.h"
#include "wrappers/wrappers.h"

BOOL WINAPI DllMain(HINSTANCE instance, DWORD reason, UNUSED void *reserved)
{
    if (reason == DLL_THREAD_DETACH) send_thread_exit_notices();
    if (reason != DLL_PROCESS_ATTACH) return TRUE;
    if (!bridge_is_of_this_build(instance)) return FALSE;
    sync_cuda_variables();
    attach_debug_hooks();
    this_library.serve_linux = serve_linux_runtime;
    attach_library(&this_library, instance);
    return TRUE;
}
