/* Small Windows scenarios whose logs and files the integration tests read. */

#include <locale.h>

#include "scenarios.h"

#include "export_list.h"
#include "nvcuda/private_tables.h"

START_TEST(start)
{
    const char *name = "none";
    void *function = NULL;
    int count;

    SHOW(cuGetProcAddress("cuInit", &function, 12000, 0));
    printf("found cuInit = %d\n", function == find_export("cuInit"));
    SHOW(cuInit(0));
    SHOW(cuInit(0));
    SHOW(cuDeviceGetCount(&count));
    cuGetErrorName(CUDA_ERROR_NO_DEVICE, &name);
    printf("name = %s\n", name);
}

START_TEST(calls)
{
    CUdeviceptr block = 0;
    CUmodule module;
    int value;

    if (!start_cuda()) return;
    CHECK(cuMemAlloc_v2(&block, 8000000000));
    CHECK(cuMemsetD8_v2(block + 5000000000, 0xf1, 3));
    for (int i = 0; i < 5; i++) CHECK(cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0));
    EXPECT(CUDA_ERROR_INVALID_DEVICE, cuDeviceGet(&value, -7));
    EXPECT(CUDA_ERROR_FILE_NOT_FOUND, cuModuleLoad(&module, "C:\\two\nlines \"\xe9\".ptx"));
    cuParamSetf(NULL, 4, -1.5f);
    CHECK(cuMemFree_v2(block));
    printf("block = 0x%llx\n", block);
}

#define THREADS 8

static atomic_int threads_under_way;

static void call_often(void *count)
{
    int version;

    for (intptr_t i = 0; i < (intptr_t)count; i++) cuDriverGetVersion(&version);
}

/* This thread never returns: Wine can lose the exit code if a thread ends during TerminateProcess. */
static void call_until_killed(void *count)
{
    call_often((void *)100);
    threads_under_way++;
    wait_for(&threads_under_way, THREADS);
    call_often(count);
    Sleep(INFINITE);
}

START_TEST(german)
{
    ok(setlocale(LC_ALL, "German") && *localeconv()->decimal_point == ',', "there is no such locale\n");
    func_calls();
    cuMemHostAlloc(&(void *){NULL}, 3 * MIB / 2, 0);
}

/* threads CALLS [kill] */
START_TEST(threads)
{
    struct thread *threads[THREADS];

    for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
        threads[i] = start_thread(argument(1) ? call_until_killed : call_often, (void *)number_argument(0));
    if (argument(1))
    {
        wait_for(&threads_under_way, THREADS);
        TerminateProcess(GetCurrentProcess(), 9);
    }
    for (size_t i = 0; i < ARRAY_SIZE(threads); i++) join_thread(threads[i]);
}

static atomic_int stage;

static void wait_for_ever(UNUSED void *data)
{
    Sleep(INFINITE);
}

/* The test kills it, once the log or the output shows that it is far enough. */
START_TEST(never_returns)
{
    if (!start_cuda()) return;
    CHECK(cuLaunchHostFunc(NULL, wait_for_ever, NULL));
    EXPECT(CUDA_ERROR_NOT_READY, cuStreamQuery(NULL));
    printf("waiting\n");
    fflush(stdout);
    cuCtxSynchronize();
}

/* names [DLL]: counts the names that are found, and calls a function through the DLL's import of it. */
START_TEST(names)
{
    CUresult (*call_import)(void) = NULL;
    int missing = 0;

    for (const struct listed_export *export = export_list; export->name; export ++)
        missing += !find_export(export->name);
    printf("missing = %d\n", missing);
    SHOW(!!find_export("cuCtxGetDevice"));
    SHOW(!!find_export("cuCtxGetDevice_v2"));
    SHOW(!!find_export("cuD3D11GetDevice"));
    if (child_arguments()) call_import = (void *)GetProcAddress(LoadLibraryA(argument(0)), "call_import");
    if (call_import) SHOW(call_import());
}

START_TEST(other_driver)
{
    CUdriverProcAddressQueryResult status;
    void *function = WILD;
    CUlibrary library;

    if (!start_cuda()) return;
    if (driver_version < CUDA_VERSION)
    {
        for (int i = 0; i < 2; i++)
            EXPECT(CUDA_ERROR_NOT_SUPPORTED, cuLibraryLoadData(&library, "", NULL, NULL, 0, NULL, NULL, 0));
        return;
    }
    CHECK(cuGetProcAddress_v2("cuNewFunction", &function, driver_version, 0, &status));
    ok(!function && status == CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND, "got %p for a new function\n", function);
    CHECK(cuGetProcAddress_v2("cuMemAlloc", &function, driver_version, 0, &status));
    ok(!function, "got %p for a new form\n", function);
    CHECK(cuGetProcAddress_v2("cuMemFree", &function, driver_version, 0, &status));
    ok(function == find_export("cuMemFree_v2"), "got %p for an old function\n", function);
}

/* pin MIB [hold] */
START_TEST(pin)
{
    void *block;

    if (!start_cuda()) return;
    printf("pinned = %d\n", cuMemHostAlloc(&block, number_argument(0) * MIB, 0));
    fflush(stdout);
    if (argument(1)) Sleep(INFINITE);
}

static void pin_more(UNUSED void *data)
{
    void *block;

    CHECK(cuCtxSetCurrent(context));
    stage++;
    printf("pinned = %d\n", cuMemHostAlloc(&block, number_argument(0) * MIB, 0));
}

/* free_beside_pin MIB: frees that much while another thread asks for as much again. */
START_TEST(free_beside_pin)
{
    struct thread *thread;
    void *block = NULL;

    if (!start_cuda()) return;
    CHECK(cuMemHostAlloc(&block, number_argument(0) * MIB, 0));
    thread = start_thread(pin_more, NULL);
    wait_for(&stage, 1);
    Sleep(200); /* time for it to start waiting */
    CHECK(cuMemFreeHost(block));
    join_thread(thread);
}

START_TEST(refused)
{
    CUgraphicsResource resource;
    CUexternalMemory memory;

    SHOW(cuGraphicsD3D9RegisterResource(&resource, NULL, 0));
    SHOW(cuImportExternalMemory(
        &memory, &(CUDA_EXTERNAL_MEMORY_HANDLE_DESC){.type = CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_HEAP}));
}

static void free_block(void *block)
{
    CHECK(cuCtxSetCurrent(context));
    CHECK(cuMemFree_v2((CUdeviceptr)block));
    printf("freeing thread = %04lx\n", GetCurrentThreadId());
}

/* Each misuse is a different function, so that the log lines can be told apart. */
START_TEST(stale_pointers)
{
    CUdeviceptr live = 0, freed = 0, orphan = 0;
    static char host[64];
    CUcontext other;

    if (!start_cuda()) return;
    CHECK(cuMemAlloc_v2(&live, 2 * MIB));
    CHECK(cuMemAlloc_v2(&freed, 4 * MIB));
    CHECK(cuCtxCreate_v2(&other, 0, 0));
    CHECK(cuMemAlloc_v2(&orphan, 6 * MIB));
    CHECK(cuCtxDestroy_v2(other));
    join_thread(start_thread(free_block, (void *)freed));
    SHOW(cuMemcpyHtoD_v2(freed + 8, host, sizeof(host)));
    SHOW(cuMemcpyDtoH_v2(host, orphan, sizeof(host)));
    SHOW(cuMemsetD32_v2(live + 2 * MIB - 8, 0, 4));
    SHOW(cuMemsetD8_v2((CUdeviceptr)host, 0, 1));
    SHOW(cuMemsetD16_v2((uint32_t)live, 0, 1));
    SHOW(cuMemcpyDtoD_v2(live, 0x123456789000, 1));
    SHOW(cuMemFree_v2(live + 256));
    SHOW(cuMemcpy2D_v2(&(CUDA_MEMCPY2D){.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                                        .srcDevice = live,
                                        .srcPitch = MIB,
                                        .dstMemoryType = CU_MEMORYTYPE_HOST,
                                        .dstHost = host,
                                        .dstPitch = 4,
                                        .WidthInBytes = 4,
                                        .Height = 3}));
}

START_TEST(write_images)
{
    struct image noted;

    if (!start_cuda()) return;
    noted = add_elf_note(kernels_cubin(false));
    write_file("good.ptx", kernels_ptx.data, kernels_ptx.size);
    write_file("good.fatbin", kernels_fatbin.data, kernels_fatbin.size);
    write_file("good.cubin", kernels_cubin(true).data, kernels_cubin(true).size);
    write_file("other.cubin", kernels_cubin(false).data, kernels_cubin(false).size);
    write_file("noted.cubin", noted.data, noted.size);
}

/* The returned image ends just before a page that cannot be read. */
static struct image read_image(const char *path)
{
    char *memory = VirtualAlloc(NULL, 2 * MIB, MEM_COMMIT | MEM_RESERVE, PAGE_READWRITE);
    FILE *file = fopen(path, "rb");
    size_t size = file ? fread(memory, 1, MIB / 2, file) : 0;
    DWORD protection;

    if (file) fclose(file);
    VirtualProtect(memory + MIB, MIB, PAGE_NOACCESS, &protection);
    return (struct image){memcpy(memory + MIB - (size + 8) / 8 * 8, memory, size), size};
}

static CUresult link_image(struct image image, CUjit_option *options, void **values)
{
    CUlinkState link = NULL;
    CUresult result;
    size_t size;
    void *cubin;

    CHECK(cuLinkCreate_v2(2, options, values, &link));
    if (!(result = cuLinkAddData_v2(link, CU_JIT_INPUT_PTX, (void *)image.data, image.size + 1, "input", 0,
                                    NULL, NULL)))
        result = cuLinkComplete(link, &cubin, &size);
    CHECK(cuLinkDestroy(link));
    return result;
}

/* load LOADER FILE */
START_TEST(load)
{
    CUjit_option options[] = {CU_JIT_OPTIMIZATION_LEVEL, CU_JIT_WALL_TIME};
    void *values[] = {(void *)3, (void *)-1};
    const char *loader = argument(0), *path = argument(1);
    struct image image = read_image(path);
    CUresult (*const *table)(CUmodule *, const void *);
    CUresult result = CUDA_ERROR_UNKNOWN;
    CUlibrary library = NULL;
    CUmodule module;

    if (!start_cuda()) return;
    CHECK(cuGetExportTable((const void **)&table, &(CUuuid)TABLE_RUNTIME));
    if (!strcmp(loader, "file")) result = cuModuleLoad(&module, path);
    if (!strcmp(loader, "data")) result = cuModuleLoadData(&module, image.data);
    if (!strcmp(loader, "options")) result = cuModuleLoadDataEx(&module, image.data, 2, options, values);
    if (!strcmp(loader, "library"))
        result = cuLibraryLoadData(&library, image.data, NULL, NULL, 0, NULL, NULL, 0);
    if (!strcmp(loader, "library_file"))
        result = cuLibraryLoadFromFile(&library, path, NULL, NULL, 0, NULL, NULL, 0);
    if (!strncmp(loader, "library", 7) && !result) result = cuLibraryGetModule(&module, library);
    if (!strcmp(loader, "link")) result = link_image(image, options, values);
    if (!strcmp(loader, "table"))
        result =
            table[RUNTIME_LOAD_WRAPPED](&module, (const void *[]){(void *)0x1466243b1, image.data, NULL});
    printf("loaded = %d\nown level = %d\ntime returned = %d\n", result, (int)(intptr_t)values[0],
           values[1] != (void *)-1);
}

/* The image is so large that a copy of it is unmapped when it is freed. */
START_TEST(preserved_library)
{
    static char ptx[4 * MIB] = ".version 6.3\n.target sm_999\n.address_size 64\n";
    CUlibrary library = NULL;
    CUmodule module;

    if (!start_cuda()) return;
    memset(ptx + strlen(ptx), ' ', sizeof(ptx) - strlen(ptx) - 1);
    CHECK(cuLibraryLoadData(&library, ptx, NULL, NULL, 0, &(CUlibraryOption){CU_LIBRARY_BINARY_IS_PRESERVED},
                            &(void *){ptx}, 1));
    EXPECT(CUDA_ERROR_NO_BINARY_FOR_GPU, cuLibraryGetModule(&module, library));
}

#define RUNTIME(name) ((int (*)(void *, ...))(void *)GetProcAddress(runtime, #name))

/* runtime CUDART [FATBIN]: frees a block twice, or launches the fatbin's empty kernel. */
START_TEST(runtime)
{
    HMODULE runtime = LoadLibraryA(argument(0));
    struct
    {
        unsigned int x, y, z;
    } one = {1, 1, 1};
    void *block = NULL, *registration;
    static char mock;
    int count = -1;

    printf("cudaGetDeviceCount = %d\n", RUNTIME(cudaGetDeviceCount)(&count));
    printf("count = %d\n", count);
    if (count < 1 || count == 13 /* as the mock for NVIDIA's DLL says */) return;
    if (argument(1))
    {
        const void *wrapper[] = {(void *)0x1466243b1, read_image(argument(1)).data, NULL};

        registration =
            ((void *(*)(const void *))(void *)GetProcAddress(runtime, "__cudaRegisterFatBinary"))(wrapper);
        RUNTIME(__cudaRegisterFunction)
        (registration, &mock, "nothing", "nothing", -1, NULL, NULL, NULL, NULL, NULL);
        RUNTIME(__cudaRegisterFatBinaryEnd)(registration);
        printf("cudaLaunchKernel = %d\n", RUNTIME(cudaLaunchKernel)(&mock, one, one, NULL, (size_t)0, NULL));
        return;
    }
    RUNTIME(cudaMalloc)(&block, 8 * MIB);
    RUNTIME(cudaFree)(block);
    printf("second cudaFree = %d\n", RUNTIME(cudaFree)(block));
}

#define ADAPTERS "System\\CurrentControlSet\\Enum\\PCI"

static void add_adapter(const char *model, uint64_t luid)
{
    char path[256];

    snprintf(path, sizeof(path), ADAPTERS "\\%s\\0\\Properties\\{60B193CB-5276-4D0F-96FC-F173ABAD3EC6}\\0002",
             model);
    ok(!RegSetKeyValueA(HKEY_LOCAL_MACHINE, path, NULL, 0xffff0009, &luid, sizeof(luid)), "cannot write %s\n",
       path);
}

/* luid MODEL...: Wine knows no UUID of these adapters, whose LUIDs count from 1. */
START_TEST(luid)
{
    uint64_t luid = 0;

    if (!start_cuda()) return;
    RegDeleteTreeA(HKEY_LOCAL_MACHINE, ADAPTERS);
    for (int i = 0; argument(i); i++) add_adapter(argument(i), i + 1);
    CHECK(cuDeviceGetLuid((char *)&luid, &(unsigned int){0}, 0));
    printf("adapter = %d\n", luid >> 32 ? 0 : (int)luid);
    RegDeleteTreeA(HKEY_LOCAL_MACHINE, ADAPTERS);
}

const struct test winetest_testlist[] = {
    LIST(start),   LIST(luid),    LIST(calls),           LIST(threads),           LIST(never_returns),
    LIST(names),   LIST(german),  LIST(free_beside_pin), LIST(preserved_library), LIST(other_driver),
    LIST(pin),     LIST(refused), LIST(stale_pointers),  LIST(write_images),      LIST(load),
    LIST(runtime), {NULL, NULL},
};
