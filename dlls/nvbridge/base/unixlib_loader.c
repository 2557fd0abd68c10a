/* Finds the unix library, on any Wine and wherever the DLL was put, and checks that it is ours. */

#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "base.h"

#include "wine_version.h"

#define MEMORY_WINE_LOAD_UNIXLIB 1000
#define MEMORY_WINE_LOAD_UNIXLIB_BY_NAME 1002

uint64_t unixlib_handle;
struct attach_params unixlib;

NTSTATUS unix_call(enum unix_service service, void *params)
{
    return unixlib_handle ? __wine_unix_call_dispatcher(unixlib_handle, service, params)
                          : STATUS_DLL_NOT_FOUND;
}

/* Wine pairs the two files itself only when it found the DLL in its own folders or on WINEDLLPATH. */
static uint64_t load_as_builtin(HMODULE module)
{
    uint64_t handle;

    if (NtQueryVirtualMemory(GetCurrentProcess(), module, MEMORY_WINE_LOAD_UNIXLIB, &handle, sizeof(handle),
                             NULL))
        return 0;
    return handle;
}

static uint64_t load_by_name(WCHAR *nt_path)
{
    USHORT size = wcslen(nt_path) * sizeof(WCHAR);
    UNICODE_STRING name = {size, size, nt_path};
    uint64_t module_and_handle[2];

    if (!loads_by_name(wine_get_version())) return 0;
    if (NtQueryVirtualMemory(GetCurrentProcess(), &name, MEMORY_WINE_LOAD_UNIXLIB_BY_NAME, module_and_handle,
                             sizeof(module_and_handle), NULL))
        return 0;
    return module_and_handle[1];
}

/* The library is also a Winelib module that exports its table, and a handle is the table's address.
 * This comes last, since on Wine 11.5 and later it turns off the emulation of system calls. */
static uint64_t load_as_winelib(const WCHAR *path)
{
    HMODULE library = LoadLibraryW(path);

    return library ? (uint64_t)GetProcAddress(library, "__wine_unix_call_funcs") : 0;
}

static uint64_t load_beside(const WCHAR *file)
{
    static const WCHAR nt_prefix[] = L"\\??\\", library_name[] = L"nvbridge.so";
    WCHAR *nt_path = malloc(wcslen(file) * sizeof(WCHAR) + sizeof(nt_prefix) + sizeof(library_name));
    uint64_t handle;

    if (!nt_path) return 0;
    wcscat(wcscpy(nt_path, nt_prefix), file);
    wcscpy(wcsrchr(nt_path, '\\') + 1, library_name);
    if (!(handle = load_by_name(nt_path))) handle = load_as_winelib(nt_path + wcslen(nt_prefix));
    free(nt_path);
    return handle;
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
    /* As people put it into a program's folder, with or without the unix library. */
    if ((is_copy = _wcsicmp(path, installed))) remedy = "delete that copy, and run nvcuda-setup install";
    dll_path = narrow(CP_UNIXCP, path);

    if (!(unixlib_handle = load_as_builtin(module)) && !(unixlib_handle = load_beside(path)) &&
        !(is_copy && (unixlib_handle = load_beside(installed))))
        ERR_ALWAYS("cannot load nvbridge.so beside %s (error %lu); %s", debugstr(dll_path), GetLastError(),
                   remedy);
    else if (!matches_this_dll(dll_path, remedy) || unix_call(unix_attach, &unixlib))
        unixlib_handle = 0;

    free(dll_path);
    free(path);
}
