/* lifecycle.exe SITUATION ENDING: gets into a situation, then ends in the given way with status 42. */

#include <stdatomic.h>
#include <string.h>
#include <windows.h>

#include "../../mocks/cuda/misbehaviour.h"
#include "late_binding.h"

#include <tlhelp32.h>

#define STATUS 42
#define BURST 200
#ifdef _WIN64
#define POINTER_BITS "64"
#else
#define POINTER_BITS "32"
#endif
#define REQUIRE(condition) must((condition) ? CUDA_SUCCESS : CUDA_ERROR_ASSERT, #condition)

static atomic_int calls;

static void CUDA_CB count_call(void *pause_ms)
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

static void CUDA_CB exit_process(void *status)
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

static void at_detach(void (*work)(void))
{
    plugin();
    *(void (**)(void))GetProcAddress(GetModuleHandleA("plugin.dll"), "last_work") = work;
}

static void say_result(CUresult result)
{
    char text[32];
    DWORD written;

    WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), text, sprintf(text, "last call gave %d.\n", result), &written,
              NULL);
}

static CUresult linger(CUstream stream, unsigned int milliseconds)
{
    static const char ptx[] =
        ".version 6.3\n.target sm_52\n.address_size " POINTER_BITS "\n"
        ".visible .entry linger(.param .u32 milliseconds)\n{\n"
        "    .reg .u32 %time;\n    .reg .u64 %end, %now;\n    .reg .pred %early;\n"
        "    ld.param.u32 %time, [milliseconds];\n    mov.u64 %end, %globaltimer;\n"
        "    mad.wide.u32 %end, %time, 1000000, %end;\n"
        "wait:\n    mov.u64 %now, %globaltimer;\n    setp.lt.u64 %early, %now, %end;\n    @%early bra "
        "wait;\n    ret;\n}\n";
    static CUfunction kernel;
    CUmodule module;

    if (!kernel)
        MUST(LATE(cuModuleLoadData)(&module, ptx) | LATE(cuModuleGetFunction)(&kernel, module, "linger"));
    return LATE(cuLaunchKernel)(kernel, 1, 1, 1, 1, 1, 1, 0, stream, (void *[]){&milliseconds}, NULL);
}

static void wait_long(void)
{
    say_result(linger(NULL, 4000) | LATE(cuCtxSynchronize)());
}

static void slow_detach(void)
{
    at_detach(wait_long);
}

static DWORD WINAPI take_time(__attribute__((unused)) void *argument)
{
    calls++;
    return LATE(cuCtxSetLimit)((CUlimit)TAKE_TIME, SIZE_MAX);
}

/* The thread dies in the driver, but holds nothing. */
static void leave_thread_in_driver(void)
{
    CreateThread(NULL, 0, take_time, NULL, 0, NULL);
    await_calls(1);
    Sleep(100);
}

static void slow_detach_and_killed(void)
{
    slow_detach();
    leave_thread_in_driver();
}

static void join_driver_thread(void)
{
    say_result(LATE(cuCtxSetLimit)((CUlimit)(TAKE_TIME | ON_OWN_THREAD), 3500));
}

static void slow_join_and_killed(void)
{
    at_detach(join_driver_thread);
    leave_thread_in_driver();
}

/* The callback thread exists already, and writes the kernel's output while DllMain waits for it. */
static void plugin_prints(void)
{
    start_late();
    round_trip();
    SetEnvironmentVariableA("PLUGIN_PRINTS", "1");
    plugin();
}

static DWORD WINAPI keep_lock(void *stage)
{
    return LATE(cuCtxSetLimit)((CUlimit)KEEP_LOCK, (size_t)stage);
}

static void lose_lock(void)
{
    start_late();
    CreateThread(NULL, 0, keep_lock, &calls, 0, NULL);
    await_calls(1);
}

static CUdeviceptr kept_word;

/* A DLL that was loaded before ours detaches after them. XGBoost's then aborts if a call fails. */
static void after_our_detach(void (*work)(void))
{
    void (*call_at_detach)(void (*)(void)) = library_symbol(open_library("at_detach.dll"), "at_detach");

    REQUIRE(!GetModuleHandleA("nvcuda.dll"));
    start_late();
    MUST(LATE(cuMemAlloc_v2)(&kept_word, 4));
    MUST(LATE(cuMemsetD32_v2)(kept_word, STATUS, 1));
    call_at_detach(work);
}

static void free_word(void)
{
    say_result(LATE(cuMemFree_v2)(kept_word));
}

static void read_and_free_word(void)
{
    unsigned int value = 0;

    MUST(LATE(cuMemcpyDtoH_v2)(&value, kept_word, sizeof(value)));
    REQUIRE(value == STATUS);
    free_word();
}

static void late_calls(void)
{
    after_our_detach(read_and_free_word);
}

static void late_call_and_busy(void)
{
    after_our_detach(free_word);
    busy();
}

/* The pause outlasts the call's time limit, whose signal then arrives in Windows code. */
static void free_word_and_pause(void)
{
    free_word();
    for (DWORD start = GetTickCount(); GetTickCount() - start < 1500;) continue;
}

static void late_call_and_killed(void)
{
    after_our_detach(free_word_and_pause);
    leave_thread_in_driver();
}

static void release_and_wait(void)
{
    MUST(LATE(cuDevicePrimaryCtxRelease_v2)(0));
    say_result(LATE(cuCtxSynchronize)());
}

static void late_wait_for_kernel(void)
{
    after_our_detach(release_and_wait);
    MUST(linger(NULL, 60000));
}

static DWORD WINAPI exit_from_thread(__attribute__((unused)) void *argument)
{
    ExitProcess(STATUS);
}

static void get_name(void)
{
    char name[64];

    say_result(LATE(cuDeviceGetName)(name, sizeof(name), 0));
}

/* As at Ctrl-C, the exiting thread has never called the driver. */
static void late_call_and_lock_lost(void)
{
    after_our_detach(get_name);
    lose_lock();
    WaitForSingleObject(CreateThread(NULL, 0, exit_from_thread, NULL, 0, NULL), INFINITE);
}

static void stalled_exit(void)
{
    start_late();
    MUST(LATE(cuCtxSetLimit)((CUlimit)STALL_THE_EXIT, 5000));
}

static CUuserObject object;

static void CUDA_CB call_twice(__attribute__((unused)) void *data)
{
    LATE(cuDeviceGet)(&(CUdevice){0}, 0);
    get_name();
}

static void release_object(void)
{
    LATE(cuUserObjectRelease)(object, 1);
}

/* A destructor makes a call that returns, and then one that needs the lock. */
static void lock_lost_and_destructor(void)
{
    at_detach(release_object);
    MUST(LATE(cuUserObjectCreate)(&object, NULL, call_twice, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC));
    lose_lock();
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
    while (count_threads() != 3) Sleep(1); /* a callback thread and its spare */
}

static void CUDA_CB await_event(void *event)
{
    calls++;
    WaitForSingleObject(event, INFINITE);
}

/* Each context has a thread for its callbacks. */
static void burst(void)
{
    HANDLE event = CreateEventA(NULL, TRUE, FALSE, NULL);
    CUcontext context;

    start_late();
    for (int i = 0; i < BURST; i++)
    {
        MUST(LATE(cuCtxCreate_v2)(&context, 0, 0));
        MUST(LATE(cuLaunchHostFunc)(NULL, await_event, event));
        MUST(LATE(cuCtxPopCurrent_v2)(NULL));
    }
    await_calls(BURST);
    REQUIRE(count_threads() > BURST);
    SetEvent(event);
    while (count_threads() > 3) Sleep(50);
    round_trip();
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
        SITUATION(slow_detach),
        SITUATION(slow_detach_and_killed),
        SITUATION(slow_join_and_killed),
        SITUATION(plugin_prints),
        SITUATION(lose_lock),
        SITUATION(late_calls),
        SITUATION(late_call_and_busy),
        SITUATION(late_call_and_killed),
        SITUATION(late_wait_for_kernel),
        SITUATION(late_call_and_lock_lost),
        SITUATION(stalled_exit),
        SITUATION(lock_lost_and_destructor),
        SITUATION(burst),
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
