/* system.h for Windows. */

#include "checks.h"
#include "system.h"

void *open_library(const char *path)
{
    HMODULE library = LoadLibraryExA(path, NULL, LOAD_WITH_ALTERED_SEARCH_PATH);

    require(library, "cannot load %s: error %lu\n", path, GetLastError());
    return library;
}

void *open_driver(void)
{
    HMODULE library = LoadLibraryA("nvcuda.dll");

    require(library, "cannot load nvcuda.dll: error %lu\n", GetLastError());
    return library;
}

void *library_symbol(void *library, const char *name)
{
    return (void *)GetProcAddress(library, name);
}

double seconds_now(void)
{
    LARGE_INTEGER count, frequency;

    QueryPerformanceFrequency(&frequency);
    QueryPerformanceCounter(&count);
    return (double)count.QuadPart / (double)frequency.QuadPart;
}

void sleep_ms(unsigned int milliseconds)
{
    Sleep(milliseconds);
}

uint64_t physical_memory(void)
{
    MEMORYSTATUSEX status = {.dwLength = sizeof(status)};

    require(GlobalMemoryStatusEx(&status), "GlobalMemoryStatusEx: error %lu\n", GetLastError());
    return status.ullTotalPhys;
}

static DWORD WINAPI thread_main(void *argument)
{
    struct thread *thread = argument;

    thread->run(thread->argument);
    return 0;
}

void start_thread(struct thread *thread, void (*run)(void *), void *argument)
{
    thread->run = run;
    thread->argument = argument;
    thread->handle = (uintptr_t)CreateThread(NULL, 0, thread_main, thread, 0, NULL);
    require(thread->handle, "CreateThread: error %lu\n", GetLastError());
}

void join_thread(struct thread *thread)
{
    WaitForSingleObject((HANDLE)thread->handle, INFINITE);
    CloseHandle((HANDLE)thread->handle);
}

static void open_pipe(intptr_t *read_end, intptr_t *write_end)
{
    HANDLE ends[2];

    require(CreatePipe(&ends[0], &ends[1], NULL, 0), "CreatePipe: error %lu\n", GetLastError());
    *read_end = (intptr_t)ends[0];
    *write_end = (intptr_t)ends[1];
}

void start_child(struct child *child, const char *test)
{
    STARTUPINFOA startup = {.cb = sizeof(startup)};
    char program[1024], command[1200];
    PROCESS_INFORMATION info;
    intptr_t ends[3];

    open_pipe(&ends[0], &child->pipes.commands);
    open_pipe(&child->pipes.replies, &ends[1]);
    open_pipe(&child->pipes.heartbeat, &ends[2]);
    for (int i = 0; i < 3; i++)
        SetHandleInformation((HANDLE)ends[i], HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    GetModuleFileNameA(NULL, program, sizeof(program));
    snprintf(command, sizeof(command), "\"%s\" %s %d %d %d", program, test, (int)ends[0], (int)ends[1],
             (int)ends[2]);
    require(CreateProcessA(program, command, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &info),
            "CreateProcess: error %lu\n", GetLastError());
    for (int i = 0; i < 3; i++) CloseHandle((HANDLE)ends[i]);
    CloseHandle(info.hThread);
    child->process = (intptr_t)info.hProcess;
}

int wait_for_child(struct child *child)
{
    DWORD status = ~0u;

    WaitForSingleObject((HANDLE)child->process, INFINITE);
    GetExitCodeProcess((HANDLE)child->process, &status);
    CloseHandle((HANDLE)child->process);
    return (int)status;
}

void kill_self(void)
{
    for (;;) TerminateProcess(GetCurrentProcess(), ~0u);
}

bool write_pipe(intptr_t pipe, const void *message, size_t size)
{
    DWORD done;

    return WriteFile((HANDLE)pipe, message, size, &done, NULL) && done == size;
}

bool read_pipe(intptr_t pipe, void *message, size_t size)
{
    DWORD done;

    return ReadFile((HANDLE)pipe, message, size, &done, NULL) && done == size;
}
