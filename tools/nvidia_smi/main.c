/* nvidia-smi.exe, which programs run to find the GPU. It runs the Linux nvidia-smi. */

#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>

#include "base/base.h"

#include "calls.h"

/* The exit code that a shell gives for a command that it cannot run. */
#define CANNOT_RUN 127

/* Keeps mingw's start-up code from replacing * and ? in the arguments with file names. */
int _dowildcard = 0;

static int fail(const char *cause)
{
    fprintf(stderr, "nvidia-smi.exe of wine-nvcuda: %s\n", cause);
    return CANNOT_RUN;
}

/* Every copy of the program uses the library in system32. */
static uint64_t load_library(void)
{
    uint64_t library = load_as_builtin(GetModuleHandleW(NULL));
    WCHAR folder[MAX_PATH];

    if (library) return library;
    wcscpy(folder + GetSystemDirectoryW(folder, MAX_PATH / 2), L"\\");
    return load_beside(folder, L"nvidia-smi.so");
}

/* Writes in text mode, since programs split the output at CRLF. A missing stdout is no failure. */
static bool pass_on(const struct read_params *piece)
{
    SetLastError(0);
    if (_write(piece->descriptor, piece->text, piece->size) == piece->size) return true;
    switch (GetLastError())
    {
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA:
    case ERROR_PIPE_NOT_CONNECTED:
    case ERROR_DISK_FULL: return false;
    default: return true;
    }
}

int wmain(int argc, WCHAR **argv)
{
    static struct start_params start;
    struct read_params piece;
    uint64_t library = load_library();

    if (!library) return fail("cannot load nvidia-smi.so; run nvcuda-setup install");
    if (!(start.argv = calloc(argc + 2, sizeof(*start.argv)))) return fail("out of memory");
    start.argv[0] = "nvidia-smi";
    /* Always UTF-8, since the code page of LC_ALL=C would lose accents. */
    for (int i = 1; i < argc; i++)
        if (!(start.argv[i] = narrow(CP_UTF8, argv[i]))) return fail("out of memory");
    __wine_unix_call_dispatcher(library, SMI_START, &start);
    if (start.error) return fail(start.error);
    for (;;)
    {
        if (__wine_unix_call_dispatcher(library, SMI_READ, &piece)) return fail("cannot read the output");
        if (!piece.descriptor) return piece.exit_code;
        if (!pass_on(&piece)) return EXIT_FAILURE;
    }
}
