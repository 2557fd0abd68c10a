/* cuGetProcAddress, by the versions in NVIDIA's typedefs. */

#include <dlfcn.h>

#include "driver.h"
#include "export_list.h"

static const struct listed_export *first_with_prefix(const char *prefix)
{
    static size_t count;
    size_t low = 0, high;

    while (export_list[count].name) count++;
    for (high = count; low < high;)
    {
        size_t middle = (low + high) / 2;

        if (strcmp(export_list[middle].name, prefix) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return &export_list[low];
}

/* Each function's address, or NULL where this build of the driver hides it. */
static void *own_symbol(const char *name)
{
    static void *self;

    if (!self) self = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    return dlsym(self, name);
}

static CUresult from_the_future(void)
{
    return CUDA_SUCCESS;
}

CUresult cuGetProcAddress_v2(const char *symbol, void **function, int version, cuuint64_t flags,
                             CUdriverProcAddressQueryResult *status)
{
    CUdriverProcAddressQueryResult outcome = CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    const struct listed_export *best[2] = {NULL, NULL};
    bool has_per_thread_form = false;
    LOCKED;

    if (!symbol || !function || version > driver_version()) return CUDA_ERROR_INVALID_VALUE;
    for (const struct listed_export *entry = first_with_prefix(symbol);
         entry->name && !strncmp(entry->name, symbol, strlen(symbol)); entry++)
    {
        if (strcmp(entry->base_name, symbol) != 0 || !entry->since || entry->since > driver_version())
            continue;
        outcome = CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT;
        has_per_thread_form |= entry->per_thread;
        if (entry->since <= version &&
            (!best[entry->per_thread] || entry->since > best[entry->per_thread]->since))
            best[entry->per_thread] = entry;
    }
    if ((flags & CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM) && has_per_thread_form) best[0] = best[1];
    *function = best[0] ? own_symbol(best[0]->name) : NULL;
    /* A driver newer than the headers has a new function, and a new form of an old one. */
    if (version > CUDA_VERSION && (!strcmp(symbol, "cuNewFunction") || !strcmp(symbol, "cuMemAlloc")))
        *function = from_the_future;
    if (status) *status = *function ? CU_GET_PROC_ADDRESS_SUCCESS : outcome;
    return CUDA_SUCCESS;
}

CUresult cuGetProcAddress(const char *symbol, void **function, int version, cuuint64_t flags)
{
    void *found;

    TRY(cuGetProcAddress_v2(symbol, &found, version, flags, NULL));
    if (found) *function = found;
    return found ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}
