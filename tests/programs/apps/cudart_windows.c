/* What nvcuda.dll converts, asked of CUDA 13's runtime. Our headers are older, so these declare what they
 * call. */

#include <stdatomic.h>
#include <string.h>

#include "kernels.h"

#define MIB (1 << 20)
#ifdef _WIN32
#define NATIVE_HANDLE cudaMemHandleTypeWin32
#define SCRATCH_FILE "C:\\windows\\TEMP\\a graph.dot"
#else
#define NATIVE_HANDLE cudaMemHandleTypePosixFileDescriptor
#define SCRATCH_FILE "a graph.dot"
#endif
#define CUDART(name) ((__typeof__(name) *)required_symbol(cudart.library, #name))

static void expect_last_error(cudaError_t expected)
{
    expect_status(cudart.cudaPeekAtLastError(), expected);
    expect_status(cudart.cudaGetLastError(), expected);
    expect_status(cudart.cudaGetLastError(), cudaSuccess);
}

START_TEST(paths)
{
    const char *kernels = required_variable("NVCUDA_TEST_KERNELS");
    cudaLibrary_t library;
    cudaKernel_t kernel;
    cudaGraph_t graph;
    FILE *file;

    load_cudart();
    must(CUDART(cudaLibraryLoadFromFile)(&library, kernels, NULL, NULL, 0, NULL, NULL, 0));
    must(CUDART(cudaLibraryGetKernel)(&kernel, library, "step"));
    observe("no file = %d",
            CUDART(cudaLibraryLoadFromFile)(&library, "none/none", NULL, NULL, 0, NULL, NULL, 0));
    observe("its last error = %d", cudart.cudaGetLastError());

    must(cudart.cudaGraphCreate(&graph, 0));
    must(CUDART(cudaGraphDebugDotPrint)(graph, SCRATCH_FILE, 0));
    require(file = fopen(SCRATCH_FILE, "r"), "there is no %s\n", SCRATCH_FILE);
    fclose(file);
}

START_TEST(variables)
{
    load_cudart_with_kernels();
    set_variable("CUDA_VISIBLE_DEVICES", "-1");
    expect_status(cudart.cudaGetDeviceCount(&(int){0}), cudaErrorNoDevice);
}

START_TEST(entry_points)
{
    static const char *const symbols[] = {"cuMemHostAlloc", "cuMemcpy", "cuCtxGetCurrent",
                                          "cuNoSuchFunction"};
#ifdef _WIN32
    static const char *const exports[][2] = {{"cuMemHostAlloc", "cuMemHostAlloc"},
                                             {"cuMemcpy", "cuMemcpy_ptds"},
                                             {"cuCtxGetCurrent", "cuCtxGetCurrent"},
                                             {"cuNone", "cuNone"}};
    __typeof__(cudaGetDriverEntryPoint) *per_thread;
#endif
    enum cudaDriverEntryPointQueryResult outcome;
    void *found[4];

    load_cudart();
    load_driver();
    for (size_t i = 0; i < ARRAY_SIZE(symbols); i++)
    {
        must(CUDART(cudaGetDriverEntryPointByVersion)(symbols[i], found, 12000, cudaEnableDefault, &outcome));
        observe("%s = %d, outcome %d", symbols[i], !!*found, outcome);
#ifdef _WIN32 /* on Linux these fail if the runtime is newer than the driver */
        per_thread = required_symbol(cudart.library, "cudaGetDriverEntryPoint_ptsz");
        must(CUDART(cudaGetDriverEntryPoint)(symbols[i], found + 1, cudaEnableDefault, NULL));
        must(CUDART(cudaGetDriverEntryPoint)(symbols[i], found + 2, cudaEnablePerThreadDefaultStream, NULL));
        must(per_thread(symbols[i], found + 3, cudaEnableDefault, NULL));
        for (int form = 0; form < 4; form++)
            ok(found[form] == find_export(exports[i][form / 2]), "form %d of %s is %p\n", form, symbols[i],
               found[form]);
#endif
    }
    observe("bad flags = %d", CUDART(cudaGetDriverEntryPointByVersion)("cuInit", found, 12000, 1234, NULL));
    observe("its last error = %d", cudart.cudaGetLastError());
}

/* cudaPointerAttributes' reserved members have another size on Linux. */
START_TEST(pointer_attributes)
{
    struct
    {
        struct cudaPointerAttributes known;
        long reserved[8];
        char behind[64];
    } attributes;
    void *block;

    load_cudart();
    must(cudart.cudaMallocHost(&block, MIB));
    memset(&attributes, 0x55, sizeof(attributes));
    must(cudart.cudaPointerGetAttributes(&attributes.known, block));
    ok(attributes.known.type == cudaMemoryTypeHost && attributes.known.hostPointer == block,
       "wrong attributes\n");
    for (size_t i = 0; i < sizeof(attributes.behind); i++)
        ok(attributes.behind[i] == 0x55, "byte %zu behind it changed\n", i);
}

START_TEST(shareable_pool)
{
    struct cudaMemPoolProps properties = {cudaMemAllocationTypePinned, NATIVE_HANDLE,
                                          .location.type = cudaMemLocationTypeDevice};
    cudaMemPool_t pool, imported;
    intptr_t handle = 0;
    int types;

    load_cudart();
    must(cudart.cudaDeviceGetAttribute(&types, cudaDevAttrMemoryPoolSupportedHandleTypes, 0));
    ok((types & (cudaMemHandleTypeWin32 | cudaMemHandleTypePosixFileDescriptor)) == NATIVE_HANDLE,
       "types %#x\n", types);
    must(CUDART(cudaMemPoolCreate)(&pool, &properties));
    must(CUDART(cudaMemPoolExportToShareableHandle)(&handle, pool, NATIVE_HANDLE, 0));
    must(CUDART(cudaMemPoolImportFromShareableHandle)(&imported, (void *)handle, NATIVE_HANDLE, 0));
#ifdef _WIN32
    ok(CloseHandle((HANDLE)handle), "%p is no handle\n", (void *)handle);
    properties.handleTypes = cudaMemHandleTypePosixFileDescriptor;
    expect_status(CUDART(cudaMemPoolCreate)(&pool, &properties), cudaErrorNotSupported);
    expect_last_error(cudaErrorNotSupported);
#endif
    expect_last_error(cudaSuccess);
}

static void CUDART_CB count_call(void *counter)
{
    sleep_ms(1); /* only a Windows thread can */
    atomic_fetch_add((atomic_int *)counter, 1);
}

START_TEST(user_object)
{
    static atomic_int destroyed;
    cudaUserObject_t object;

    load_cudart();
    must(cudart.cudaFree(NULL));
    must(CUDART(cudaUserObjectCreate)(&object, &destroyed, count_call, 1, cudaUserObjectNoDestructorSync));
    must(CUDART(cudaUserObjectRelease)(object, 1));
    while (!destroyed) sleep_ms(1);
    ok(destroyed == 1, "destroyed %d times\n", destroyed);
}

static void observe_device(void *when)
{
    int device = -1;
    cudaError_t result = cudart.cudaGetDevice(&device);

    observe("%s = %d, device %d", (const char *)when, result, device);
}

static void destroy_context(void *context)
{
    must(((int (*)(void *))find_export("cuCtxDestroy_v2"))(context));
}

/* With one GPU, we answer it ourselves. */
START_TEST(current_device)
{
    void *context;

    load_cudart_with_kernels();
    load_driver();
    observe_device("at first");
    observe("with no place = %d", cudart.cudaGetDevice(NULL));
    join_thread(start_thread(observe_device, "on a new thread"));
    must(cudart.cudaLaunchHostFunc(NULL, observe_device, "in a callback"));
    must(cudart.cudaDeviceSynchronize());
    must(cudart.cudaDeviceReset());
    observe_device("after a reset");
    must(((int (*)(void **, unsigned int, int))find_export("cuCtxCreate_v2"))(&context, 0, 0));
    join_thread(start_thread(destroy_context, context));
    observe_device("in a destroyed context");
    must(cudart.cudaSetDevice(0));
    launch_step(&cudart, NULL, 1, NULL);
    expect_status(cudart.cudaDeviceSynchronize(), cudaErrorLaunchFailure);
    observe_device("after a kernel's fault");
}

/* The runner looks for what the kernel prints. */
START_TEST(nvcc_launch)
{
    unsigned int (*__cudaPushCallConfiguration)(dim3 grid, dim3 block, size_t shared, cudaStream_t stream);
    cudaError_t (*__cudaPopCallConfiguration)(dim3 * grid, dim3 * block, size_t * shared,
                                              cudaStream_t * stream);
    cudaError_t (*__cudaGetKernel)(cudaKernel_t * kernel, const void *key);
    cudaError_t (*__cudaLaunchKernel)(cudaKernel_t kernel, dim3 grid, dim3 block, void **arguments,
                                      size_t shared, cudaStream_t stream);
    cudaKernel_t kernel;
    cudaStream_t stream;
    dim3 grid, block;
    size_t shared;

    load_cudart_with_kernels();
    LOAD_FUNCTION(cudart.library, __cudaPushCallConfiguration);
    LOAD_FUNCTION(cudart.library, __cudaPopCallConfiguration);
    LOAD_FUNCTION(cudart.library, __cudaGetKernel);
    LOAD_FUNCTION(cudart.library, __cudaLaunchKernel);
    must(__cudaPushCallConfiguration((dim3){2, 3, 4}, (dim3){5, 6, 7}, 8, cudaStreamPerThread));
    must(__cudaPopCallConfiguration(&grid, &block, &shared, &stream));
    ok(shared == 8 && stream == cudaStreamPerThread, "the configuration changed\n");
    must(__cudaGetKernel(&kernel, &print_kernel));
    must(__cudaLaunchKernel(kernel, grid, block, NULL, shared, stream));
    must(cudart.cudaDeviceSynchronize());
}
