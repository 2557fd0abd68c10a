/* The driver loads a library lazily, so a bad image fails in a later call that does not name it. */

#include <stdlib.h>
#include <string.h>

#include "image_loads.h"

static CRITICAL_SECTION lock = STATIC_CRITICAL_SECTION;
/* By handle. In place of its size, each block has the address of a struct image. */
static struct block_table libraries;

void forget_library(CUlibrary library)
{
    struct image *image;

    EnterCriticalSection(&lock);
    image = (struct image *)block_table_take(&libraries, (uintptr_t)library).size;
    LeaveCriticalSection(&lock);
    if (image) free(image->owned);
    free(image);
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
    const CUlibrary *library = (const CUlibrary *)get_argument(call, ARG_NEW_LIBRARY);
    struct image *copy;

    if (!debug_is_on(DEBUG_WARN) || !*library || !image->data || !(copy = malloc(sizeof(*copy)))) return;
    *copy = *image;
    image->owned = NULL;
    if (!copy->owned && !is_preserved((const void *)call))
        copy->data =
            (copy->owned = calloc(1, image->size + 1)) ? memcpy(copy->owned, image->data, image->size) : NULL;

    EnterCriticalSection(&lock);
    forget_library(*library);
    if (!block_table_add(&libraries, (struct block){.address = (uintptr_t)*library, .size = (uintptr_t)copy}))
    {
        free(copy->owned);
        free(copy);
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
    const struct block *block;

    if (!is_about_an_image(result) || !libraries.count) return;
    if (!library &&
        (!kernel || !native_function(call_cuKernelGetLibrary) || driver_cuKernelGetLibrary(&library, kernel)))
        return;
    EnterCriticalSection(&lock);
    if ((block = block_table_find(&libraries, (uintptr_t)library)))
        report_bad_image(call, (struct image *)block->size, false);
    LeaveCriticalSection(&lock);
}
