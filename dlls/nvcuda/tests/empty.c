/* A seeded property test: NULL, zero counts and empty arrays get the answers that they get on Linux.
 *
 * It covers the calls whose arguments a wrapper or a debug option reads. tests/integration/test_empty.py
 * sends them to every export, on a driver that takes anything. */

#include "common.h"

#define ROUNDS 40

static uint64_t random_state;
static char story[256];

static bool coin(const char *if_true)
{
    bool outcome;

    random_state = random_state * 6364136223846793005 + 1442695040888963407;
    if ((outcome = random_state >> 63))
        snprintf(story + strlen(story), sizeof(story) - strlen(story), " %s", if_true);
    return outcome;
}

#define OR_NULL(pointer) (coin("!" #pointer) ? NULL : (pointer))
#define OR_ZERO(number) (coin("!" #number) ? 0 : (number))

/* An array that is missing has no elements. */
struct options
{
    unsigned int count;
    CUjit_option *names;
    void **values;
};

static struct options some_options(void)
{
    static CUjit_option names[] = {CU_JIT_OPTIMIZATION_LEVEL};
    static void *values[] = {(void *)3};
    struct options options = {0};

    options.names = OR_NULL(names);
    options.values = OR_NULL(values);
    if (options.names && options.values) options.count = OR_ZERO(1);
    return options;
}

static const char *some_image(void)
{
    return coin("empty") ? "" : coin("ptx") ? kernels_ptx.data : kernels_fatbin.data;
}

static CUresult load_module(void)
{
    struct options options = some_options();
    CUmodule module = NULL;
    CUresult result = cuModuleLoadDataEx(&module, some_image(), options.count, options.names, options.values);

    return result ? result : cuModuleUnload(module);
}

/* cuBLAS gives its option with no array of values. */
static CUresult load_library(void)
{
    CUlibraryOption preserved = CU_LIBRARY_BINARY_IS_PRESERVED, *names = OR_NULL(&preserved);
    void *yes = &yes, **values = OR_NULL(&yes);
    unsigned int count = names ? OR_ZERO(1) : 0;
    struct options options = some_options();
    CUlibrary library = NULL;
    CUmodule module;
    CUresult result;

    if (driver_version < 12000) return CUDA_SUCCESS;
    if ((result = cuLibraryLoadData(&library, some_image(), options.names, options.values, options.count,
                                    names, values, count)))
        return result;
    result = cuLibraryGetModule(&module, library);
    CHECK(cuLibraryUnload(library));
    return result;
}

static CUresult link_module(void)
{
    struct options options = some_options(), own = some_options();
    const char *name = OR_NULL("input");
    CUlinkState link = NULL;
    CUresult result;
    void *cubin;
    size_t size;

    if ((result = cuLinkCreate_v2(options.count, options.names, options.values, &link))) return result;
    if (!coin("no input"))
        result = cuLinkAddData_v2(link, CU_JIT_INPUT_PTX, (void *)kernels_ptx.data, kernels_ptx.size + 1,
                                  name, 0, own.names, own.values);
    if (!result) result = cuLinkComplete(link, &cubin, OR_NULL(&size));
    CHECK(cuLinkDestroy(link));
    return result;
}

static CUresult pin(void)
{
    size_t size = OR_ZERO(64);
    void *block = NULL;
    CUresult result = cuMemHostAlloc(OR_NULL(&block), size, 0);

    return result ? result : cuMemFreeHost(block);
}

static CUresult register_memory(void)
{
    static _Alignas(4096) char page[4096];
    void *address = OR_NULL(page);
    CUresult result = cuMemHostRegister_v2(address, OR_ZERO(sizeof(page)), 0);

    return result ? result : cuMemHostUnregister(address);
}

static CUresult use_memory(void)
{
    static char host[64];
    CUdeviceptr block = 0;
    size_t size = OR_ZERO(64), count = OR_ZERO(size);
    CUresult allocated = cuMemAlloc_v2(&block, size),
             copied = cuMemcpyHtoD_v2(block, count ? host : OR_NULL(host), count),
             filled = cuMemsetD8_v2(block, 1, count);

    CHECK(cuMemFree_v2(block));
    return allocated * 1000000 + copied * 1000 + filled;
}

static CUresult ask_about_pointer(void)
{
    CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES,
                        *attributes = OR_NULL(&attribute);
    void *answer = &(uint64_t){0}, **answers = OR_NULL(&answer);

    return cuPointerGetAttributes(attributes && answers ? OR_ZERO(1) : 0, attributes, answers, 0);
}

static CUresult get_memory_size(void)
{
    size_t free_bytes, total, *first = OR_NULL(&free_bytes);

    return cuMemGetInfo_v2(first, OR_NULL(&total));
}

static void do_nothing(UNUSED void *data)
{
}

static CUresult add_host_node(void)
{
    CUDA_HOST_NODE_PARAMS params = {.fn = OR_NULL(do_nothing)};
    CUgraphNode node = NULL, *dependencies = OR_NULL(&node);
    CUgraph graph = NULL;
    CUresult result;

    CHECK(cuGraphCreate(&graph, 0));
    result = cuGraphAddHostNode(&node, graph, dependencies, 0, OR_NULL(&params));
    CHECK(cuGraphDestroy(graph));
    return result;
}

START_TEST(empty)
{
#define CASE(name)                                                                                           \
    {                                                                                                        \
#name, name                                                                                          \
    }
    static const struct
    {
        const char *name;
        CUresult (*run)(void);
    } cases[] = {CASE(load_module),     CASE(load_library), CASE(link_module),       CASE(pin),
                 CASE(register_memory), CASE(use_memory),   CASE(ask_about_pointer), CASE(get_memory_size),
                 CASE(add_host_node)};

    if (!start_cuda()) return;
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
    {
        random_state = 55011 + i;
        for (int round = 0; round < ROUNDS; round++)
        {
            CUresult result;

            *story = 0;
            result = cases[i].run();
            observe("%s %d%s = %d", cases[i].name, round, story, result);
        }
    }
    CHECK(cuCtxSynchronize());
}
