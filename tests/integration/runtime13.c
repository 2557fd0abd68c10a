/* Windows scenarios for CUDA 13's runtime, through the shim whose path is the first argument. */

#include "scenarios.h"

#include "nvcuda/cudart_api.h"
#include "nvcuda/private_tables.h"

#define CUDART(name) ((__typeof__(name) *)library_symbol(shim, #name))

#define PADDING 0xdeadbeef00000000

static void *shim;
static atomic_int calls;

static void load_shim(void)
{
    shim = open_library(argument(0));
}

static void *ask_for(uint64_t number)
{
    return ((void *(*)(void *))library_symbol(shim, "__cudaGetProcAddress"))(
        (uint64_t[]){24, number | PADDING, 13000 | PADDING});
}

/* start SHIM... */
START_TEST(start)
{
    for (int i = 0; argument(i); i++)
    {
        int count = 0, version = 0;

        shim = open_library(argument(i));
        printf("counting = %d\n", CUDART(cudaGetDeviceCount)(&count));
        CUDART(cudaRuntimeGetVersion)(&version);
        printf("version %d = %d\n", i, version);
    }
    printf("name = %s\n", CUDART(cudaGetErrorName)(cudaErrorInsufficientDriver));
}

static void CUDART_CB count_on_windows_thread(void *caller)
{
    ok(current_thread() && current_thread() != (uintptr_t)caller,
       "the callback is not on a thread of its own\n");
    calls++;
}

static void CUDART_CB count_as_callback(UNUSED cudaStream_t stream, cudaError_t status, void *caller)
{
    ok(!status, "the status is %d\n", status);
    count_on_windows_thread(caller);
}

START_TEST(callbacks)
{
    void *self = (void *)current_thread();
    struct cudaHostNodeParams host = {count_on_windows_thread, self};
    cudaGraphExec_t executable;
    cudaGraphNode_t node;
    cudaGraph_t graph;

    load_shim();
    CHECK(CUDART(cudaLaunchHostFunc)(NULL, count_on_windows_thread, self));
    CHECK(CUDART(cudaStreamAddCallback)(NULL, count_as_callback, self, 0));
    CHECK(CUDART(cudaGraphCreate)(&graph, 0));
    CHECK(CUDART(cudaGraphAddHostNode)(&node, graph, NULL, 0, &host));
    CHECK(CUDART(cudaGraphHostNodeGetParams)(node, &host));
    ok(host.fn == count_on_windows_thread, "the node reads back changed\n");
    CHECK(CUDART(cudaGraphInstantiate)(&executable, graph, 0));
    CHECK(CUDART(cudaGraphLaunch)(executable, NULL));
    CHECK(CUDART(cudaDeviceSynchronize)());
    printf("calls = %d\n", calls);
}

static void CUDART_CB block_for_ever(UNUSED void *data)
{
    calls++;
    Sleep(INFINITE);
}

START_TEST(exit_with_work)
{
    void *block;

    load_shim();
    CHECK(CUDART(cudaMallocHost)(&block, MIB));
    CHECK(CUDART(cudaLaunchHostFunc)(NULL, block_for_ever, NULL));
    wait_for(&calls, 1);
    exit(7);
}

/* With a budget of 3 MiB. */
START_TEST(budget)
{
    static _Alignas(4096) char own[2 * MIB];
    void *block;

    load_shim();
    CHECK(CUDART(cudaMallocHost)(&block, 2 * MIB));
    printf("allocation = %d\n", CUDART(cudaHostAlloc)(&block, 2 * MIB, 0));
    printf("last error = %d\n", CUDART(cudaGetLastError)());
    printf("registration = %d\n", CUDART(cudaHostRegister)(own, sizeof(own), 0));
    printf("driver = %d\n", cuMemHostAlloc(&block, 2 * MIB, 0));
    CHECK(CUDART(cudaDeviceReset)());
    printf("after the reset = %d\n", CUDART(cudaMallocHost)(&block, 2 * MIB));
    CHECK(CUDART(cudaFreeHost)(block));
    printf("after the free = %d\n", CUDART(cudaHostRegister)(own, sizeof(own), 0));
}

static void show_last_error(void *title)
{
    printf("%s = %d\n", (const char *)title, CUDART(cudaGetLastError)());
}

START_TEST(own_errors)
{
    cudaError_t (*unknown)(void);
    cudaGraphicsResource_t resource = WILD;

    load_shim();
    CHECK(CUDART(cudaFree)(NULL));
    CUDART(cudaSetDevice)(-1);
    printf("refusal = %d\n", CUDART(cudaGraphicsD3D9RegisterResource)(&resource, NULL, 0));
    ok(!resource, "the output was not cleared\n");
    printf("peek = %d\n", CUDART(cudaPeekAtLastError)());
    join_thread(start_thread(show_last_error, "on another thread"));
    show_last_error("ours is later");
    show_last_error("cleared");

    unknown = ask_for(1000);
    ok(unknown == ask_for(1000), "each request makes a new function\n");
    unknown();
    printf("unknown = %d\n", unknown());
    CUDART(cudaSetDevice)(-1);
    show_last_error("the runtime's is later");
    show_last_error("cleared again");
}

/* A function of CUDA 13.2. */
START_TEST(newer_function)
{
    load_shim();
    printf("result = %d\n", CUDART(cudaFuncGetParamCount)(NULL, &(size_t){0}));
    show_last_error("last error");
}

START_TEST(addresses)
{
    __typeof__(cudaGetExportTable) *get_table;
    struct cudaDeviceProp properties;
    const void *table = NULL, *expected;
    void *function = NULL;
    unsigned int mask;
    int version = 0;
    char luid[8];

    load_shim();
    CHECK(CUDART(cudaGetDriverEntryPoint)("cuMemHostAlloc", &function, 0, NULL));
    ok(function == find_export("cuMemHostAlloc"), "got %p\n", function);
    CHECK(CUDART(cudaGetDriverEntryPointByVersion)("cuD3D11GetDevice", &function, 12000, 0, NULL));
    ok(function == find_export("cuD3D11GetDevice"), "got %p\n", function);

    ((__typeof__(cudaRuntimeGetVersion) *)ask_for(CUPTI_RUNTIME_TRACE_CBID_cudaRuntimeGetVersion_v3020))(
        &version);
    ok(version == 13000, "the version is %d\n", version);
    get_table = ask_for(CUPTI_RUNTIME_TRACE_CBID_cudaGetExportTable_v13000);
    CHECK(get_table(&table, &(CUuuid)TABLE_CONTEXT_STORAGE));
    CHECK(cuGetExportTable(&expected, &(CUuuid)TABLE_CONTEXT_STORAGE));
    ok(table == expected, "got the table %p, not %p\n", table, expected);
    ok(get_table(&table, &(CUuuid){"no such table"}), "an unknown table exists\n");

    CHECK(CUDART(cudaGetDeviceProperties)(&properties, 0));
    CHECK(cuDeviceGetLuid(luid, &mask, 0));
    ok(!memcmp(luid, properties.luid, sizeof(luid)) && mask == properties.luidDeviceNodeMask,
       "the LUIDs differ\n");
}

START_TEST(devices)
{
    int device = -1;

    load_shim();
    CHECK(CUDART(cudaGetDevice)(&device));
    CHECK(CUDART(cudaSetDevice)(1));
    CHECK(CUDART(cudaGetDevice)(&device));
    printf("device = %d\n", device);
}

START_TEST(fault)
{
    load_shim();
    CHECK(CUDART(cudaGetDevice)(&(int){0}));
    printf("result = %d\n", CUDART(cudaGetDeviceCount)(WILD));
    printf("later = %d\n", CUDART(cudaGetDevice)(&(int){0}));
    printf("driver = %d\n", cuCtxSynchronize());
    ((void (*)(void **))library_symbol(shim, "__cudaUnregisterFatBinary"))(NULL);
}

static void *register_kernel(const void *key, const char *name)
{
    static const void *wrapper[] = {(void *)0x1466243b1, NULL, NULL};
    void *module;

    wrapper[1] = kernels_fatbin.data;
    module = CUDART(__cudaRegisterFatBinary)(wrapper);
    CUDART(__cudaRegisterFunction)(module, key, (char *)name, name, -1, NULL, NULL, NULL, NULL, NULL);
    CUDART(__cudaRegisterFatBinaryEnd)(module);
    return module;
}

static void launch_thrice(void *key)
{
    for (int i = 0; i < 3; i++)
        CHECK(CUDART(cudaLaunchKernel)(key, (dim3){1, 1, 1}, (dim3){1, 1, 1}, (void *[]){&i}, 0, NULL));
    CHECK(CUDART(cudaDeviceSynchronize)());
}

/* The second kernel prints its argument. */
START_TEST(launches)
{
    static char key;
    cudaStream_t stream;
    void *module;

    load_shim();
    module = register_kernel(&key, "nothing");
    launch_thrice(&key);
    CHECK(CUDART(cudaStreamCreate)(&stream));
    for (int i = 0; i < 2; i++)
    {
        CHECK(cuCtxSetCurrent(NULL));
        CHECK(CUDART(cudaLaunchKernel)(&key, (dim3){1, 1, 1}, (dim3){1, 1, 1}, NULL, 0, stream));
        CHECK(cuMemAlloc_v2(&(CUdeviceptr){0}, 16));
    }
    CUDART(__cudaUnregisterFatBinary)(module);
    register_kernel(&key, "print");
    launch_thrice(&key);
    join_thread(start_thread(launch_thrice, &key));
    CHECK(CUDART(cudaDeviceReset)());
    launch_thrice(&key);
    CHECK(CUDART(cudaGetLastError)());
}

/* library SHIM FILE */
START_TEST(library)
{
    load_shim();
    CHECK(CUDART(cudaLibraryLoadFromFile)(&(cudaLibrary_t){0}, argument(1), NULL, NULL, 0, NULL, NULL, 0));
}

const struct test winetest_testlist[] = {LIST(library),        LIST(start),     LIST(callbacks),
                                         LIST(exit_with_work), LIST(budget),    LIST(own_errors),
                                         LIST(newer_function), LIST(addresses), LIST(devices),
                                         LIST(launches),       LIST(fault),     {NULL, NULL}};
