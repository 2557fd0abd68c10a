/* Each way to pass a kernel its arguments. */

#include "common32.h"

static CUdeviceptr out, table;

/* The mock driver runs no kernel, and copies the arguments to the table. */
static void check_launch(const uint32_t *arguments, const char *how)
{
    uint32_t seen[32];

    CHECK(cuCtxSynchronize());
    CHECK(cuMemcpyDtoH_v2(seen, on_mock_driver ? table : out, sizeof(seen)));
    if (on_mock_driver) ok(!memcmp(seen, arguments, 16), "%s: the driver got other arguments\n", how);
    for (uint32_t i = 0; !on_mock_driver && i < ARRAY_SIZE(seen); i++)
        ok(seen[i] == arguments[1] + i * arguments[2] + 1000, "%s: word %u is %u\n", how, i, seen[i]);
}

static void test_arguments(CUfunction kernel)
{
    uint32_t arguments[] = {out, 5, 3, 9};
    struct
    {
        size_t size, garbage;
    } buffer = {sizeof(arguments), UINT32_MAX};
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_SIZE, &buffer.size, CU_LAUNCH_PARAM_BUFFER_POINTER, arguments,
                     CU_LAUNCH_PARAM_END};
    /* Reading a fifth pointer would fault. */
    char *pages = VirtualAlloc(NULL, 8192, MEM_RESERVE, PAGE_NOACCESS);
    void **pointers = (void **)((char *)VirtualAlloc(pages, 4096, MEM_COMMIT, PAGE_READWRITE) + 4096) - 4;
    CUstream stream;

    for (size_t i = 0; i < 4; i++) pointers[i] = &arguments[i];
    CHECK(cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, NULL, pointers, NULL));
    check_launch(arguments, "kernelParams");
    arguments[1] = 0x80000000;
    CHECK(cuStreamCreate(&stream, 0));
    CHECK(cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, stream, NULL, extra));
    check_launch(arguments, "extra");
    CHECK(cuStreamDestroy(stream));
    extra[2] = (void *)3;
    EXPECT(CUDA_ERROR_INVALID_VALUE, cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, NULL, NULL, extra));

    if (!need_gpu("the launches of CUDA 3")) return;
    arguments[2] = 7;
    CHECK(cuFuncSetBlockShape(kernel, 32, 1, 1));
    CHECK(cuParamSetv(kernel, 0, arguments, 12));
    CHECK(cuParamSeti(kernel, 12, arguments[3]));
    CHECK(cuParamSetSize(kernel, 16));
    CHECK(cuLaunchGrid(kernel, 1, 1));
    check_launch(arguments, "cuLaunchGrid");
}

static void test_variables_and_events(CUmodule module)
{
    CUdeviceptr counter = 0, high;
    CUevent start, end;
    float time = -1;

    if (!need_gpu("a kernel's variable")) return;
    CHECK(cuModuleGetGlobal_v2(&counter, NULL, module, "counter"));
    high = free_memory() > 2500 * MIB ? allocate(2400 * MIB) + 2400 * MIB - 4 : out;
    CHECK(cuMemsetD32_v2(high, 10, 1));
    CHECK(cuEventCreate(&start, 0));
    CHECK(cuEventCreate(&end, 0));
    CHECK(cuEventRecord(start, NULL));
    CHECK(LAUNCH(get_kernel(module, "count"), 100, &high));
    CHECK(cuEventRecord(end, NULL));
    CHECK(cuEventSynchronize(end));
    CHECK(cuEventElapsedTime(&time, start, end));
    ok(read_word(counter) == 1007 && time > 0, "counted %u in %f ms\n", read_word(counter), time);
}

START_TEST(launch)
{
    CUmodule module;

    if (!start_cuda()) return;
    module = load_ptx(kernels32_ptx);
    out = allocate(128);
    CHECK(cuModuleGetGlobal_v2(&table, NULL, module, "table"));
    CHECK(cuMemcpyHtoD_v2(table + 9 * 4, &(uint32_t){1000}, 4));
    test_arguments(get_kernel(module, "record"));
    test_variables_and_events(module);
}
