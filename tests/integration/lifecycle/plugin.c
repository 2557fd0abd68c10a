/* A DLL that imports nvcuda.dll and uses it, callbacks and all, inside DllMain. */

#include <stdio.h>
#include <windows.h>

#include "nvcuda/cuda_api.h"

#define WORD_VALUE 0xfeedc0de

static CUcontext context;
static CUdeviceptr word;

/* What the program wants done at the detach, in place of the usual. */
__declspec(dllexport) void (*last_work)(void);

static void count_call(void *count)
{
    ++*(int *)count;
}

static BOOL callback_runs(void)
{
    static int count;
    int before = count;

    return !cuLaunchHostFunc(NULL, count_call, &count) && !cuCtxSynchronize() && count == before + 1;
}

static BOOL compiler_runs(void)
{
    char ptx[128];
    CUmodule module;

    /* A new text, which no cache has. */
    sprintf(ptx, ".version 6.3\n.target sm_52\n.address_size 64\n.visible .entry k%lu() { ret; }\n",
            GetTickCount());
    return !cuModuleLoadData(&module, ptx) && !cuModuleUnload(module);
}

/* The mock driver's kernel of that name prints its argument. */
static BOOL kernel_prints(void)
{
    static const char ptx[] =
        ".version 6.3\n.target sm_52\n.address_size 64\n.visible .entry print() { ret; }\n";
    CUfunction print;
    CUmodule module;

    return !cuModuleLoadData(&module, ptx) && !cuModuleGetFunction(&print, module, "print") &&
           !cuLaunchKernel(print, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&(int){5}}, NULL);
}

static BOOL attach(void)
{
    return !cuInit(0) && !cuDevicePrimaryCtxRetain(&context, 0) && !cuCtxSetCurrent(context) &&
           !cuMemAlloc_v2(&word, 4) && !cuMemsetD32_v2(word, WORD_VALUE, 1) && compiler_runs() &&
           (!GetEnvironmentVariableA("PLUGIN_PRINTS", NULL, 0) || kernel_prints()) && callback_runs();
}

static void detach(BOOL exiting)
{
    unsigned int value = 0;
    const char *outcome;
    DWORD written;

    cuCtxSetCurrent(context);
    if (callback_runs() || exiting) cuMemcpyDtoH_v2(&value, word, sizeof(value));
    cuMemFree_v2(word);
    cuDevicePrimaryCtxRelease_v2(0);
    outcome = value == WORD_VALUE ? "detached with its data\n" : "detached without its data\n";
    WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), outcome, lstrlenA(outcome), &written, NULL);
}

BOOL WINAPI DllMain(__attribute__((unused)) HINSTANCE instance, DWORD reason, void *exiting)
{
    if (reason == DLL_PROCESS_DETACH && last_work) last_work();
    if (reason == DLL_PROCESS_DETACH && !last_work) detach(exiting != NULL);
    return reason != DLL_PROCESS_ATTACH || attach();
}
