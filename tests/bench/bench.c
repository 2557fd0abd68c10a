/* Reads the names of workloads, runs one batch of each, and prints its nanoseconds for each operation. */

#include "runtime.h"

#include "bare_call.h"
#include "nvcuda/private_tables.h"

#define LARGE_COPY (256 * MIB)
#define MAX_THREADS 16

static CUstream stream;
static CUfunction nothing;
static CUdeviceptr device_buffer;
static void *pinned_buffer, *pageable_buffer;

static void do_nothing(UNUSED void *data)
{
}

static void on_stream(UNUSED CUstream from, UNUSED CUresult status, UNUSED void *data)
{
}

static void cheapest(int count)
{
    CUcontext current;

    while (count--) must(CALL(cuCtxGetCurrent, &current));
}

static void context_storage(int count)
{
    static const struct context_storage_table *storage;
    void *value;

    if (!storage)
    {
        must(cuGetExportTable((const void **)&storage, &(CUuuid)TABLE_CONTEXT_STORAGE));
        must(storage->put(context, &storage, &storage, NULL));
    }
    while (count--) must(storage->get(&value, context, &storage));
}

static void launch(int count)
{
    while (count--) must(CALL(cuLaunchKernel, nothing, 1, 1, 1, 1, 1, 1, 0, stream, NULL, NULL));
    must(CALL(cuStreamSynchronize, stream));
}

static void launch_and_wait(int count)
{
    while (count--) launch(1);
}

static void graph_launch(int count)
{
    static CUgraphExec executable;
    CUgraph graph;

    if (!executable)
    {
        must(cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
        for (int i = 0; i < 3; i++) must(cuLaunchKernel(nothing, 1, 1, 1, 1, 1, 1, 0, stream, NULL, NULL));
        must(cuStreamEndCapture(stream, &graph));
        must(cuGraphInstantiateWithFlags(&executable, graph, 0));
    }
    while (count--) must(CALL(cuGraphLaunch, executable, stream));
    must(cuStreamSynchronize(stream));
}

static void small_copy(int count)
{
    while (count--) must(CALL(cuMemcpyHtoDAsync_v2, device_buffer, pinned_buffer, 4096, stream));
    must(cuStreamSynchronize(stream));
}

static void there_and_back(void *host, int count)
{
    for (; count > 0; count -= 2)
    {
        must(cuMemcpyHtoD_v2(device_buffer, host, LARGE_COPY));
        must(cuMemcpyDtoH_v2(host, device_buffer, LARGE_COPY));
    }
}

static void pinned_copy(int count)
{
    there_and_back(pinned_buffer, count);
}

static void pageable_copy(int count)
{
    there_and_back(pageable_buffer, count);
}

static void queued_callback(int count)
{
    while (count--) must(cuStreamAddCallback(stream, on_stream, NULL, 0));
    must(cuStreamSynchronize(stream));
}

static void callback_and_wait(int count)
{
    while (count--) queued_callback(1);
}

/* The runner reads this one's CPU time: every callback pays for a whole spin. */
static void rare_callback(int count)
{
    while (count--)
    {
        must(cuLaunchHostFunc(stream, do_nothing, NULL));
        must(cuStreamSynchronize(stream));
        sleep_ms(1);
    }
}

static void idle(int count)
{
    sleep_ms(count);
}

struct batch
{
    void (*run)(int count);
    int count;
};

static void run_batch(void *argument)
{
    const struct batch *batch = argument;

    must(cuCtxSetCurrent(context));
    batch->run(batch->count);
}

static void on_threads(int threads, struct batch batch)
{
    struct thread *started[MAX_THREADS];

    for (int i = 0; i < threads; i++) started[i] = start_thread(run_batch, &batch);
    for (int i = 0; i < threads; i++) join_thread(started[i]);
}

static void cheapest_on_16_threads(int count)
{
    on_threads(16, (struct batch){cheapest, count});
}

static void cheapest_on_8_threads(int count)
{
    on_threads(8, (struct batch){cheapest, count});
}

static void pin_and_unpin(int count)
{
    void *block;

    while (count--)
    {
        must(CALL(cuMemHostAlloc, &block, MIB, 0));
        must(CALL(cuMemFreeHost, block));
    }
}

static void register_and_unregister(int count)
{
    while (count--)
    {
        must(cuMemHostRegister_v2(pageable_buffer, MIB, 0));
        must(cuMemHostUnregister(pageable_buffer));
    }
}

static void keep_pinned_blocks(int count)
{
    void *block;

    while (count--) must(CALL(cuMemHostAlloc, &block, 64, 0));
}

static void pin_small_blocks(int count)
{
    void *block;

    while (count--)
    {
        must(cuMemHostAlloc(&block, 64, 0));
        must(cuMemFreeHost(block));
    }
}

static void pin_on_8_threads(int count)
{
    keep_pinned_blocks(1); /* so that the driver keeps its chunk */
    on_threads(8, (struct batch){pin_small_blocks, count});
}

static void new_context(UNUSED int count)
{
    CUcontext created;

    must(cuCtxCreate_v2(&created, 0, 0));
}

static void end_context(UNUSED int count)
{
    CUcontext current;

    must(cuCtxGetCurrent(&current));
    must(cuCtxDestroy_v2(current));
}

static void await_others(void *missing)
{
    for (--*(atomic_int *)missing; *(atomic_int *)missing;) sleep_ms(1);
}

/* Each needs a context of its own, since the driver has one thread for a context's callbacks. */
static void blocked_callbacks(int count)
{
    atomic_int missing = count;

    for (int i = 0; i < count; i++)
    {
        new_context(1);
        must(cuLaunchHostFunc(NULL, await_others, &missing));
    }
    while (count--)
    {
        must(cuCtxSynchronize());
        end_context(1);
    }
}

/* Loads modules that differ only in the padding of their ELF header. */
static void distinct_modules(int count)
{
    static uint32_t serial;
    struct image cubin = kernels_cubin(true);
    char *copy = memcpy(malloc(cubin.size), cubin.data, cubin.size);
    CUmodule module;

    while (count--)
    {
        serial++;
        memcpy(copy + 12, &serial, sizeof(serial));
        must(cuModuleLoadData(&module, copy));
        must(cuModuleUnload(module));
    }
    free(copy);
}

static void keep_modules(int count)
{
    CUmodule module;

    while (count--) must(cuModuleLoadData(&module, kernels_fatbin.data));
}

static void prepare(void)
{
    must(start_cuda() ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE);
    nothing = load_kernel("nothing");
    must(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    must(cuMemAlloc_v2(&device_buffer, LARGE_COPY));
    must(cuMemHostAlloc(&pinned_buffer, LARGE_COPY, 0));
    must((pageable_buffer = malloc(LARGE_COPY)) ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY);
    memset(pageable_buffer, 1, LARGE_COPY);
}

/* Each line of input reads NAME COUNT. */
START_TEST(serve)
{
#define WORKLOAD(name)                                                                                       \
    {                                                                                                        \
#name " ", name                                                                                      \
    }
    static const struct
    {
        const char *name;
        void (*run)(int count);
    } workloads[] = {
        WORKLOAD(cheapest),
        WORKLOAD(context_storage),
        WORKLOAD(launch),
        WORKLOAD(launch_and_wait),
        WORKLOAD(graph_launch),
        WORKLOAD(small_copy),
        WORKLOAD(pinned_copy),
        WORKLOAD(pageable_copy),
        WORKLOAD(queued_callback),
        WORKLOAD(callback_and_wait),
        WORKLOAD(rare_callback),
        WORKLOAD(idle),
        WORKLOAD(cheapest_on_16_threads),
        WORKLOAD(cheapest_on_8_threads),
        WORKLOAD(pin_on_8_threads),
        WORKLOAD(new_context),
        WORKLOAD(end_context),
        WORKLOAD(blocked_callbacks),
        WORKLOAD(distinct_modules),
        WORKLOAD(pin_and_unpin),
        WORKLOAD(register_and_unregister),
        WORKLOAD(keep_pinned_blocks),
        WORKLOAD(keep_modules),
        WORKLOAD(runtime_get_device),
        WORKLOAD(runtime_launch),
    };
    char line[128];

    prepare();
    if (getenv("BENCH_BARE"))
    {
        find_dispatcher();
    }
    while (fgets(line, sizeof(line), stdin))
    {
        size_t i = 0;
        double start;
        int count;

        while (i < ARRAY_SIZE(workloads) && strncmp(line, workloads[i].name, strlen(workloads[i].name)) != 0)
            i++;
        must(i < ARRAY_SIZE(workloads) ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND);
        count = (int)strtol(strchr(line, ' '), NULL, 10);
        start = seconds_now();
        workloads[i].run(count);
        printf("%f\n", (seconds_now() - start) * 1e9 / count);
        fflush(stdout);
    }
}

const struct test winetest_testlist[] = {{"serve", func_serve}, {NULL, NULL}};
