/* The 32-bit nvcuda.dll, over the 64-bit Linux driver. */

#include <stdlib.h>

#include "private.h"

static void *WINAPI allocate_pages(SIZE_T size)
{
    return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

static void WINAPI free_pages(void *address)
{
    VirtualFree(address, 0, MEM_RELEASE);
}

static BOOL WINAPI touch_page_for_driver(void *address, BOOL is_write)
{
    return touch_page(address, is_write);
}

static void attach(HINSTANCE instance)
{
    WCHAR *limit = read_setting(L"NVCUDA_PINNED_LIMIT");

    attachment.allocate_pages = (uintptr_t)allocate_pages;
    attachment.free_pages = (uintptr_t)free_pages;
    attachment.touch_page = (uintptr_t)touch_page_for_driver;
    attachment.serve_stream = (uintptr_t)serve_stream;
    attachment.pinned_limit = limit ? (uintptr_t)narrow(CP_UTF8, limit) : 0;
    attachment.logs_errors = debug_is_on(DEBUG_ERR);
    free(limit);
    /* The unix library cannot be unloaded, and keeps pointers into us. */
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                       (const WCHAR *)instance, &instance);
    open_driver(instance);
}

BOOL WINAPI DllMain(HINSTANCE instance, DWORD reason, UNUSED void *reserved)
{
    if (reason == DLL_PROCESS_ATTACH) attach(instance);
    if (reason == DLL_THREAD_DETACH) send_thread_exit_notices();
    /* Calls go on working: a DLL that loaded us on demand runs its destructors after this. */
    if (reason == DLL_PROCESS_DETACH) unix_call(unix_detach, NULL);
    return TRUE;
}
