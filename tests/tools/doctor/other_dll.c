/* A mock of somebody else's nvcuda.dll, and for nvcudart_hybrid64.dll. */

#include <windows.h>

BOOL WINAPI DllMain(__attribute__((unused)) HINSTANCE instance, __attribute__((unused)) DWORD reason,
                    __attribute__((unused)) void *reserved)
{
    if (GetEnvironmentVariableA("OTHER_DLL_ENDS_PROCESS", NULL, 0)) TerminateProcess(GetCurrentProcess(), 7);
    return TRUE;
}

__declspec(dllexport) void *__cudaGetProcAddress(void)
{
    return 0;
}
