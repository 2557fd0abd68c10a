/* Ordering: streams, events, host functions and graphs. */

#include <stdatomic.h>

#include "kernels.h"

static cudaStream_t new_stream(void)
{
    cudaStream_t stream;

    must(cudart.cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

static unsigned int *new_pinned_values(void)
{
    unsigned int *values;

    must(cudart.cudaMallocHost((void **)&values, VALUES_SIZE));
    fill_values(values);
    return values;
}

static void CUDART_CB wait_until_open(void *gate)
{
    while (!atomic_load((atomic_bool *)gate)) sleep_ms(1);
}

START_TEST(streams_and_events)
{
    static atomic_bool gate;
    cudaStream_t first, second;
    cudaEvent_t begin, end;
    unsigned int *values;
    float milliseconds = 0;

    load_cudart_with_kernels();
    values = new_device_values();
    first = new_stream();
    second = new_stream();
    must(cudart.cudaEventCreateWithFlags(&begin, cudaEventDefault));
    must(cudart.cudaEventCreateWithFlags(&end, cudaEventBlockingSync));

    /* A kernel's first launch loads it, which may wait for every stream, so it precedes the gate. */
    must(cudart.cudaEventRecord(begin, first));
    launch_step(&cudart, values, 1, first);
    must(cudart.cudaLaunchHostFunc(first, wait_until_open, &gate));
    launch_step(&cudart, values, 2, first);
    must(cudart.cudaEventRecord(end, first));
    must(cudart.cudaStreamWaitEvent(second, end, 0));
    launch_step(&cudart, values, 3, second);
    sleep_ms(20);
    expect_status(cudart.cudaEventQuery(end), cudaErrorNotReady);
    expect_status(cudart.cudaStreamQuery(second), cudaErrorNotReady);

    atomic_store(&gate, true);
    must(cudart.cudaEventSynchronize(end));
    must(cudart.cudaStreamSynchronize(second));
    expect_status(cudart.cudaStreamQuery(second), cudaSuccess);
    must(cudart.cudaEventElapsedTime(&milliseconds, begin, end));
    ok(milliseconds > 0, "%g ms between the events\n", milliseconds);
    expect_device_steps("values", values, ADDENDS(1, 2, 3));
    must(cudart.cudaEventDestroy(begin));
    must(cudart.cudaEventDestroy(end));
    must(cudart.cudaStreamDestroy(first));
    must(cudart.cudaStreamDestroy(second));
}

struct host_step
{
    unsigned int *values, addend;
    cudaStream_t stream;
};

static void CUDART_CB run_host_step(void *argument)
{
    const struct host_step *step = argument;

    sleep_ms(5); /* long enough for later work to overtake, if the stream did not wait */
    step_on_host(step->values, step->addend);
}

static void CUDART_CB run_host_step_as_callback(cudaStream_t stream, cudaError_t status, void *argument)
{
    ok(stream == ((struct host_step *)argument)->stream, "the callback got stream %p\n", (void *)stream);
    ok(status == cudaSuccess, "the callback got status %d\n", status);
    run_host_step(argument);
}

START_TEST(host_functions)
{
    struct host_step function, callback;
    unsigned int *values;
    cudaStream_t stream;

    load_cudart_with_kernels();
    values = new_pinned_values();
    stream = new_stream();
    function = (struct host_step){values, 2, stream};
    callback = (struct host_step){values, 4, stream};
    launch_step(&cudart, values, 1, stream);
    must(cudart.cudaLaunchHostFunc(stream, run_host_step, &function));
    launch_step(&cudart, values, 3, stream);
    must(cudart.cudaStreamAddCallback(stream, run_host_step_as_callback, &callback, 0));
    launch_step(&cudart, values, 5, stream);
    must(cudart.cudaStreamSynchronize(stream));
    expect_steps("values", values, ADDENDS(1, 2, 3, 4, 5));
}

/* Destroys the graph first: what was instantiated must not depend on it. */
static void launch_twice(cudaGraph_t graph, cudaStream_t stream)
{
    cudaGraphExec_t executable;

    must(cudart.cudaGraphInstantiateWithFlags(&executable, graph, 0));
    must(cudart.cudaGraphDestroy(graph));
    must(cudart.cudaGraphLaunch(executable, stream));
    must(cudart.cudaGraphLaunch(executable, stream));
    must(cudart.cudaStreamSynchronize(stream));
    must(cudart.cudaGraphExecDestroy(executable));
}

static void test_captured_graph(cudaStream_t stream)
{
    unsigned int *device = new_device_values(), *pinned = new_pinned_values();
    struct host_step step = {pinned, 2, stream};
    cudaGraph_t graph;
    size_t nodes = 0;

    must(cudart.cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    must(cudart.cudaMemcpyAsync(device, pinned, VALUES_SIZE, cudaMemcpyHostToDevice, stream));
    launch_step(&cudart, device, 1, stream);
    must(cudart.cudaMemcpyAsync(pinned, device, VALUES_SIZE, cudaMemcpyDeviceToHost, stream));
    must(cudart.cudaLaunchHostFunc(stream, run_host_step, &step));
    must(cudart.cudaStreamEndCapture(stream, &graph));
    must(cudart.cudaGraphGetNodes(graph, NULL, &nodes));
    ok(nodes == 4, "%zu nodes\n", nodes);
    launch_twice(graph, stream);
    expect_steps("captured", pinned, ADDENDS(1, 2, 1, 2));
}

static void test_built_graph(cudaStream_t stream)
{
    unsigned int *values = new_pinned_values(), addend = 3;
    void *arguments[] = {&values, &addend};
    struct cudaKernelNodeParams kernel = {(void *)&step_kernel, STEP_GRID, STEP_BLOCK, 0, arguments, NULL};
    struct host_step step = {values, 4, stream};
    struct cudaHostNodeParams host = {run_host_step, &step}, stored = {0};
    cudaGraphNode_t kernel_node, host_node;
    cudaGraph_t graph, clone;

    must(cudart.cudaGraphCreate(&graph, 0));
    must(cudart.cudaGraphAddKernelNode(&kernel_node, graph, NULL, 0, &kernel));
    must(cudart.cudaGraphAddHostNode(&host_node, graph, &kernel_node, 1, &host));
    must(cudart.cudaGraphHostNodeGetParams(host_node, &stored));
    ok(stored.fn == host.fn && stored.userData == host.userData, "the host node reads back changed\n");
    must(cudart.cudaGraphClone(&clone, graph));
    must(cudart.cudaGraphDestroy(graph));
    launch_twice(clone, stream);
    expect_steps("built", values, ADDENDS(3, 4, 3, 4));
}

START_TEST(graphs)
{
    cudaStream_t stream;

    load_cudart_with_kernels();
    stream = new_stream();
    test_captured_graph(stream);
    test_built_graph(stream);
}
