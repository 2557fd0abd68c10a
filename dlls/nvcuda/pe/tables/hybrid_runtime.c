/* CUDA 13's cudart is a shim. It asks the driver to load the real runtime, which is ours or NVIDIA's. */

#include "export_tables.h"

static CUresult load_runtime(const char *name, void **get_proc_address, void **module)
{
    HMODULE library;
    DWORD error;

    if (!name || !get_proc_address || !module) return CUDA_ERROR_INVALID_VALUE;
    library = LoadLibraryExA(name, NULL, LOAD_LIBRARY_SEARCH_SYSTEM32 | LOAD_LIBRARY_SEARCH_APPLICATION_DIR);
    *get_proc_address = library ? (void *)GetProcAddress(library, "__cudaGetProcAddress") : NULL;
    *module = *get_proc_address ? library : NULL;
    if (*module) return CUDA_SUCCESS;

    error = GetLastError();
    if (library) FreeLibrary(library);
    ONCE(ERR_ALWAYS("this program uses CUDA 13 and gets no GPU, since %s cannot be loaded (error %lu); run "
                    "nvcuda-setup install",
                    debugstr(name), error));
    return CUDA_ERROR_FILE_NOT_FOUND;
}

static CUresult release_runtime(void *module)
{
    return module && FreeLibrary(module) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

const struct hybrid_runtime_table hybrid_runtime_table = {sizeof(hybrid_runtime_table), load_runtime,
                                                          release_runtime};
