/* Device memory and an event, shared between two processes. */

#include "common/child.h"
#include "kernels.h"

struct handles
{
    cudaIpcMemHandle_t memory;
    cudaIpcEventHandle_t event;
};

static void run_importer(const struct pipes *parent)
{
    struct handles handles;
    unsigned int *values;
    cudaEvent_t event;
    char token = 0;

    require(read_pipe(parent->commands, &handles, sizeof(handles)), "no handles came\n");
    must(cudart.cudaIpcOpenMemHandle((void **)&values, handles.memory, cudaIpcMemLazyEnablePeerAccess));
    must(cudart.cudaIpcOpenEventHandle(&event, handles.event));
    must(cudart.cudaStreamWaitEvent(NULL, event, 0));
    launch_step(&cudart, values, 2, NULL);
    must(cudart.cudaEventRecord(event, NULL));
    require(write_pipe(parent->replies, &token, 1) && read_pipe(parent->commands, &token, 1),
            "the exporter is gone\n");
    must(cudart.cudaIpcCloseMemHandle(values));
    must(cudart.cudaEventDestroy(event));
}

static void run_exporter(void)
{
    struct handles handles;
    struct child importer;
    unsigned int *values;
    cudaEvent_t event;
    char token;

    start_child(&importer, "ipc");
    values = new_device_values();
    must(cudart.cudaEventCreateWithFlags(&event, cudaEventInterprocess | cudaEventDisableTiming));
    must(cudart.cudaIpcGetMemHandle(&handles.memory, values));
    must(cudart.cudaIpcGetEventHandle(&handles.event, event));
    launch_step(&cudart, values, 1, NULL);
    must(cudart.cudaEventRecord(event, NULL));
    require(write_pipe(importer.pipes.commands, &handles, sizeof(handles)) &&
                read_pipe(importer.pipes.replies, &token, 1),
            "the importer ended with status %d\n", wait_for_process(importer.process));
    must(cudart.cudaStreamWaitEvent(NULL, event, 0));
    launch_step(&cudart, values, 3, NULL);
    expect_device_steps("values", values, ADDENDS(1, 2, 3));
    ok(write_pipe(importer.pipes.commands, &token, 1), "the importer left early\n");
    expect_status(wait_for_process(importer.process), 0);
    must(cudart.cudaFree(values));
}

START_TEST(ipc)
{
    struct pipes parent;

    load_cudart_with_kernels();
    if (pipes_to_parent(&parent))
        run_importer(&parent);
    else
        run_exporter();
}
