/* cuGetProcAddress, for every name, version and flag. Addresses are compared by the export that they are. */

#include "common.h"

#include "export_list.h"

static void *addresses[2048];
static char untouched;

static const char *export_name(const char *symbol, const void *address)
{
    const char *name = "no export";

    if (!address) return "NULL";
    if (address == &untouched) return "untouched";
    for (size_t i = 0; export_list[i].name; i++)
    {
        if (addresses[i] != address) continue;
        name = export_list[i].name;
        if (!strcmp(export_list[i].base_name, symbol)) break;
    }
    return name;
}

/* Appends the answer at each version where it changes. */
static void add_answers(char *text, size_t size, const char *symbol, bool with_status, cuuint64_t flags)
{
    CUresult last_result = CUDA_ERROR_UNKNOWN;
    int last_status = -1;
    void *last_address = NULL;

    for (int version = 0; version <= driver_version + 10 && version <= CUDA_VERSION;
         version += version % 1000 == 90 ? 910 : 10)
    {
        CUdriverProcAddressQueryResult status = 9;
        void *address = &untouched;
        CUresult result = with_status ? cuGetProcAddress_v2(symbol, &address, version, flags, &status)
                                      : cuGetProcAddress(symbol, &address, version, flags);
        const char *name;

        if (result == last_result && (int)status == last_status && address == last_address) continue;
        name = export_name(symbol, address);
#ifdef _WIN32
        ok(strcmp(name, "no export") != 0, "%s at %d gave %p, which is not ours\n", symbol, version, address);
#endif
        if (!strncmp(name, symbol, strlen(symbol)) && *symbol) name += strlen(symbol);
        snprintf(text + strlen(text), size - strlen(text), " %d:%d,%d,%s", version, result, status, name);
        last_result = result;
        last_status = status;
        last_address = address;
    }
}

/* Each answer reads VERSION:RESULT,STATUS,SUFFIX. Answers equal to the ones before are left out. */
static void observe_symbol(const char *symbol)
{
    char line[4000] = "", last[512] = "";

    for (int form = 0; form < 8; form++)
    {
        char answers[sizeof(last)] = "";

        add_answers(answers, sizeof(answers), symbol, form < 4, form % 4);
        if (strcmp(answers, last) != 0)
            snprintf(line + strlen(line), sizeof(line) - strlen(line), " %s flags %d%s;",
                     form < 4 ? "v2" : "v1", form % 4, answers);
        strcpy(last, answers);
    }
    observe("\"%s\" =%s", symbol, line);
}

static void expect_export(const char *symbol, int version, cuuint64_t flags, const char *expected)
{
    void *address = &untouched;

    CHECK(cuGetProcAddress_v2(symbol, &address, version, flags, NULL));
    ok(address == (expected ? find_export(expected) : NULL), "%s at %d gave %s\n", symbol, version,
       export_name(symbol, address));
}

START_TEST(proc_address)
{
    static const char *const odd_names[] = {"",          "cuNothing",  "cuMemAlloc_v2",
                                            "cuMemAllo", "cumemalloc", "cuLaunchKernel_ptsz"};
    if (!start_cuda() || !need_version(12000, "cuGetProcAddress_v2")) return;
    for (size_t i = 0; export_list[i].name; i++) addresses[i] = find_export(export_list[i].name);
    for (const struct listed_export *export = export_list; export->name; export ++)
    {
        /* Undeclared names have no versions for the mock driver to go by. */
        if (strcmp(export->name, export->base_name) != 0 || is_windows_only(export->name) ||
            (on_mock_driver && !export->since))
            continue;
        observe_symbol(export->name);
    }
    for (size_t i = 0; i < ARRAY_SIZE(odd_names); i++) observe_symbol(odd_names[i]);

    expect_export("cuMemAlloc", 2000, 0, "cuMemAlloc");
    expect_export("cuMemAlloc", 12000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM, "cuMemAlloc_v2");
    expect_export("cuStreamQuery", 12000, CU_GET_PROC_ADDRESS_LEGACY_STREAM, "cuStreamQuery");
    expect_export("cuStreamQuery", 12000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM,
                  "cuStreamQuery_ptsz");
#ifdef _WIN32
    expect_export("cuDeviceGetLuid", 10000, 0, "cuDeviceGetLuid");
    expect_export("cuDeviceGetLuid", 9000, 0, NULL);
    expect_export("cuWGLGetDevice", 12000, 0, "cuWGLGetDevice");
    expect_export("cuD3D11CtxCreate", 3000, 0, "cuD3D11CtxCreate");
    expect_export("cuD3D11CtxCreate", 12000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM,
                  "cuD3D11CtxCreate_v2");
    expect_export("cuD3D12Nothing", 12000, 0, NULL);
    EXPECT(CUDA_ERROR_INVALID_VALUE, cuGetProcAddress_v2(NULL, &(void *){NULL}, 12000, 0, NULL));
    EXPECT(CUDA_ERROR_INVALID_VALUE, cuGetProcAddress_v2("cuInit", NULL, 12000, 0, NULL));
#endif
}
