/* Prints the KEY VALUE lines that nvcuda-setup's doctor reads, and waits for it at each pause. */

#include <stdarg.h>

#include "doctor.h"

bool has_reader;

void say(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vprintf(format, args);
    va_end(args);
    putchar('\n');
    fflush(stdout);
}

void pause_for_reader(void)
{
    if (!has_reader) return;
    say("pause");
    getchar();
}

void *wine_function(const char *module, const char *name)
{
    return (void *)GetProcAddress(GetModuleHandleA(module), name);
}

HMODULE load_named(const char *name)
{
    char *(*get_unix_name)(const WCHAR *) = wine_function("kernel32.dll", "wine_get_unix_file_name");
    static WCHAR path[MAX_NT_PATH];
    char *unix_path;
    HMODULE dll;

    say("step LoadLibrary");
    if (!(dll = LoadLibraryA(name)))
    {
        say("dll-error %lu", GetLastError());
        pause_for_reader();
        return NULL;
    }
    GetModuleFileNameW(dll, path, MAX_NT_PATH);
    unix_path = get_unix_name ? get_unix_name(path) : NULL;
    say("dll %s", unix_path ? unix_path : name);
    HeapFree(GetProcessHeap(), 0, unix_path);
    pause_for_reader();
    return dll;
}
