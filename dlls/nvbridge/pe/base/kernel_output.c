/* Writes what kernels printed to the program's standard output, wherever that points now. */

#include <stdio.h>

#include "base.h"

#define STDOUT_INDEX 1

/* The program's earlier output should come first, as on Linux. Both C libraries are imported, since
 * GetModuleHandle would wait for the loader lock, whose owner may be waiting for us. */
static void flush_program_output(void)
{
    ucrt_fflush(ucrt_stream(STDOUT_INDEX));
    fflush(stdout); /* msvcrt's */
}

/* With Windows' line ends, as a C library writes text. */
static void write_text(const char *text, size_t size)
{
    char buffer[4096];
    DWORD written;

    while (size)
    {
        size_t length = 0;

        for (; size && length < sizeof(buffer) - 1; size--)
        {
            if (*text == '\n') buffer[length++] = '\r';
            buffer[length++] = *text++;
        }
        if (!WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), buffer, length, &written, NULL)) return;
    }
}

void write_kernel_output(void)
{
    static CRITICAL_SECTION lock = STATIC_CRITICAL_SECTION;
    struct take_output_params piece;
    DWORD last_error;

    if (!unixlib.shared.output_pending) return;
    last_error = GetLastError();
    flush_program_output();
    EnterCriticalSection(&lock);
    while (unixlib.shared.output_pending && !unix_call(unix_take_output, &piece))
        write_text(piece.text, piece.size);
    LeaveCriticalSection(&lock);
    SetLastError(last_error);
}
