/* nvcuda-doctor.exe: uses CUDA as any Windows program would, and prints what happens as KEY VALUE lines.
 * tools/nvcuda_setup/doctor/probe.py reads them, and draws the conclusions.
 *
 * Usage: nvcuda-doctor.exe check|count-all|nvml [TAG]. The tag lets the reader find this process; with one,
 * each "pause" line waits for a line of input, so that the reader can see what is mapped. */

#include <fcntl.h>
#include <io.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <windows.h>

#include "nvcuda/cuda_api.h"

#define MAX_NT_PATH 32768
#define THREADS 64
#define FACTOR 0x01020305u

#define DRIVER_FUNCTIONS(X)                                                                                  \
    X(cuCtxSetCurrent)                                                                                       \
    X(cuCtxSynchronize)                                                                                      \
    X(cuDeviceGet)                                                                                           \
    X(cuDeviceGetAttribute)                                                                                  \
    X(cuDeviceGetCount)                                                                                      \
    X(cuDeviceGetName)                                                                                       \
    X(cuDevicePrimaryCtxRelease)                                                                             \
    X(cuDevicePrimaryCtxRetain)                                                                              \
    X(cuDeviceTotalMem_v2)                                                                                   \
    X(cuDriverGetVersion)                                                                                    \
    X(cuGetErrorName)                                                                                        \
    X(cuInit)                                                                                                \
    X(cuLaunchKernel)                                                                                        \
    X(cuMemAlloc_v2)                                                                                         \
    X(cuMemHostAlloc)                                                                                        \
    X(cuMemcpyDtoH_v2)                                                                                       \
    X(cuMemcpyHtoD_v2)                                                                                       \
    X(cuModuleGetFunction)                                                                                   \
    X(cuModuleLoadData)

#define DECLARE(name) static __typeof__(name) *p##name;
DRIVER_FUNCTIONS(DECLARE)

#define CALL(name, ...) (say("step %s", #name), succeeded(#name, p##name(__VA_ARGS__)))

static const char kernel_format[] = ".version 6.0\n"
                                    ".target sm_%d\n"
                                    ".address_size 64\n"
                                    ".visible .entry scale(.param .u64 values, .param .u32 factor)\n"
                                    "{\n"
                                    "    .reg .u32 %%index, %%value, %%factor;\n"
                                    "    .reg .u64 %%address;\n"
                                    "    mov.u32 %%index, %%tid.x;\n"
                                    "    ld.param.u64 %%address, [values];\n"
                                    "    ld.param.u32 %%factor, [factor];\n"
                                    "    mad.wide.u32 %%address, %%index, 4, %%address;\n"
                                    "    ld.u32 %%value, [%%address];\n"
                                    "    mul.lo.u32 %%value, %%value, %%factor;\n"
                                    "    st.u32 [%%address], %%value;\n"
                                    "    ret;\n"
                                    "}\n";

static bool has_reader;

static __attribute__((format(__MINGW_PRINTF_FORMAT, 1, 2))) void say(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vprintf(format, args);
    va_end(args);
    putchar('\n');
    fflush(stdout);
}

static void pause_for_reader(void)
{
    if (!has_reader) return;
    say("pause");
    getchar();
}

/* Wine's debugger would otherwise open a window and wait. */
static LONG WINAPI report_crash(EXCEPTION_POINTERS *exception)
{
    say("crash %#lx", exception->ExceptionRecord->ExceptionCode);
    TerminateProcess(GetCurrentProcess(), 1);
    return EXCEPTION_EXECUTE_HANDLER;
}

static bool succeeded(const char *function, CUresult result)
{
    const char *name = NULL;

    if (!result) return true;
    if (pcuGetErrorName(result, &name)) name = NULL;
    say("failed %s %d %s", function, result, name ? name : "");
    return false;
}

static void *wine_function(const char *module, const char *name)
{
    return (void *)GetProcAddress(GetModuleHandleA(module), name);
}

static void describe_wine(void)
{
    const char *(*get_build)(void) = wine_function("ntdll.dll", "wine_get_build_id");
    static char visible[MAX_NT_PATH];

    if (get_build) say("wine %s", get_build());
    /* The prefix's registry can set it too, and an empty value counts. */
    SetLastError(ERROR_SUCCESS);
    GetEnvironmentVariableA("CUDA_VISIBLE_DEVICES", visible, sizeof(visible));
    visible[strcspn(visible, "\r\n")] = 0;
    if (GetLastError() != ERROR_ENVVAR_NOT_FOUND) say("visible-devices %s", visible);
}

/* nvcuda.dll hides what the driver lacks. The step that needs it then fails, and is named. */
static CUresult missing_function(void)
{
    return CUDA_ERROR_NOT_SUPPORTED;
}

static HMODULE load_named(const char *name)
{
    char *(*get_unix_name)(const WCHAR *) = wine_function("kernel32.dll", "wine_get_unix_file_name");
    static WCHAR path[MAX_NT_PATH];
    char *unix_path;
    HMODULE dll;

    say("step LoadLibrary");
    if (!(dll = LoadLibraryA(name)))
    {
        say("dll-error %lu", GetLastError());
        pause_for_reader();
        return NULL;
    }
    GetModuleFileNameW(dll, path, MAX_NT_PATH);
    unix_path = get_unix_name ? get_unix_name(path) : NULL;
    say("dll %s", unix_path ? unix_path : name);
    HeapFree(GetProcessHeap(), 0, unix_path);
    pause_for_reader();
    return dll;
}

static bool load_dll(void)
{
    HMODULE dll = load_named("nvcuda.dll");

    if (!dll) return false;
#define LOAD(name) p##name = (void *)GetProcAddress(dll, #name) ?: (void *)missing_function;
    DRIVER_FUNCTIONS(LOAD)
    if (GetProcAddress(dll, "cuInit")) return true;
    say("missing-export cuInit");
    return false;
}

/* Returns the number of GPUs. */
static int open_driver(void)
{
    int version, count = 0;
    void *memory;

    say("step cuDriverGetVersion");
    if (!pcuDriverGetVersion(&version)) say("cuda-version %d", version);
    pause_for_reader();
    /* The refusal names the pinned budget in the log. */
    say("step cuMemHostAlloc");
    pcuMemHostAlloc(&memory, SIZE_MAX / 2, 0);
    if (CALL(cuInit, 0) && CALL(cuDeviceGetCount, &count)) say("gpu-count %d", count);
    return count;
}

/* The release of the context frees the memory and the module. */
static void run_kernel(int major)
{
    uint32_t values[THREADS], factor = FACTOR;
    char ptx[sizeof(kernel_format)];
    CUdeviceptr memory;
    void *arguments[] = {&memory, &factor};
    CUfunction kernel;
    CUmodule module;
    bool right = true;

    snprintf(ptx, sizeof(ptx), kernel_format, major < 5 ? 30 : 50);
    for (uint32_t i = 0; i < THREADS; i++) values[i] = i + 1;
    if (!CALL(cuMemAlloc_v2, &memory, sizeof(values)) ||
        !CALL(cuMemcpyHtoD_v2, memory, values, sizeof(values)) || !CALL(cuModuleLoadData, &module, ptx) ||
        !CALL(cuModuleGetFunction, &kernel, module, "scale") ||
        !CALL(cuLaunchKernel, kernel, 1, 1, 1, THREADS, 1, 1, 0, NULL, arguments, NULL) ||
        !CALL(cuCtxSynchronize) || !CALL(cuMemcpyDtoH_v2, values, memory, sizeof(values)))
        return;
    for (uint32_t i = 0; i < THREADS; i++) right = right && values[i] == (i + 1) * FACTOR;
    say("kernel %s", right ? "right" : "wrong");
}

static void check_gpu(int ordinal)
{
    char name[256];
    CUcontext context;
    CUdevice device;
    int major, minor;
    size_t bytes;

    say("gpu %d", ordinal);
    if (!CALL(cuDeviceGet, &device, ordinal) || !CALL(cuDeviceGetName, name, sizeof(name), device) ||
        !CALL(cuDeviceTotalMem_v2, &bytes, device) ||
        !CALL(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device) ||
        !CALL(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device))
        return;
    say("description %s, sm_%d%d, %zu MiB", name, major, minor, bytes >> 20);
    if (!CALL(cuDevicePrimaryCtxRetain, &context, device)) return;
    if (CALL(cuCtxSetCurrent, context)) run_kernel(major);
    say("step cuDevicePrimaryCtxRelease");
    pcuDevicePrimaryCtxRelease(device);
}

static void check_hybrid_runtime(void)
{
    HMODULE library;

    say("step the load of nvcudart_hybrid64.dll");
    library = LoadLibraryExA("nvcudart_hybrid64.dll", NULL, LOAD_LIBRARY_SEARCH_SYSTEM32);
    say("hybrid-error %lu", library && GetProcAddress(library, "__cudaGetProcAddress") ? 0 : GetLastError());
}

/* A line that starts with "works" or "fails" is the verdict. */
static void check_nvml(void)
{
    int (*start)(void), (*get_version)(char *, unsigned int), (*get_count)(unsigned int *), result;
    const char *(*describe)(int);
    unsigned int count;
    char version[96];
    HMODULE dll;

    if (!(dll = load_named("nvml.dll"))) return;
    start = (void *)GetProcAddress(dll, "nvmlInit_v2");
    get_version = (void *)GetProcAddress(dll, "nvmlSystemGetDriverVersion");
    get_count = (void *)GetProcAddress(dll, "nvmlDeviceGetCount_v2");
    describe = (void *)GetProcAddress(dll, "nvmlErrorString");
    say("step nvmlInit_v2");
    if (!start || !get_version || !get_count || !describe)
        say("fails it lacks NVML's basic functions");
    else if ((result = start()) || (result = get_version(version, sizeof(version))) ||
             (result = get_count(&count)))
        say("fails NVML gave error %d, %s", result, describe(result));
    else
        say("works driver %s, %u GPU%s", version, count, count == 1 ? "" : "s");
}

int main(int argc, char **argv)
{
    bool count_all = argc > 1 && !strcmp(argv[1], "count-all");

    has_reader = argc > 2;
    _setmode(_fileno(stdout), _O_BINARY);
    SetErrorMode(SEM_FAILCRITICALERRORS);
    SetUnhandledExceptionFilter(report_crash);
    if (count_all) SetEnvironmentVariableA("CUDA_VISIBLE_DEVICES", NULL);
    describe_wine();
    if (argc > 1 && !strcmp(argv[1], "nvml"))
        check_nvml();
    else if (load_dll())
    {
        int count = open_driver();

        for (int ordinal = 0; !count_all && ordinal < count; ordinal++) check_gpu(ordinal);
        if (!count_all) check_hybrid_runtime();
    }
    say("step the exit");
    say("finished");
    return 0;
}
