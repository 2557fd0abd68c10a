/* Host nodes and user objects, through the whole life of a graph. */

#include "common.h"

static CUstream stream;

static void add_one(void *total)
{
    *(atomic_int *)total += 1;
}

static void add_hundred(void *total)
{
    *(atomic_int *)total += 100;
}

static CUgraphExec instantiate(CUgraph graph)
{
    CUgraphExec executable = NULL;

    CHECK(cuGraphInstantiateWithFlags(&executable, graph, 0));
    return executable;
}

#define EXPECT_LAUNCH(executable, total, expected)                                                           \
    do                                                                                                       \
    {                                                                                                        \
        (total) = 0;                                                                                         \
        CHECK(cuGraphLaunch(executable, stream));                                                            \
        CHECK(cuStreamSynchronize(stream));                                                                  \
        ok((total) == (expected), "the launch added %d, expected %d\n", total, expected);                    \
    } while (0)

static CUgraphNode first_node(CUgraph graph)
{
    CUgraphNode node = NULL;

    CHECK(cuGraphGetNodes(graph, &node, &(size_t){1}));
    return node;
}

static void expect_host_node(CUgraphNode node, CUhostFn function, void *data)
{
    CUDA_HOST_NODE_PARAMS params = {0};
    CUgraphNodeParams any = {0};

    CHECK(cuGraphHostNodeGetParams(node, &params));
    ok(params.fn == function && params.userData == data, "got %p(%p)\n", (void *)params.fn, params.userData);
    if (!need_version(13020, "cuGraphNodeGetParams")) return;
    CHECK(cuGraphNodeGetParams(node, &any));
    ok(any.host.fn == function && any.host.userData == data, "got %p(%p)\n", (void *)any.host.fn,
       any.host.userData);
}

static void test_host_nodes(void)
{
    static atomic_int total;
    static const CUDA_HOST_NODE_PARAMS one = {add_one, &total},
                                       hundred = {add_hundred, &total}; /* read-only */
    CUgraph graph = NULL, clone = NULL, parent = NULL;
    CUgraphExecUpdateResultInfo info;
    CUgraphExec executable;
    CUgraphNode node = NULL;

    CHECK(cuGraphCreate(&graph, 0));
    OBSERVE("host node without parameters", cuGraphAddHostNode(&node, graph, NULL, 0, NULL));
    OBSERVE("host node without a function",
            cuGraphAddHostNode(&node, graph, NULL, 0, &(CUDA_HOST_NODE_PARAMS){0}));
    CHECK(cuGraphAddHostNode(&node, graph, NULL, 0, &one));
    expect_host_node(node, add_one, &total);
    CHECK(cuGraphClone(&clone, graph));
    executable = instantiate(graph);
    CHECK(cuGraphHostNodeSetParams(node, &hundred));
    expect_host_node(node, add_hundred, &total);
    expect_host_node(first_node(clone), add_one, &total);
    EXPECT_LAUNCH(executable, total, 1);
    CHECK(cuGraphExecHostNodeSetParams(executable, node, &hundred));
    EXPECT_LAUNCH(executable, total, 100);
    CHECK(cuGraphExecUpdate_v2(executable, clone, &info));
    EXPECT_LAUNCH(executable, total, 1);
    CHECK(cuGraphExecDestroy(executable));

    CHECK(cuGraphCreate(&parent, 0));
    CHECK(cuGraphAddChildGraphNode(&node, parent, NULL, 0, graph));
    CHECK(cuGraphAddChildGraphNode(&node, parent, NULL, 0, clone));
    executable = instantiate(parent);
    CHECK(cuGraphDestroy(graph));
    CHECK(cuGraphDestroy(clone));
    CHECK(cuGraphDestroy(parent));
    for (int i = 0; i < 50; i++) EXPECT_LAUNCH(executable, total, 101);
    CHECK(cuGraphExecDestroy(executable));
}

static void test_generic_nodes(void)
{
    atomic_int total = 0;
    CUgraphNodeParams one = {.type = CU_GRAPH_NODE_TYPE_HOST}, hundred,
                      allocation = {.type = CU_GRAPH_NODE_TYPE_MEM_ALLOC};
    CUgraphNode node = NULL, other;
    CUgraphExec executable;
    CUgraph graph = NULL;

    if (!need_version(12030, "cuGraphAddNode")) return;
    one.host.userData = &total;
    hundred = one;
    one.host.fn = add_one;
    hundred.host.fn = add_hundred;
    CHECK(cuGraphCreate(&graph, 0));
    CHECK(cuGraphAddNode(&other, graph, NULL, 0, &one));
    CHECK(cuGraphAddNode_v2(&node, graph, NULL, NULL, 0, &one));
    CHECK(cuGraphNodeSetParams(node, &hundred));
    ok(one.host.fn == add_one && hundred.host.fn == add_hundred, "the program's structs were changed\n");
    expect_host_node(node, add_hundred, &total);
    executable = instantiate(graph);
    EXPECT_LAUNCH(executable, total, 101);
    CHECK(cuGraphExecNodeSetParams(executable, node, &one));
    EXPECT_LAUNCH(executable, total, 2);
    CHECK(cuGraphExecDestroy(executable));

    if (need_version(13040, "cuGraphAddNode_v3"))
    {
        CHECK(cuGraphAddNode_v3(&node, graph, NULL, NULL, 0, &one));
        expect_host_node(node, add_one, &total);
        CHECK(cuGraphNodeSetParams_v2(node, &hundred));
        executable = instantiate(graph);
        EXPECT_LAUNCH(executable, total, 201);
        CHECK(cuGraphExecDestroy(executable));
    }

    allocation.alloc.poolProps.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
    allocation.alloc.poolProps.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    allocation.alloc.bytesize = MIB;
    CHECK(cuGraphAddNode_v2(&node, graph, NULL, NULL, 0, &allocation));
    ok(allocation.alloc.dptr, "the node's address did not come back\n");
    CHECK(cuGraphDestroy(graph));
}

static CUgraph capture(atomic_int *total)
{
    CUgraph graph = NULL;

    CHECK(cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    CHECK(cuLaunchHostFunc(stream, add_one, total));
    CHECK(cuStreamEndCapture(stream, &graph));
    return graph;
}

static void test_capture(void)
{
    atomic_int total = 0;
    CUgraph graph = capture(&total);
    CUgraphExec executable = instantiate(graph);

    ok(!total, "the function ran during capture\n");
    expect_host_node(first_node(graph), add_one, &total);
    CHECK(cuGraphDestroy(graph));
    for (int i = 0; i < 50; i++) EXPECT_LAUNCH(executable, total, 1);
    CHECK(cuGraphExecDestroy(executable));
}

static CUresult verdict;

static CUresult judge_mismatch(void *thread, UNUSED CUgraphNode node, const CUgraphNodeParams *original,
                               const CUgraphNodeParams *recaptured, CUgraphRecaptureStatus status)
{
    ok(original->host.fn == add_one && recaptured->host.fn == add_hundred,
       "got functions that are not the program's\n");
    ok(status == CU_GRAPH_RECAPTURE_ELIGIBLE_FOR_UPDATE, "got status %d\n", status);
    *(uintptr_t *)thread = current_thread();
    return verdict;
}

static void test_recapture(CUresult answer)
{
    atomic_int total = 0;
    uintptr_t thread = 0;
    CUgraph graph;

    if (!need_version(13030, "recapture") || !need_mock_driver("a known recapture mismatch")) return;
    graph = capture(&total);
    verdict = answer;
    CHECK(
        cuStreamBeginRecaptureToGraph(stream, CU_STREAM_CAPTURE_MODE_GLOBAL, graph, judge_mismatch, &thread));
    EXPECT(answer, cuLaunchHostFunc(stream, add_hundred, &total));
    ok(thread == current_thread(), "the callback ran on another thread\n");
    CHECK(cuStreamEndCapture(stream, &graph));
    expect_host_node(first_node(graph), answer ? add_one : add_hundred, &total);
    CHECK(cuGraphDestroy(graph));
}

struct owned
{
    atomic_int destroyed;
    uintptr_t thread;
};

static void destroy_owned(void *data)
{
    struct owned *owned = data;

    owned->thread = current_thread();
    owned->destroyed++;
}

static void test_user_objects(void)
{
    struct owned alone = {0}, in_graph = {0}, in_flight = {0};
    CUuserObject object = NULL;
    CUgraphExec executable;
    atomic_int total = 0;
    CUgraph graph;

    CHECK(cuUserObjectCreate(&object, &alone, destroy_owned, 2, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC));
    CHECK(cuUserObjectRelease(object, 1));
    ok(!alone.destroyed, "destroyed with a reference left\n");
    CHECK(cuUserObjectRelease(object, 1));
    wait_for(&alone.destroyed, 1);
    observe("released object destroyed on the caller's thread = %d", alone.thread == current_thread());

    graph = capture(&total);
    CHECK(cuUserObjectCreate(&object, &in_graph, destroy_owned, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC));
    CHECK(cuGraphRetainUserObject(graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE));
    CHECK(cuGraphDestroy(graph));
    wait_for(&in_graph.destroyed, 1);
    observe("graph's object destroyed on the caller's thread = %d", in_graph.thread == current_thread());

    graph = capture(&total);
    CHECK(cuUserObjectCreate(&object, &in_flight, destroy_owned, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC));
    CHECK(cuGraphRetainUserObject(graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE));
    executable = instantiate(graph);
    CHECK(cuGraphDestroy(graph));
    ok(!in_flight.destroyed, "destroyed while an executable graph holds it\n");
    CHECK(cuGraphLaunch(executable, stream));
    CHECK(cuGraphExecDestroy(executable));
    CHECK(cuCtxSynchronize());
    wait_for(&in_flight.destroyed, 1);
    ok(total == 1, "the graph ran %d times\n", total);
    ok(alone.destroyed + in_graph.destroyed + in_flight.destroyed == 3, "destroyed twice\n");
}

START_TEST(graph)
{
    if (!start_cuda() || !need_version(12000, "graph updates")) return;
    CHECK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    test_host_nodes();
    test_generic_nodes();
    test_capture();
    test_user_objects();
    test_recapture(CUDA_SUCCESS);
    test_recapture(CUDA_ERROR_NOT_PERMITTED);
}
