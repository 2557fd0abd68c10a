/* OpenGL resources, which only know whether they are mapped. A handle that is not theirs crashes. */

#include <stdlib.h>

#include "driver.h"

struct CUgraphicsResource_st
{
    bool is_mapped;
};

CUresult cuGraphicsGLRegisterBuffer(CUgraphicsResource *resource, UNUSED GLuint buffer,
                                    UNUSED unsigned int flags)
{
    REQUIRE(resource, CUDA_ERROR_INVALID_VALUE);
    *resource = calloc(1, sizeof(**resource));
    return CUDA_SUCCESS;
}

CUresult cuGraphicsUnregisterResource(CUgraphicsResource resource)
{
    REQUIRE(resource, CUDA_ERROR_INVALID_HANDLE);
    free(resource);
    return CUDA_SUCCESS;
}

static CUresult set_mapped(unsigned int count, CUgraphicsResource *resources, bool is_mapped)
{
    REQUIRE(count && resources, CUDA_ERROR_INVALID_VALUE);
    for (unsigned int i = 0; i < count; i++)
    {
        REQUIRE(resources[i], CUDA_ERROR_INVALID_HANDLE);
        REQUIRE(resources[i]->is_mapped != is_mapped,
                is_mapped ? CUDA_ERROR_ALREADY_MAPPED : CUDA_ERROR_NOT_MAPPED);
    }
    for (unsigned int i = 0; i < count; i++) resources[i]->is_mapped = is_mapped;
    return CUDA_SUCCESS;
}

CUresult cuGraphicsMapResources(unsigned int count, CUgraphicsResource *resources, UNUSED CUstream stream)
{
    return set_mapped(count, resources, true);
}

CUresult cuGraphicsUnmapResources(unsigned int count, CUgraphicsResource *resources, UNUSED CUstream stream)
{
    return set_mapped(count, resources, false);
}
