/* Remembers each library's image. The driver loads it lazily, so a bad image fails in a later call. */

#include <stdlib.h>
#include <string.h>

#include "image_loads.h"

struct loaded_library
{
    CUlibrary handle;
    struct image image;
};

static CRITICAL_SECTION lock = STATIC_CRITICAL_SECTION;
static struct map libraries = MAP_OF(struct loaded_library);

void forget_library(CUlibrary handle)
{
    struct loaded_library library;

    EnterCriticalSection(&lock);
    map_remove(&libraries, (uintptr_t)handle, &library);
    LeaveCriticalSection(&lock);
    free(library.image.owned);
}

/* cuBLAS gives this option with no array of values. */
static bool is_preserved(const struct cuLibraryLoadData_params *params)
{
    if (params->call.id != call_cuLibraryLoadData || !params->libraryOptions) return false;
    for (unsigned int i = 0; i < params->numLibraryOptions; i++)
        if (params->libraryOptions[i] == CU_LIBRARY_BINARY_IS_PRESERVED)
            return !params->libraryOptionValues || params->libraryOptionValues[i];
    return false;
}

void remember_library(const struct call *call, struct image *image)
{
    const CUlibrary *handle = (const CUlibrary *)get_argument(call, ARG_NEW_LIBRARY);
    struct loaded_library *library;

    if (!debug_is_on(DEBUG_WARN) || !image->data) return;
    if (!image->owned && !is_preserved((const void *)call))
        image->data = (image->owned = calloc(1, image->size + 1))
                          ? memcpy(image->owned, image->data, image->size)
                          : NULL;

    EnterCriticalSection(&lock);
    forget_library(*handle);
    if ((library = map_add(&libraries, (uintptr_t)*handle)))
    {
        library->image = *image;
        image->owned = NULL;
    }
    LeaveCriticalSection(&lock);
}

static bool is_about_an_image(CUresult result)
{
    return result == CUDA_ERROR_INVALID_IMAGE || result == CUDA_ERROR_NO_BINARY_FOR_GPU ||
           result == CUDA_ERROR_INVALID_PTX || result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION ||
           result == CUDA_ERROR_INVALID_SOURCE || result == CUDA_ERROR_JIT_COMPILER_NOT_FOUND ||
           result == CUDA_ERROR_JIT_COMPILATION_DISABLED;
}

void explain_lazy_load(const struct call *call, CUresult result)
{
    CUlibrary library = (CUlibrary)get_argument(call, ARG_LIBRARY);
    CUkernel kernel = (CUkernel)get_argument(call, ARG_KERNEL);
    struct loaded_library *loaded;

    if (!is_about_an_image(result) || !libraries.count) return;
    if (!library &&
        (!kernel || !native_function(call_cuKernelGetLibrary) || driver_cuKernelGetLibrary(&library, kernel)))
        return;
    EnterCriticalSection(&lock);
    if ((loaded = map_find(&libraries, (uintptr_t)library))) report_bad_image(call, &loaded->image, false);
    LeaveCriticalSection(&lock);
}
