/* lifecycle.exe SITUATION ENDING: gets into a situation, then ends in the given way with status 42. */

#include <stdatomic.h>
#include <string.h>

#include "late_binding.h"

#include <tlhelp32.h>

#define STATUS 42
#define REQUIRE(condition) must((condition) ? CUDA_SUCCESS : CUDA_ERROR_ASSERT, #condition)

static atomic_int calls;

static void count_call(void *pause_ms)
{
    calls++;
    if (pause_ms) Sleep((DWORD)(uintptr_t)pause_ms);
}

static void await_calls(int count)
{
    while (calls < count) Sleep(1);
}

static void round_trip(void)
{
    int before = calls;

    MUST(LATE(cuLaunchHostFunc)(NULL, count_call, NULL));
    MUST(LATE(cuCtxSynchronize)());
    REQUIRE(calls == before + 1);
}

static void queued(void)
{
    start_late();
    for (int i = 0; i < 500; i++) MUST(LATE(cuLaunchHostFunc)(NULL, count_call, (void *)(uintptr_t)(i % 2)));
}

static void running(void)
{
    start_late();
    MUST(LATE(cuLaunchHostFunc)(NULL, count_call, (void *)(uintptr_t)INFINITE));
    MUST(LATE(cuLaunchHostFunc)(NULL, count_call, NULL));
    await_calls(1);
}

static DWORD WINAPI keep_calling(void *context)
{
    __typeof__(cuMemAlloc_v2) *allocate = LATE(cuMemAlloc_v2);
    __typeof__(cuMemFree_v2) *release = LATE(cuMemFree_v2);
    __typeof__(cuLaunchHostFunc) *enqueue = LATE(cuLaunchHostFunc);
    CUdeviceptr block;

    LATE(cuCtxSetCurrent)(context);
    while (!allocate(&block, 4096) && !enqueue(NULL, count_call, NULL) && !release(block)) continue;
    return 0;
}

/* Threads that the exit kills inside the driver. */
static void busy(void)
{
    CUcontext context = start_late();

    for (int i = 0; i < 4; i++) CreateThread(NULL, 0, keep_calling, context, 0, NULL);
    await_calls(50);
}

static void exit_process(void *status)
{
    ExitProcess((UINT)(uintptr_t)status);
}

static void exit_in_callback(void)
{
    start_late();
    MUST(LATE(cuLaunchHostFunc)(NULL, exit_process, (void *)STATUS));
    LATE(cuCtxSynchronize)();
    Sleep(INFINITE);
}

static void plugin(void)
{
    REQUIRE(LoadLibraryA("plugin.dll"));
}

static void plugin_unloaded(void)
{
    for (int i = 0; i < 2; i++) REQUIRE(FreeLibrary(LoadLibraryA("plugin.dll")));
    start_late();
    round_trip();
}

static void plugin_and_running(void)
{
    plugin();
    running();
}

static void plugin_and_busy(void)
{
    plugin();
    busy();
}

static void reloaded(void)
{
    queued();
    REQUIRE(FreeLibrary(GetModuleHandleA("nvcuda.dll")));
    start_late();
    MUST(LATE(cuCtxSynchronize)());
    REQUIRE(calls == 500);
    round_trip();
}

static int count_threads(void)
{
    HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
    THREADENTRY32 entry = {.dwSize = sizeof(entry)};
    int count = 0;

    for (BOOL more = Thread32First(snapshot, &entry); more; more = Thread32Next(snapshot, &entry))
        count += entry.th32OwnerProcessID == GetCurrentProcessId();
    CloseHandle(snapshot);
    return count;
}

static void no_callback(void)
{
    CUdeviceptr block;

    start_late();
    MUST(LATE(cuMemAlloc_v2)(&block, 4096));
    MUST(LATE(cuMemsetD8_v2)(block, 0, 4096));
    REQUIRE(count_threads() == 1 && !GetModuleHandleA("user32.dll") && !GetModuleHandleA("gdi32.dll"));
    for (int i = 0; i < 1000; i++) round_trip();
    REQUIRE(count_threads() == 3); /* a worker and its spare */
}

int main(int argc, char **argv)
{
#define SITUATION(name)                                                                                      \
    {                                                                                                        \
#name, name                                                                                          \
    }
    static const struct
    {
        const char *name;
        void (*enter)(void);
    } situations[] = {
        SITUATION(queued),
        SITUATION(running),
        SITUATION(busy),
        SITUATION(exit_in_callback),
        SITUATION(plugin),
        SITUATION(plugin_unloaded),
        SITUATION(plugin_and_running),
        SITUATION(plugin_and_busy),
        SITUATION(reloaded),
        SITUATION(no_callback),
    };

    for (size_t i = 0; argc == 3 && i < ARRAYSIZE(situations); i++)
    {
        if (strcmp(argv[1], situations[i].name) != 0) continue;
        situations[i].enter();
        if (!strcmp(argv[2], "ExitProcess")) ExitProcess(STATUS);
        if (!strcmp(argv[2], "TerminateProcess")) TerminateProcess(GetCurrentProcess(), STATUS);
        return STATUS;
    }
    return 2;
}
