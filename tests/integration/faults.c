/* Windows scenarios in which the driver, the program's memory or Wine lets a call down. */

#include <float.h>

#include "scenarios.h"

#include "../mocks/cuda/misbehaviour.h"

static atomic_int stage;

static void misbehave(UNUSED void *data)
{
#define KIND(name)                                                                                           \
    {                                                                                                        \
#name, name                                                                                          \
    }
    static const struct
    {
        const char *name;
        enum misbehaviour kind;
    } kinds[] = {
        KIND(USE_STACK),      KIND(LEAP_DOWN_STACK),     KIND(WRITE_TO),           KIND(BREAK), KIND(ABORT),
        KIND(DIVIDE_BY_ZERO), KIND(DIVIDE_REAL_BY_ZERO), KIND(RUN_BAD_INSTRUCTION)};
    unsigned int flag = strcmp(argument(0), "driver_thread") ? 0 : ON_OWN_THREAD;

    _controlfp(0, _EM_ZERODIVIDE); /* as Delphi's programs do */
    for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
        if (!strcmp(argument(1), kinds[i].name))
            printf("result = %d\n", cuCtxSetLimit(kinds[i].kind | flag, number_argument(2)));
    fflush(stdout);
    stage++;
}

static void misbehave_on_small_stack(void *data)
{
    run_on_small_stack(misbehave, data);
}

static size_t misbehave_for_occupancy(UNUSED int block_size)
{
    misbehave(NULL);
    return 0;
}

/* cuDeviceGetName takes the mock driver's lock. */
static void ask_for_name(UNUSED void *data)
{
    char name[64];

    printf("later = %d\n", cuDeviceGetName(name, sizeof(name), 0));
}

/* misbehave PLACE KIND VALUE */
START_TEST(misbehave)
{
    const char *place = argument(0);
    int grid, block;

    if (!start_cuda()) return;
    if (!strcmp(place, "small_stack"))
        join_thread(start_thread(misbehave_on_small_stack, NULL));
    else if (!strcmp(place, "stream_callback"))
        cuLaunchHostFunc(NULL, misbehave, NULL);
    else if (!strcmp(place, "own_callback"))
        cuOccupancyMaxPotentialBlockSize(&grid, &block, load_kernel("fill"), misbehave_for_occupancy, 0, 0);
    else
        misbehave(NULL);
    wait_for(&stage, 1);
    join_thread(start_thread(ask_for_name, NULL));
}

/* parent ARGUMENT...: shows the exit code that a Windows parent gets. */
START_TEST(parent)
{
    intptr_t child = start_self((const char *[]){"misbehave", argument(0), argument(1), "0", NULL});

    printf("exit code = %#x\n", (unsigned int)wait_for_process(child));
}

START_TEST(wild_pointer)
{
    if (!start_cuda()) return;
    printf("result = %d\n", cuDriverGetVersion(WILD));
    join_thread(start_thread(ask_for_name, NULL));
}

static void fault_with_lock(UNUSED void *data)
{
    cuCtxSetLimit((CUlimit)FAULT_WITH_LOCK, (size_t)&stage);
}

START_TEST(behind_a_fault)
{
    struct thread *faulting, *waiting;

    if (!start_cuda()) return;
    faulting = start_thread(fault_with_lock, NULL);
    wait_for(&stage, 1);
    waiting = start_thread(ask_for_name, NULL);
    Sleep(200); /* time for it to reach the lock */
    stage++;
    join_thread(faulting);
    join_thread(waiting);
}

static void ignore_log(UNUSED void *data, UNUSED CUlogLevel level, UNUSED char *message, UNUSED size_t length)
{
}

static void count_call(UNUSED void *data)
{
    stage++;
}

/* few_descriptors SPARE: the first callback comes while only that many are free. Needs a low limit. */
START_TEST(few_descriptors)
{
    HANDLE files[400];
    size_t count = 0;
    char **argv, byte;
    DWORD size;

    if (!start_cuda()) return;
    winetest_get_mainargs(&argv);
    do files[count] = CreateFileA(argv[0], GENERIC_READ, FILE_SHARE_READ, NULL, OPEN_EXISTING, 0, NULL);
    while (ReadFile(files[count++], &byte, 1, &size, NULL) && count < ARRAY_SIZE(files));
    ok(count < ARRAY_SIZE(files), "descriptors did not run out\n");
    for (size_t i = 0; i <= number_argument(0) && count; i++) CloseHandle(files[--count]);

    CHECK(cuLaunchHostFunc(NULL, count_call, NULL));
    CHECK(cuCtxSynchronize());
    while (count) CloseHandle(files[--count]);
    CHECK(cuLaunchHostFunc(NULL, count_call, NULL));
    wait_for(&stage, 2);
}

/* Makes a raw system call, as a protected game does. Wine must emulate it, or Linux would run it. */
START_TEST(system_call)
{
    const char *close_stub = (const char *)GetProcAddress(GetModuleHandleA("ntdll.dll"), "NtClose");
    HANDLE event = CreateEventA(NULL, FALSE, FALSE, NULL);
    register HANDLE first __asm__("r10");
    uint32_t number;

    if (!start_cuda()) return;
    CHECK(cuLogsRegisterCallback(ignore_log, NULL, NULL));
    load_kernel("fill");
    memcpy(&number, close_stub + 4, sizeof(number));
    first = event;
    __asm__ volatile("syscall" : "+a"(number), "+r"(first) : : "rcx", "rdx", "r8", "r9", "r11", "memory");
    printf("status = %u\nstill open = %d\n", number, SetEvent(event));
}

static HANDLE ctrl_c_thread;

static BOOL WINAPI note_ctrl_c(UNUSED DWORD event)
{
    ctrl_c_thread = OpenThread(SYNCHRONIZE, FALSE, GetCurrentThreadId());
    stage++;
    return TRUE;
}

START_TEST(ctrl_c)
{
    if (!start_cuda()) return;
    SetConsoleCtrlHandler(note_ctrl_c, TRUE);
    for (int own_thread = 0; own_thread < 2; own_thread++)
    {
        CHECK(cuCtxSetLimit(GET_CTRL_C | own_thread * ON_OWN_THREAD, 0));
        wait_for(&stage, own_thread + 1);
        /* Wine 8 and 10 can crash if a thread ends just as the process exits. */
        ok(WaitForSingleObject(ctrl_c_thread, INFINITE) == WAIT_OBJECT_0, "the handler had no thread\n");
        CloseHandle(ctrl_c_thread);
    }
}

const struct test winetest_testlist[] = {
    LIST(ctrl_c),         LIST(misbehave),       LIST(parent),      LIST(wild_pointer),
    LIST(behind_a_fault), LIST(few_descriptors), LIST(system_call), {NULL, NULL},
};
