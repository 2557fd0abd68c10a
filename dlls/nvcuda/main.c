/* nvcuda.dll: the CUDA driver API, forwarded to the Linux driver. It also holds the bridge. */

#include "inspect/inspect.h"
#include "tables/export_tables.h"
#include "wrappers/wrappers.h"

BOOL WINAPI DllMain(HINSTANCE instance, DWORD reason, UNUSED void *reserved)
{
    if (reason == DLL_THREAD_DETACH) send_thread_exit_notices();
    notify_bridge(instance, reason);
    if (reason != DLL_PROCESS_ATTACH) return TRUE;
    sync_cuda_variables();
    inspect_attach();
    this_library.serve_linux = serve_linux_runtime;
    attach_library(&this_library, instance);
    return TRUE;
}
