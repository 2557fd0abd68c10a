/* The workloads of CUDA 13's runtime, whose file BENCH_RUNTIME names. */

#include "runtime.h"

struct extent
{
    unsigned int x, y, z;
};

static int (*get_device)(int *device), (*synchronize)(CUstream stream);
static int (*launch)(const void *key, struct extent grid, struct extent block, void **arguments,
                     size_t shared, CUstream stream);
static CUstream stream;
static char kernel_key;

static void load_runtime(void)
{
    static const void *wrapper[] = {(void *)0x1466243b1, NULL, NULL};
    void *runtime = open_library(getenv("BENCH_RUNTIME")), *module;
    void (*register_function)(void *, void *, const char *, const char *, int, void *, void *, void *, void *,
                              void *) = library_symbol(runtime, "__cudaRegisterFunction");

    wrapper[1] = kernels_fatbin.data;
    module = ((void *(*)(void *))library_symbol(runtime, "__cudaRegisterFatBinary"))(wrapper);
    register_function(module, &kernel_key, "nothing", "nothing", -1, NULL, NULL, NULL, NULL, NULL);
    ((void (*)(void *))library_symbol(runtime, "__cudaRegisterFatBinaryEnd"))(module);
    get_device = library_symbol(runtime, "cudaGetDevice");
    launch = library_symbol(runtime, "cudaLaunchKernel");
    synchronize = library_symbol(runtime, "cudaStreamSynchronize");
    must(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
}

void runtime_get_device(int count)
{
    int device;

    if (!stream) load_runtime();
    while (count--) must(get_device(&device));
}

void runtime_launch(int count)
{
    const struct extent one = {1, 1, 1};

    if (!stream) load_runtime();
    while (count--) must(launch(&kernel_key, one, one, NULL, 0, stream));
    must(synchronize(stream));
}
