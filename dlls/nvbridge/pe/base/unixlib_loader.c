/* Finds the bridge's unix library, wherever the DLL was put, and checks that it is ours. */

#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "base.h"

uint64_t unixlib_handle;
struct attach_params unixlib;

NTSTATUS unix_call(enum unix_service service, void *params)
{
    return unixlib_handle ? __wine_unix_call_dispatcher(unixlib_handle, service, params)
                          : STATUS_DLL_NOT_FOUND;
}

static bool matches_this_dll(const char *dll_path, const char *remedy)
{
    struct identify_params found = {"unknown", "nvbridge.so"};

    if (!unix_call(unix_identify, &found) && !strcmp(found.interface_id, interface_id)) return true;
    ERR_ALWAYS("%s (%s) and %s (%s) are from different builds; %s", debugstr(dll_path), interface_id,
               debugstr(found.path), found.interface_id, remedy);
    return false;
}

void load_unixlib(HMODULE module)
{
    WCHAR *path = malloc(MAX_NT_PATH * sizeof(WCHAR)), installed[MAX_PATH];
    const char *remedy = "run nvcuda-setup install";
    char *dll_path;
    bool is_copy;

    if (!path) return;
    GetModuleFileNameW(module, path, MAX_NT_PATH);
    wcscpy(installed + GetSystemDirectoryW(installed, MAX_PATH / 2), L"\\nvbridge.dll");
    /* People copy the DLL into a program's folder, with or without the unix library. */
    if ((is_copy = _wcsicmp(path, installed))) remedy = "delete that copy, and run nvcuda-setup install";
    dll_path = narrow(CP_UNIXCP, path);

    if (!(unixlib_handle = load_as_builtin(module)) &&
        !(unixlib_handle = load_beside(path, L"nvbridge.so")) &&
        !(is_copy && (unixlib_handle = load_beside(installed, L"nvbridge.so"))))
        ERR_ALWAYS("cannot load nvbridge.so beside %s (error %lu); %s", debugstr(dll_path), GetLastError(),
                   remedy);
    else if (!matches_this_dll(dll_path, remedy) || unix_call(unix_attach, &unixlib))
        unixlib_handle = 0;

    free(dll_path);
    free(path);
}
