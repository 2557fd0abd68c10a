/* What the runtime keeps for each thread. */

#include "kernels.h"

static struct runtime per_thread;

/* Leaves its stream, its context and an error behind for the thread's exit to clean up. */
static void step_and_exit(void *values)
{
    expect_status(cudart.cudaPeekAtLastError(), cudaSuccess);
    must(cudart.cudaSetDevice(0));
    launch_step(&cudart, values, 1, cudaStreamPerThread);
    must(cudart.cudaStreamSynchronize(cudaStreamPerThread));
    expect_status(cudart.cudaSetDevice(-1), cudaErrorInvalidDevice);
    expect_status(cudart.cudaPeekAtLastError(), cudaErrorInvalidDevice);
}

START_TEST(thread_exit)
{
    struct thread *threads[8];
    unsigned int *values[ARRAY_SIZE(threads)];
    char name[32];

    load_cudart_with_kernels();
    for (size_t i = 0; i < ARRAY_SIZE(threads); i++) values[i] = new_device_values();
    for (int round = 0; round < 4; round++)
    {
        for (size_t i = 0; i < ARRAY_SIZE(threads); i++) threads[i] = start_thread(step_and_exit, values[i]);
        for (size_t i = 0; i < ARRAY_SIZE(threads); i++) join_thread(threads[i]);
    }
    expect_status(cudart.cudaGetLastError(), cudaSuccess);
    for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
    {
        snprintf(name, sizeof(name), "thread %zu", i);
        expect_device_steps(name, values[i], ADDENDS(1, 1, 1, 1));
    }
    must(cudart.cudaDeviceReset());
}

static void step_on_default_stream(void *values)
{
    launch_step(&per_thread, values, 1, NULL);
    must(per_thread.cudaStreamSynchronize(NULL));
}

/* Only a per-thread default stream can be captured, and its capture leaves other threads' alone. */
START_TEST(per_thread_streams)
{
    unsigned int *device, values[VALUE_COUNT];
    cudaGraphExec_t executable;
    struct thread *thread;
    cudaGraph_t graph;

    load_cudart_with_kernels();
    load_runtime(&per_thread, required_variable("NVCUDA_TEST_CUDART"), true);
    device = new_device_values();
    step_on_default_stream(device);

    must(per_thread.cudaStreamBeginCapture(NULL, cudaStreamCaptureModeRelaxed));
    launch_step(&per_thread, device, 2, NULL);
    thread = start_thread(step_on_default_stream, device);
    join_thread(thread);
    must(per_thread.cudaStreamEndCapture(NULL, &graph));
    must(per_thread.cudaGraphInstantiateWithFlags(&executable, graph, 0));
    must(per_thread.cudaGraphLaunch(executable, NULL));
    must(per_thread.cudaMemcpy(values, device, VALUES_SIZE, cudaMemcpyDeviceToHost));
    expect_steps("values", values, ADDENDS(1, 1, 2));

    expect_status(cudart.cudaStreamBeginCapture(NULL, cudaStreamCaptureModeRelaxed),
                  cudaErrorStreamCaptureUnsupported);
}
