/* smi_caller COUNT COMMAND_LINE_FILE: runs the command with its output on a Windows pipe, and copies that.
 * After COUNT lines, if that is not 0, it kills the process. The file holds the command line in UTF-16. */

#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

int main(int argc, char **argv)
{
    static WCHAR command[32768];
    SECURITY_ATTRIBUTES inherited = {sizeof(inherited), NULL, TRUE};
    STARTUPINFOW startup = {.cb = sizeof(startup), .dwFlags = STARTF_USESTDHANDLES};
    FILE *file = argc == 3 ? fopen(argv[2], "rb") : NULL;
    PROCESS_INFORMATION process;
    DWORD size, code;
    HANDLE pipe;
    long lines;
    char byte;

    if (!file) return 99;
    fread(command, 1, sizeof(command) - sizeof(*command), file);
    fclose(file);
    lines = strtol(argv[1], NULL, 10);
    if (!CreatePipe(&pipe, &startup.hStdOutput, &inherited, 0)) return 99;
    startup.hStdError = GetStdHandle(STD_ERROR_HANDLE);
    if (!CreateProcessW(NULL, command, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &process)) return 99;
    CloseHandle(startup.hStdOutput);
    while (ReadFile(pipe, &byte, 1, &size, NULL))
    {
        WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), &byte, size, &size, NULL);
        if (byte == '\n' && !--lines) TerminateProcess(process.hProcess, 98);
    }
    WaitForSingleObject(process.hProcess, INFINITE);
    GetExitCodeProcess(process.hProcess, &code);
    return (int)code;
}
