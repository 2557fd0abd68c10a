/* NVRTC: compile a kernel, then load and launch it through the driver in the runtime's context. */

#include <cuda.h>

#include "kernels.h"

static const char source[] = "template <unsigned int factor> __device__ unsigned int scale(unsigned int x)\n"
                             "{ return x * factor; }\n"
                             "extern \"C\" __global__ void step(unsigned int *values, unsigned int addend)\n"
                             "{\n"
                             "    values += blockIdx.x * blockDim.x + threadIdx.x;\n"
                             "    *values = scale<FACTOR>(*values) + addend;\n"
                             "}\n";

static char *compile_to_ptx(void)
{
    static const char *const options[] = {"--gpu-architecture=compute_52", "-DFACTOR=3"};
    int (*nvrtcCreateProgram)(void **program, const char *source, const char *name, int header_count,
                              const char *const *headers, const char *const *header_names);
    int (*nvrtcCompileProgram)(void *program, int option_count, const char *const *options);
    int (*nvrtcGetPTXSize)(void *program, size_t *size);
    int (*nvrtcGetPTX)(void *program, char *ptx);
    int (*nvrtcDestroyProgram)(void **program);
    void *library = open_library(required_variable("NVCUDA_TEST_NVRTC")), *program;
    size_t size;
    char *ptx;

    LOAD_FUNCTION(library, nvrtcCreateProgram);
    LOAD_FUNCTION(library, nvrtcCompileProgram);
    LOAD_FUNCTION(library, nvrtcGetPTXSize);
    LOAD_FUNCTION(library, nvrtcGetPTX);
    LOAD_FUNCTION(library, nvrtcDestroyProgram);
    must(nvrtcCreateProgram(&program, source, "step.cu", 0, NULL, NULL));
    must(nvrtcCompileProgram(program, ARRAY_SIZE(options), options));
    must(nvrtcGetPTXSize(program, &size));
    ptx = allocate(size, 1);
    must(nvrtcGetPTX(program, ptx));
    must(nvrtcDestroyProgram(&program));
    observe_bytes("ptx", ptx, size);
    return ptx;
}

START_TEST(nvrtc)
{
    char *ptx = compile_to_ptx();
    void *driver = load_driver();
    __typeof__(cuModuleLoadData) *load = required_symbol(driver, "cuModuleLoadData");
    __typeof__(cuModuleGetFunction) *get_function = required_symbol(driver, "cuModuleGetFunction");
    __typeof__(cuLaunchKernel) *launch = required_symbol(driver, "cuLaunchKernel");
    __typeof__(cuModuleUnload) *unload = required_symbol(driver, "cuModuleUnload");
    unsigned int *values, addend = 7;
    void *arguments[] = {&values, &addend};
    CUfunction function;
    CUmodule module;

    load_cudart();
    values = new_device_values();
    must(load(&module, ptx));
    must(get_function(&function, module, "step"));
    must(launch(function, STEP_GRID.x, 1, 1, STEP_BLOCK.x, 1, 1, 0, NULL, arguments, NULL));
    expect_device_steps("values", values, ADDENDS(addend));
    must(unload(module));
    free(ptx);
}
