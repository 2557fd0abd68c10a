/* What the bridge needs to know of OptiX, whose headers are in no package. */

#ifndef NVCUDA_OPTIX_API_H
#define NVCUDA_OPTIX_API_H

#include <stddef.h>

/* Only the results that the DLL returns itself. */
typedef enum
{
    OPTIX_SUCCESS = 0,
    OPTIX_ERROR_INVALID_VALUE = 7001,
    OPTIX_ERROR_HOST_OUT_OF_MEMORY = 7002,
    OPTIX_ERROR_DISK_CACHE_INVALID_PATH = 7010,
    OPTIX_ERROR_CUDA_NOT_INITIALIZED = 7052,
    OPTIX_ERROR_NOT_SUPPORTED = 7800,
    OPTIX_ERROR_LIBRARY_NOT_FOUND = 7804,
    OPTIX_ERROR_ENTRY_SYMBOL_NOT_FOUND = 7805,
    OPTIX_ERROR_UNKNOWN = 7999
} OptixResult;

OptixResult optixQueryFunctionTable(int abi, unsigned int optionCount, const void *optionKeys,
                                    const void *optionValues, void *table, size_t size);

/* The table's functions in order, each with its most arguments and the first ABI version that has it.
 * All take only integers and pointers. */
#define OPTIX_SLOTS(X)                                                                                       \
    X(optixGetErrorName, 1, 0)                                                                               \
    X(optixGetErrorString, 1, 0)                                                                             \
    X(optixDeviceContextCreate, 3, 0)                                                                        \
    X(optixDeviceContextDestroy, 1, 0)                                                                       \
    X(optixDeviceContextGetProperty, 4, 0)                                                                   \
    X(optixDeviceContextSetLogCallback, 4, 0)                                                                \
    X(optixDeviceContextSetCacheEnabled, 2, 0)                                                               \
    X(optixDeviceContextSetCacheLocation, 2, 0)                                                              \
    X(optixDeviceContextSetCacheDatabaseSizes, 3, 0)                                                         \
    X(optixDeviceContextGetCacheEnabled, 2, 0)                                                               \
    X(optixDeviceContextGetCacheLocation, 3, 0)                                                              \
    X(optixDeviceContextGetCacheDatabaseSizes, 3, 0)                                                         \
    X(optixModuleCreate, 8, 0)                                                                               \
    X(optixModuleCreateWithTasks, 9, 53)                                                                     \
    X(optixModuleGetCompilationState, 2, 53)                                                                 \
    X(optixModuleCancelCreation, 2, 110)                                                                     \
    X(optixStub, 1, 110)                                                                                     \
    X(optixDeviceContextCancelCreations, 2, 110)                                                             \
    X(optixModuleDestroy, 1, 0)                                                                              \
    X(optixBuiltinISModuleGet, 5, 26)                                                                        \
    X(optixTaskExecute, 4, 53)                                                                               \
    X(optixTaskGetSerializationKey, 3, 109)                                                                  \
    X(optixTaskSerializeOutput, 3, 109)                                                                      \
    X(optixTaskDeserializeOutput, 6, 109)                                                                    \
    X(optixProgramGroupCreate, 7, 0)                                                                         \
    X(optixProgramGroupDestroy, 1, 0)                                                                        \
    X(optixProgramGroupGetStackSize, 3, 0)                                                                   \
    X(optixPipelineCreate, 8, 0)                                                                             \
    X(optixPipelineDestroy, 1, 0)                                                                            \
    X(optixPipelineSetStackSizeFromCallDepths, 6, 118)                                                       \
    X(optixPipelineSetStackSize, 5, 0)                                                                       \
    X(optixPipelineSymbolMemcpyAsync, 7, 107)                                                                \
    X(optixAccelComputeMemoryUsage, 5, 0)                                                                    \
    X(optixAccelBuild, 12, 0)                                                                                \
    X(optixAccelGetRelocationInfo, 3, 0)                                                                     \
    X(optixCheckRelocationCompatibility, 3, 0)                                                               \
    X(optixAccelRelocate, 8, 0)                                                                              \
    X(optixAccelCompact, 6, 0)                                                                               \
    X(optixAccelEmitProperty, 4, 79)                                                                         \
    X(optixConvertPointerToTraversableHandle, 4, 0)                                                          \
    X(optixOpacityMicromapArrayComputeMemoryUsage, 3, 53)                                                    \
    X(optixOpacityMicromapArrayBuild, 4, 53)                                                                 \
    X(optixOpacityMicromapArrayGetRelocationInfo, 3, 64)                                                     \
    X(optixOpacityMicromapArrayRelocate, 5, 64)                                                              \
    X(optixDisplacementMicromapArrayComputeMemoryUsage, 3, 61)                                               \
    X(optixDisplacementMicromapArrayBuild, 4, 61)                                                            \
    X(optixClusterAccelComputeMemoryUsage, 4, 101)                                                           \
    X(optixClusterAccelBuild, 7, 101)                                                                        \
    X(optixSbtRecordPackHeader, 2, 0)                                                                        \
    X(optixLaunch, 8, 0)                                                                                     \
    X(optixCoopVecMatrixConvert, 9, 90)                                                                      \
    X(optixCoopVecMatrixComputeSize, 7, 90)                                                                  \
    X(optixDenoiserCreate, 4, 0)                                                                             \
    X(optixDenoiserDestroy, 1, 0)                                                                            \
    X(optixDenoiserComputeMemoryResources, 4, 0)                                                             \
    X(optixDenoiserSetup, 8, 0)                                                                              \
    X(optixDenoiserInvoke, 12, 0)                                                                            \
    X(optixDenoiserSetModel, 4, 0)                                                                           \
    X(optixDenoiserComputeIntensity, 6, 0)                                                                   \
    X(optixDenoiserComputeAverageColor, 6, 39)                                                               \
    X(optixDenoiserCreateWithUserModel, 4, 44)

#define OPTIX_SLOT_NUMBER(name, args, since) slot_##name,
enum optix_slot
{
    OPTIX_SLOTS(OPTIX_SLOT_NUMBER)
};

#endif
