/* system.h for Windows. */

#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

#include <psapi.h>

#include "system.h"

struct thread
{
    void (*run)(void *);
    void *argument;
    HANDLE handle;
};

static _Noreturn void give_up(const char *what)
{
    printf("%s failed: error %lu\n", what, GetLastError());
    exit(1);
}

void *open_library(const char *path)
{
    HMODULE library = LoadLibraryExA(path, NULL, LOAD_WITH_ALTERED_SEARCH_PATH);

    if (!library) give_up(path);
    return library;
}

void *load_driver(void)
{
    return LoadLibraryA("nvcuda.dll");
}

void *library_symbol(void *library, const char *name)
{
    return (void *)GetProcAddress(library, name);
}

void *find_export(const char *name)
{
    return library_symbol(GetModuleHandleA("nvcuda.dll"), name);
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

    if (!GlobalMemoryStatusEx(&status)) give_up("GlobalMemoryStatusEx");
    return status.ullTotalPhys;
}

size_t resident_bytes(void)
{
    PROCESS_MEMORY_COUNTERS counters;

    if (!GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof(counters)))
        give_up("GetProcessMemoryInfo");
    return counters.WorkingSetSize;
}

void set_variable(const char *name, const char *value)
{
    SetEnvironmentVariableA(name, value);
}

static DWORD WINAPI thread_main(void *argument)
{
    struct thread *thread = argument;

    thread->run(thread->argument);
    return 0;
}

struct thread *start_thread(void (*run)(void *), void *argument)
{
    struct thread *thread = malloc(sizeof(*thread));

    *thread = (struct thread){.run = run, .argument = argument};
    thread->handle = CreateThread(NULL, 0, thread_main, thread, 0, NULL);
    if (!thread->handle) give_up("CreateThread");
    return thread;
}

void join_thread(struct thread *thread)
{
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
    free(thread);
}

uintptr_t current_thread(void)
{
    return GetCurrentThreadId();
}

char *stack_end(void)
{
    /* The last page is never usable, and the one above it raises the overflow. */
    const size_t guard_pages = 2 << 12;
    MEMORY_BASIC_INFORMATION stack;

    if (!VirtualQuery(__builtin_frame_address(0), &stack, sizeof(stack))) give_up("VirtualQuery");
    return (char *)stack.AllocationBase + guard_pages;
}

unsigned int current_process(void)
{
    return GetCurrentProcessId();
}

intptr_t start_self(const char *const *arguments)
{
    STARTUPINFOA startup = {.cb = sizeof(startup)};
    char program[1024], command[4096];
    PROCESS_INFORMATION child;
    int length;

    GetModuleFileNameA(NULL, program, sizeof(program));
    length = snprintf(command, sizeof(command), "\"%s\"", program);
    while (*arguments) length += snprintf(command + length, sizeof(command) - length, " %s", *arguments++);
    if (!CreateProcessA(program, command, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &child))
        give_up(command);
    CloseHandle(child.hThread);
    return (intptr_t)child.hProcess;
}

int wait_for_process(intptr_t process)
{
    DWORD status = ~0u;

    WaitForSingleObject((HANDLE)process, INFINITE);
    GetExitCodeProcess((HANDLE)process, &status);
    CloseHandle((HANDLE)process);
    return (int)status;
}

void kill_self(void)
{
    for (;;) TerminateProcess(GetCurrentProcess(), ~0u);
}

void open_pipe(intptr_t *read_end, intptr_t *write_end)
{
    HANDLE ends[2];

    if (!CreatePipe(&ends[0], &ends[1], NULL, 0)) give_up("CreatePipe");
    *read_end = (intptr_t)ends[0];
    *write_end = (intptr_t)ends[1];
}

void bequeath_pipe(intptr_t end)
{
    SetHandleInformation((HANDLE)end, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
}

void close_pipe(intptr_t end)
{
    CloseHandle((HANDLE)end);
}

bool write_pipe(intptr_t end, const void *message, size_t size)
{
    DWORD done;

    return WriteFile((HANDLE)end, message, size, &done, NULL) && done == size;
}

bool read_pipe(intptr_t end, void *message, size_t size)
{
    DWORD done;

    return ReadFile((HANDLE)end, message, size, &done, NULL) && done == size;
}
