/* Runs a kernel as a CUDA 13 program does, playing the part of NVIDIA's shim. */

#include "doctor.h"

#define VERSION 13000
#define HOST_TO_DEVICE 1
#define DEVICE_TO_HOST 2
#define COMPUTE_CAPABILITY_MAJOR 75

/* __cudaGetProcAddress finds a function by its CUPTI callback id. */
enum function
{
    cudaGetDeviceCount = 3,
    cudaMalloc = 20,
    cudaMemcpy = 31,
    cudaDeviceGetAttribute = 200,
    cudaGetErrorName = 209,
    cudaLaunchKernel = 211,
    cudaLibraryLoadData = 470,
    cudaLibraryGetKernel = 473
};

struct extent
{
    unsigned int x, y, z;
};

static void *(*get_proc_address)(const uint64_t *request);

static int missing_function(void)
{
    return 801;
}

static void *find(enum function number)
{
    return get_proc_address((uint64_t[]){3 * sizeof(uint64_t), number, VERSION}) ?: (void *)missing_function;
}

static bool succeeded(const char *function, int result)
{
    const char *(*get_name)(int) = find(cudaGetErrorName);

    if (result)
        say("fails %s gave error %d, %s", function, result,
            (void *)get_name == missing_function ? "" : get_name(result));
    return !result;
}

/* No argument is a float, so the call needs no prototype. */
#define CALL(name, ...)                                                                                      \
    (say("step %s", #name), succeeded(#name, ((int (*)(void *, ...))find(name))(__VA_ARGS__)))

void check_runtime(void)
{
    HMODULE dll = load_named("nvcudart_hybrid64.dll");
    uint32_t values[THREADS], factor = FACTOR;
    void *library, *kernel, *memory;
    int count, major;

    if (!dll) return;
    if (!(get_proc_address = (void *)GetProcAddress(dll, "__cudaGetProcAddress")))
    {
        say("fails it has no __cudaGetProcAddress");
        return;
    }
    fill_values(values);
    if (CALL(cudaGetDeviceCount, &count) &&
        CALL(cudaDeviceGetAttribute, &major, COMPUTE_CAPABILITY_MAJOR, 0) &&
        CALL(cudaLibraryLoadData, &library, kernel_for(major), NULL, NULL, 0, NULL, NULL, 0) &&
        CALL(cudaLibraryGetKernel, &kernel, library, "scale") && CALL(cudaMalloc, &memory, sizeof(values)) &&
        CALL(cudaMemcpy, memory, values, sizeof(values), HOST_TO_DEVICE) &&
        CALL(cudaLaunchKernel, kernel, (struct extent){1, 1, 1}, (struct extent){THREADS, 1, 1},
             (void *[]){&memory, &factor}, (size_t)0, NULL) &&
        CALL(cudaMemcpy, values, memory, sizeof(values), DEVICE_TO_HOST))
        say(are_scaled(values) ? "works a kernel ran through CUDA 13's runtime"
                               : "fails the kernel gave a wrong result");
}
