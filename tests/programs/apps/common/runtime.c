/* See runtime.h. */

#include "runtime.h"

struct runtime cudart;

static void *runtime_function(void *library, const char *name, bool per_thread)
{
    static const char *const suffixes[] = {"_ptsz", "_ptds"};
    char variant[64];
    void *function;

    for (size_t i = 0; per_thread && i < ARRAY_SIZE(suffixes); i++)
    {
        snprintf(variant, sizeof(variant), "%s%s", name, suffixes[i]);
        if ((function = library_symbol(library, variant))) return function;
    }
    return required_symbol(library, name);
}

void load_runtime(struct runtime *runtime, const char *path, bool per_thread)
{
    runtime->library = open_library(path);
#define X(name) runtime->name = runtime_function(runtime->library, #name, per_thread);
    RUNTIME_FUNCTIONS(X)
#undef X
}

void load_cudart(void)
{
    load_runtime(&cudart, required_variable("NVCUDA_TEST_CUDART"), false);
}

void *upload(const void *bytes, size_t size)
{
    void *device;

    must(cudart.cudaMalloc(&device, size));
    must(cudart.cudaMemcpy(device, bytes, size, cudaMemcpyHostToDevice));
    return device;
}

void download(void *bytes, const void *device, size_t size)
{
    must(cudart.cudaMemcpy(bytes, device, size, cudaMemcpyDeviceToHost));
}
