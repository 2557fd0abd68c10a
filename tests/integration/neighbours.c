/* Windows scenarios for what our DLLs do to the rest of the process. It imports none of them. */

#include <stdatomic.h>
#include <windows.h>

#include "../mocks/cuda/misbehaviour.h"
#include "late_binding.h"
#include "other_library.h"

static void call_other_library(unsigned int code, const void *argument)
{
    LONG(**dispatcher)
    (void *, unsigned int, const void *) =
        library_symbol(GetModuleHandleA("ntdll.dll"), "__wine_unix_call_dispatcher");

    (*dispatcher)(library_symbol(open_library("other_library.so"), "__wine_unix_call_funcs"), code, argument);
}

static void describe_process(const char *when)
{
    struct process_state state = {0};

    call_other_library(DESCRIBE_PROCESS, &state);
    printf("%s = %d signals, stdout %d,%s\n", when, state.hooked_signals, state.stdout_descriptor,
           state.nvidia_libraries);
}

/* load DLL [FUNCTION] */
static void load(char **arguments)
{
    void *dll = open_library(arguments[0]);

    describe_process("loaded");
    if (!arguments[1]) return;
    printf("result = %d\n", ((int (*)(int))library_symbol(dll, arguments[1]))(0));
    describe_process("called");
}

static CUfunction load_function(const char *name)
{
    char ptx[128];
    CUfunction function;
    CUmodule module;

    sprintf(ptx, ".version 6.3\n.target sm_52\n.address_size 64\n.visible .entry %s() { ret; }\n", name);
    MUST(LATE(cuModuleLoadData)(&module, ptx));
    MUST(LATE(cuModuleGetFunction)(&function, module, name));
    return function;
}

static size_t use_much_stack(__attribute__((unused)) int block_size)
{
    call_other_library(USE_OTHER_STACK, (void *)(800 << 10));
    return 0;
}

static void deep_callback(void)
{
    int grid, block;

    start_late();
    printf("result = %d\n", LATE(cuOccupancyMaxPotentialBlockSize)(&grid, &block, load_function("empty"),
                                                                   use_much_stack, 0, 0));
}

static void print_beside_a_kernel(void)
{
    start_late();
    MUST(
        LATE(cuLaunchKernel)(load_function("print"), 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&(int){1}}, NULL));
    MUST(LATE(cuCtxSynchronize)());
    call_other_library(PRINT_LINE, "from another library");
    kill_self();
}

static atomic_int stage;
static char *thread_frame;

static DWORD WINAPI wait_in_driver(__attribute__((unused)) void *argument)
{
    thread_frame = __builtin_frame_address(0);
    return printf("result = %d\n", LATE(cuCtxSetLimit)((CUlimit)WAIT_FOR_STAGE, (size_t)&stage));
}

/* Suspends a thread as a garbage collector does, which then scans the stack from its pointer up. */
static void suspend(void)
{
    CONTEXT registers = {.ContextFlags = CONTEXT_CONTROL};
    HANDLE thread;

    start_late();
    thread = CreateThread(NULL, 0, wait_in_driver, NULL, 0, NULL);
    while (!stage) Sleep(1);
    SuspendThread(thread);
    GetThreadContext(thread, &registers);
    ResumeThread(thread);
    printf("on its Windows stack = %d\n", (uintptr_t)thread_frame - registers.Rsp < 4096);
    stage++;
    WaitForSingleObject(thread, INFINITE);
}

int main(int argc, char **argv)
{
    if (argc > 2 && !strcmp(argv[1], "load")) load(argv + 2);
    if (argc == 2 && !strcmp(argv[1], "deep_callback")) deep_callback();
    if (argc == 2 && !strcmp(argv[1], "print")) print_beside_a_kernel();
    if (argc == 2 && !strcmp(argv[1], "suspend")) suspend();
    return 0;
}
