/* A DLL that imports nvcuda.dll and uses it, callbacks and all, inside DllMain. */

#include <windows.h>

#include "nvcuda/cuda_api.h"

#define WORD_VALUE 0xfeedc0de

static CUcontext context;
static CUdeviceptr word;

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

static BOOL attach(void)
{
    return !cuInit(0) && !cuDevicePrimaryCtxRetain(&context, 0) && !cuCtxSetCurrent(context) &&
           !cuMemAlloc_v2(&word, 4) && !cuMemsetD32_v2(word, WORD_VALUE, 1) && callback_runs();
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
    if (reason == DLL_PROCESS_DETACH) detach(exiting != NULL);
    return reason != DLL_PROCESS_ATTACH || attach();
}
