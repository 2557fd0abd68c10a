/* The only export. NVIDIA's Windows runtime, a shim, asks it for each function by CUPTI's number. */

#include "pe_calls.h"

#define NUMBER(name) CUPTI_RUNTIME_TRACE_CBID_##name
#define MAX_UNKNOWN 2048

struct request
{
    uint64_t size;
    _Alignas(8) uint32_t number;
    _Alignas(8) uint32_t version; /* the padding behind these is not cleared */
};

/* On Linux each program has the runtime that it was built with. Here all share one, so the functions that
 * depend on its version exist once for each minor version. */
#define MINOR_VERSIONS(X)                                                                                    \
    X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
#define FIRST_VERSION 13000

static cudaError_t get_version(int *version, int own)
{
    cudaError_t result = cudaRuntimeGetVersion(version);

    if (!result) *version = own;
    return result;
}

static cudaError_t get_entry_point(const char *symbol, void **address, uint64_t flags, void *outcome, int own,
                                   bool per_thread)
{
    int driver = 0;

    /* The driver rejects a version after its own. */
    if (!driver_cudaDriverGetVersion(&driver) && driver) own = min(own, driver);
    return (per_thread ? cudaGetDriverEntryPointByVersion_ptsz
                       : cudaGetDriverEntryPointByVersion)(symbol, address, own, flags, outcome);
}

#define DEFINE(minor)                                                                                        \
    static cudaError_t get_version_##minor(int *version)                                                     \
    {                                                                                                        \
        return get_version(version, FIRST_VERSION + 10 * (minor));                                           \
    }                                                                                                        \
    static cudaError_t get_entry_point_##minor(const char *symbol, void **address, uint64_t flags,           \
                                               void *outcome)                                                \
    {                                                                                                        \
        return get_entry_point(symbol, address, flags, outcome, FIRST_VERSION + 10 * (minor), false);        \
    }                                                                                                        \
    static cudaError_t get_entry_point_ptsz_##minor(const char *symbol, void **address, uint64_t flags,      \
                                                    void *outcome)                                           \
    {                                                                                                        \
        return get_entry_point(symbol, address, flags, outcome, FIRST_VERSION + 10 * (minor), true);         \
    }
MINOR_VERSIONS(DEFINE)

static void *function_for_version(const struct request *request)
{
#define ROW(minor) {get_version_##minor, get_entry_point_##minor, get_entry_point_ptsz_##minor},
    static void *const functions[][3] = {MINOR_VERSIONS(ROW)};
    uint32_t minor = (request->version - FIRST_VERSION) / 10;

    if (minor >= ARRAY_SIZE(functions)) return NULL;
    switch (request->number)
    {
    case NUMBER(cudaRuntimeGetVersion_v3020): return functions[minor][0];
    case NUMBER(cudaGetDriverEntryPoint_v11030): return functions[minor][1];
    case NUMBER(cudaGetDriverEntryPoint_ptsz_v11030): return functions[minor][2];
    default: return NULL;
    }
}

static api_status refuse_unknown(struct private_slot_params *params)
{
    static LONG reported[MAX_UNKNOWN];

    if (!InterlockedExchange(&reported[params->slot->index], TRUE))
        FIXME("the runtime's function number %u is not in the CUDA %d headers; it needs a newer wine-nvcuda",
              params->slot->index, CUDART_VERSION);
    return own_error(&this_library, cudaErrorNotSupported);
}

/* A shim looks up every function that it knows, so log an unknown function only when it is called. */
static void *unknown_function(uint32_t number)
{
    struct private_slot slot = {
        .wrapper = refuse_unknown, .index = number, .call_id = call_private_slot, .returns_status = true};

    if (number >= MAX_UNKNOWN)
    {
        FIXME("%u is too large to be the number of a runtime function", number);
        return NULL;
    }
    return add_forwarder(&slot);
}

void *__cudaGetProcAddress(const struct request *request)
{
    void *found;

    if (!IS_READABLE(request) || request->size < sizeof(*request))
    {
        ERR("the request is unreadable, or too short to come from CUDA 13's runtime");
        return NULL;
    }
    if (request->number == NUMBER(__cudaGetProcAddress_v13000)) return __cudaGetProcAddress;
    /* If libcuda is missing, the Linux runtime would not say so. This call makes nvcuda.dll log it. */
    if (request->number == NUMBER(cudaDriverGetVersion_v3020)) cuDriverGetVersion(&(int){0});
    if ((found = function_for_version(request)) ||
        (found = function_numbered(&this_library, request->number)))
        return found;
    return unknown_function(request->number);
}
