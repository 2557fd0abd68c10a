/* Private tables: enough for NVIDIA's runtime to start, and one that no real driver has. */

#include "driver.h"
#include "handshake_reference.h"
#include "test_table.h"

static CUresult do_nothing(void)
{
    return CUDA_SUCCESS;
}

static CUresult load_wrapped(CUmodule *module, const void *wrapper)
{
    return cuModuleLoadData(module, wrapper);
}

static CUresult load_fatbin(const void *fatbin, CUmodule *module)
{
    return cuModuleLoadData(module, fatbin);
}

/* The runtime reads these to see whether a profiler is listening. */
static void get_tool_flags(void **flags, size_t *count)
{
    static uint32_t none[1024];

    *flags = none;
    *count = ARRAY_SIZE(none);
}

static CUresult check_context(UNUSED CUcontext context, uint32_t *is_special, UNUSED void **details)
{
    *is_special = 0;
    return CUDA_SUCCESS;
}

static CUresult answer_handshake(uint32_t version, uint64_t time, uint8_t *answer)
{
    static const uint64_t constants[2][2] = {{0x3341181c03cb675c, 0x8ed383aa1f4cd1e8},
                                             {0x1841181c03cb675c, 0x8ed383aa1f4cd1e8}};

    TRY(check_initialized());
    if (version % 10 < 2)
        memcpy(answer, constants[version % 10], HANDSHAKE_SIZE);
    else
        reference_handshake(version, time, answer);
    return CUDA_SUCCESS;
}

static CUresult visit_functions(CUcontext context, CUmodule module,
                                void (*visit)(void *data, CUmodule module, CUfunction function), void *data)
{
    CUfunction function;

    REQUIRE(context && visit, CUDA_ERROR_INVALID_VALUE);
    TRY(cuModuleGetFunction(&function, module, "fill"));
    visit(data, module, function);
    return CUDA_SUCCESS;
}

static uint64_t weigh_arguments(uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f,
                                uint64_t g, uint64_t h, uint64_t i, uint64_t j, uint64_t k, uint64_t l)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k + 12 * l;
}

#define SIZE_WORD(slots) ((void *)((slots) * sizeof(void *)))

static void *const runtime[13] = {
    SIZE_WORD(13), load_wrapped, primary_context, do_nothing, do_nothing, do_nothing, load_wrapped,
    do_nothing,    load_fatbin,  do_nothing,      do_nothing, do_nothing, do_nothing,
};
static void *const tool_hooks[7] = {SIZE_WORD(7), do_nothing, get_tool_flags, do_nothing,
                                    do_nothing,   do_nothing, get_tool_flags};
static void *const three_words[3] = {SIZE_WORD(3), do_nothing, do_nothing};
static void *const logging[3] = {SIZE_WORD(3), log_for_runtime, do_nothing};
static void *const handshake[3] = {SIZE_WORD(3), answer_handshake, do_nothing};
static void *const context_checks[15] = {SIZE_WORD(15), do_nothing, check_context, do_nothing};
static void *const modules[99] = {SIZE_WORD(99), [MODULES_VISIT_FUNCTIONS] = visit_functions};
static void *const test_only[4] = {SIZE_WORD(4), weigh_arguments, NULL, (void *)TEST_TABLE_NUMBER};

static const struct
{
    CUuuid uuid;
    const void *table;
} tables[] = {
    {TABLE_RUNTIME, runtime},
    {TABLE_CONTEXT_STORAGE, &context_storage},
    {TABLE_HANDSHAKE, handshake},
    {TABLE_MODULES, modules},
    {TABLE_MOCK_DRIVER, test_only},
    {{"\xa0\x94\x79\x8c\x2e\x74\x2e\x74\x93\xf2\x08\x00\x20\x0c\x0a\x66"}, tool_hooks},
    {{"\x42\xd8\x5a\x81\x23\xf6\xcb\x47\x82\x98\xf6\xe7\x8a\x3a\xec\xdc"}, three_words},
    {{"\x26\x3e\x88\x60\x7c\xd2\x61\x43\x92\xf6\xbb\xd5\x00\x6d\xfa\x7e"}, context_checks},
    {{"\x21\x31\x8c\x60\x97\x14\x32\x48\x8c\xa6\x41\xff\x73\x24\xc8\xf2"}, three_words},
    {TABLE_LOG, logging},
};

CUresult cuGetExportTable(const void **table, const CUuuid *uuid)
{
    REQUIRE(table && uuid, CUDA_ERROR_INVALID_VALUE);
    *table = NULL;
    for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
        if (!memcmp(uuid, &tables[i].uuid, sizeof(*uuid))) *table = tables[i].table;
    return *table ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
