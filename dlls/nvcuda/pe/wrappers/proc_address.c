/* cuGetProcAddress: the driver chooses the function, and we return our export of the same name. */

#include <string.h>

#include "wrappers.h"

typedef struct cuGetProcAddress_v2_params query;

/* The exports whose names start with a symbol. They include its variants, such as _v2 and _ptsz. */
struct range
{
    size_t first, end, length;
};

static struct range find_range(const char *symbol)
{
    struct range range = {FIRST_EXPORT, this_library.function_count, strlen(symbol)};

    while (range.first < range.end)
    {
        size_t middle = (range.first + range.end) / 2;

        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the table is never NULL */
        if (strcmp(this_library.functions[middle].name, symbol) < 0)
            range.first = middle + 1;
        else
            range.end = middle;
    }
    while (range.end < this_library.function_count &&
           !strncmp(this_library.functions[range.end].name, symbol, range.length))
        range.end++;
    return range;
}

/* The newest variant that the version allows, by the headers alone. */
static const struct function_info *choose_by_version(const query *asked,
                                                     CUdriverProcAddressQueryResult *status)
{
    const struct function_info *newest[2] = {NULL, NULL}, *best; /* legacy, and per thread */
    struct range range = find_range(asked->symbol);
    bool per_thread = false;

    *status = CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    for (const struct function_info *f = this_library.functions + range.first;
         f < this_library.functions + range.end; f++)
    {
        if (f->base_length != range.length) continue;
        *status = CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT;
        per_thread |= f->per_thread && (asked->flags & CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM);
        if (f->since <= asked->cudaVersion &&
            (!newest[f->per_thread] || f->since >= newest[f->per_thread]->since))
            newest[f->per_thread] = f;
    }
    if (!(best = newest[per_thread])) return NULL;
    *status = CU_GET_PROC_ADDRESS_SUCCESS;
    return best;
}

/* The symbol's own variants come first, since a linker may fold functions that have the same code. */
static const struct function_info *export_for(const char *symbol, const void *native)
{
    struct range range = find_range(symbol);

    for (size_t id = range.first; id < range.end; id++)
        if (this_library.functions[id].base_length == range.length &&
            native_function(this_library.first_id + id) == native)
            return &this_library.functions[id];
    for (size_t id = 0; id < this_library.function_count; id++)
        if (native_function(this_library.first_id + id) == native) return &this_library.functions[id];
    return NULL;
}

static CUresult ask_driver(const query *asked, const char *symbol, int version, void **native,
                           CUdriverProcAddressQueryResult *status)
{
    if (asked->call.id == call_cuGetProcAddress)
        return driver_cuGetProcAddress(symbol, native, version, asked->flags);
    return driver_cuGetProcAddress_v2(symbol, native, version, asked->flags, status);
}

/* Whether our headers describe an address that is not a known export, such as a profiler's hook. */
static bool is_in_our_headers(const query *asked, const void *native)
{
    void *at_our_version = NULL;

    if (asked->cudaVersion <= CUDA_VERSION) return true;
    return !ask_driver(asked, asked->symbol, CUDA_VERSION, &at_our_version, NULL) && at_our_version == native;
}

static bool is_answered_by_us(const char *symbol)
{
    struct range range = find_range(symbol);

    return range.first < range.end && this_library.functions[range.first].is_own;
}

static CUresult look_up(const query *asked, const struct function_info **found,
                        CUdriverProcAddressQueryResult *status)
{
    static char untouched;
    void *native = &untouched;
    CUresult result;

    /* With no driver, let the program get as far as cuInit, which names the problem. */
    if (!is_open(&this_library))
    {
        *found = choose_by_version(asked, status);
        return CUDA_SUCCESS;
    }

    result = ask_driver(asked, asked->symbol, asked->cudaVersion, &native, status);
    if (native != &untouched) *found = NULL;
    if (result && result != CUDA_ERROR_NOT_FOUND) return result;
    if (is_answered_by_us(asked->symbol))
        return (*found = choose_by_version(asked, status)) ? CUDA_SUCCESS : result;
    if (result || !native) return result;

    if ((*found = export_for(asked->symbol, native))) return CUDA_SUCCESS;
    if (is_in_our_headers(asked, native) && (*found = choose_by_version(asked, status))) return CUDA_SUCCESS;
    FIXME("the driver's %s for version %d is not in the CUDA %d headers", debugstr(asked->symbol),
          asked->cudaVersion, CUDA_VERSION);
    return ask_driver(asked, "cuUnknownToEveryDriver", asked->cudaVersion, &native, status);
}

CUresult wrap_cuGetProcAddress_v2(query *params)
{
    static const struct function_info untouched;
    const struct function_info *found = &untouched;
    CUdriverProcAddressQueryResult unused;
    CUresult result;

    /* The Linux driver crashes on these. */
    if (!params->pfn || IsBadStringPtrA(params->symbol, ~(UINT_PTR)0))
        return reject(&params->call, CUDA_ERROR_INVALID_VALUE, "pfn is NULL, or symbol cannot be read");
    result = look_up(params, &found, params->symbolStatus ? params->symbolStatus : &unused);
    if (found != &untouched) *params->pfn = found ? found->address : NULL;
    return result;
}

CUresult wrap_cuGetProcAddress(struct cuGetProcAddress_params *params)
{
    return wrap_cuGetProcAddress_v2(
        &(query){params->call, params->symbol, params->pfn, params->cudaVersion, params->flags, NULL});
}

/* Gives CUDA 13's Linux runtime an entry into this DLL for each function that has a wrapper or a hook. */
static CUresult look_up_for_linux(const query *asked)
{
    CUresult result = ask_driver(asked, asked->symbol, asked->cudaVersion, asked->pfn, asked->symbolStatus);
    const struct function_info *found;
    CUdriverProcAddressQueryResult unused;
    void *entry;

    if (result || !*asked->pfn) return result;
    if (!(found = export_for(asked->symbol, *asked->pfn)) && is_in_our_headers(asked, *asked->pfn))
        found = choose_by_version(asked, &unused);
    entry = found ? linux_entry(this_library.first_id + (found - this_library.functions)) : NULL;
    if (entry && (!found->is_plain || this_library.body_hook)) *asked->pfn = entry;
    return result;
}

CUresult serve_linux_runtime(struct call *call)
{
    const struct cuGetProcAddress_params *old = (const void *)call;

    if (call->id == call_cuGetProcAddress_v2) return look_up_for_linux((const query *)call);
    if (call->id != call_cuGetProcAddress) return run_with_hooks(call);
    return look_up_for_linux(&(query){*call, old->symbol, old->pfn, old->cudaVersion, old->flags, NULL});
}
