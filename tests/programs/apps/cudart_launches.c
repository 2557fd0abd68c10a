/* A kernel's later launches must behave as its first. */

#include "kernels.h"

static unsigned int *values;

static cudaError_t try_step(const void *kernel, dim3 block, size_t shared, cudaStream_t stream)
{
    unsigned int addend = 0;

    return cudart.cudaLaunchKernel(kernel, STEP_GRID, block, (void *[]){&values, &addend}, shared, stream);
}

static void observe_launch(const char *what, dim3 block, size_t shared, cudaStream_t stream)
{
    cudaError_t result = try_step(&step_kernel, block, shared, stream);

    observe("%s = %d, then %d", what, result, cudart.cudaGetLastError());
}

static void observe_in_capture(const char *what, dim3 block, bool uses_default_stream)
{
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaError_t end;

    must(cudart.cudaStreamCreateWithFlags(&stream, cudaStreamDefault));
    must(cudart.cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    observe_launch(what, block, 0, uses_default_stream ? NULL : stream);
    end = cudart.cudaStreamEndCapture(stream, &graph);
    observe("the end of %s = %d, then %d", what, end, cudart.cudaGetLastError());
}

static void step_twice(void *addend)
{
    for (int i = 0; i < 2; i++) launch_step(&cudart, values, (uintptr_t)addend, NULL);
}

static void launch_with_4_gib(void *result)
{
    *(cudaError_t *)result = try_step(&step_kernel, STEP_BLOCK, 1ull << 32, NULL);
    cudart.cudaGetLastError();
}

START_TEST(repeated_launches)
{
    cudaError_t first, repeated;
    cudaError_t (*get_kernel)(void **kernel, const void *key);
    void *handle;

    load_cudart_with_kernels();
    values = new_device_values();
    step_twice((void *)1);
    join_thread(start_thread(step_twice, (void *)2));
    expect_device_steps("two threads", values, ADDENDS(1, 1, 2, 2));

    observe_launch("too large a block", (dim3){2048, 1, 1}, 0, NULL);
    observe_launch("an empty block", (dim3){0, 1, 1}, 0, NULL);
    observe_launch("too much shared memory", STEP_BLOCK, 1 << 20, NULL);
    /* Runtime 13.0 cuts the size and 13.5 refuses it, so the native build's may differ from the installed
     * one. */
    join_thread(start_thread(launch_with_4_gib, &first));
    launch_with_4_gib(&repeated);
    ok(repeated == first, "a repeated launch gives %d, and a thread's first %d\n", repeated, first);
    observe("no arguments = %d", cudart.cudaLaunchKernel(&step_kernel, STEP_GRID, STEP_BLOCK, NULL, 0, NULL));
    observe_launch("a launch after an error", STEP_BLOCK, 0, cudaStreamPerThread);
    observe_in_capture("a capture", STEP_BLOCK, false);
    observe_in_capture("a capture of a bad launch", (dim3){2048, 1, 1}, false);
    observe_in_capture("the default stream in a capture", STEP_BLOCK, true);

    get_kernel = required_symbol(cudart.library, "cudaGetKernel");
    must(get_kernel(&handle, &step_kernel));
    expect_status(cudart.cudaSetDevice(-1), cudaErrorInvalidDevice);
    must(try_step(handle, STEP_BLOCK, 0, NULL));
    expect_status(cudart.cudaGetLastError(), cudaErrorInvalidDevice);
    for (int i = 0; i < 2; i++) must(try_step(handle, STEP_BLOCK, 0, NULL));
    must(cudart.cudaGetLastError());

    must(cudart.cudaDeviceReset());
    observe("the first call after a reset = %d",
            cudart.cudaLaunchKernel(&step_kernel, STEP_GRID, (dim3){2048, 1, 1}, (void *[]){&values, &values},
                                    0, NULL));
    values = new_device_values();
    step_twice((void *)3);
    expect_device_steps("after a reset", values, ADDENDS(3, 3));
}
