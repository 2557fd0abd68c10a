/* A DLL that calls the program back at its exit, before the DLLs that the program imports detach. */

#include <windows.h>

static void (*callback)(void);

__declspec(dllexport) void at_detach(void (*function)(void))
{
    callback = function;
}

BOOL WINAPI DllMain(__attribute__((unused)) HINSTANCE instance, DWORD reason,
                    __attribute__((unused)) void *reserved)
{
    if (reason == DLL_PROCESS_DETACH && callback) callback();
    return TRUE;
}
