/* Memory shared between processes. The driver's file descriptor travels inside a Wine file handle,
 * which Windows code can duplicate, inherit and close like any other. */

#include "interop.h"

static CRITICAL_SECTION lock = STATIC_CRITICAL_SECTION;
/* The allocations and pools that asked for inheritable handles. Reusing an address resets its entry. */
static struct map inheritable = MAP_OF(uint64_t);

/* NVIDIA has documented both SECURITY_ATTRIBUTES and OBJECT_ATTRIBUTES here. Each starts with its size. */
static bool asks_for_inheritance(const void *attributes)
{
    const SECURITY_ATTRIBUTES *security = attributes;
    const OBJECT_ATTRIBUTES *object = attributes;

    if (IS_READABLE(security) && security->nLength == sizeof(*security)) return security->bInheritHandle;
    return IS_READABLE(object) && object->Length == sizeof(*object) && (object->Attributes & OBJ_INHERIT);
}

static void set_inheritable(uint64_t object, bool inherit)
{
    EnterCriticalSection(&lock);
    if (inherit)
        map_add(&inheritable, object);
    else
        map_remove(&inheritable, object, NULL);
    LeaveCriticalSection(&lock);
}

static CUresult forward_allocation_prop(struct call *call, const CUmemAllocationProp **prop)
{
    CUmemAllocationProp copy;
    CUresult result;

    if (!POINT_AT_COPY(*prop, copy)) return forward(call);
    if (copy.requestedHandleTypes & CU_MEM_HANDLE_TYPE_WIN32) copy.win32HandleMetaData = NULL;
    return (result = handle_types_to_linux(call, &copy.requestedHandleTypes)) ? result : forward(call);
}

CUresult wrap_cuMemGetAllocationGranularity(struct cuMemGetAllocationGranularity_params *params)
{
    return forward_allocation_prop(&params->call, &params->prop);
}

CUresult wrap_cuMemCreate(struct cuMemCreate_params *params)
{
    const CUmemAllocationProp *given = params->prop;
    CUresult result = forward_allocation_prop(&params->call, &params->prop);

    if (!result) set_inheritable(*params->handle, given && asks_for_inheritance(given->win32HandleMetaData));
    return result;
}

CUresult wrap_cuMemPoolCreate(struct cuMemPoolCreate_params *params)
{
    const CUmemPoolProps *given = params->poolProps;
    CUmemPoolProps copy;
    CUresult result;

    if (!POINT_AT_COPY(params->poolProps, copy)) return forward(&params->call);
    if ((result = pool_props_to_linux(&params->call, &copy)) || (result = forward(&params->call)))
        return result;
    set_inheritable((uintptr_t)*params->pool, asks_for_inheritance(given->win32SecurityAttributes));
    return CUDA_SUCCESS;
}

static CUresult export_handle(struct call *call, void **output, CUmemAllocationHandleType *type,
                              uint64_t object)
{
    bool is_win32 = *type == CU_MEM_HANDLE_TYPE_WIN32, inherit;
    HANDLE *handle = *output;
    NTSTATUS status;
    CUresult result;
    int fd = -1;

    if ((result = handle_types_to_linux(call, type))) return result;
    if (!is_win32 || !handle) return forward(call);
    *handle = NULL;
    *output = &fd;
    result = forward(call);
    *output = handle;
    if (result) return result;

    EnterCriticalSection(&lock);
    inherit = map_find(&inheritable, object);
    LeaveCriticalSection(&lock);
    status = wine_server_fd_to_handle(fd, GENERIC_READ | GENERIC_WRITE | SYNCHRONIZE,
                                      inherit ? OBJ_INHERIT : 0, handle);
    unix_close(fd);
    if (status) ERR("%s: Wine cannot make a handle (status %#lx)", function_of(call)->name, status);
    return status ? CUDA_ERROR_OPERATING_SYSTEM : CUDA_SUCCESS;
}

CUresult wrap_cuMemExportToShareableHandle(struct cuMemExportToShareableHandle_params *params)
{
    return export_handle(&params->call, &params->shareableHandle, &params->handleType, params->handle);
}

CUresult wrap_cuMemPoolExportToShareableHandle(struct cuMemPoolExportToShareableHandle_params *params)
{
    return export_handle(&params->call, &params->handle_out, &params->handleType, (uintptr_t)params->pool);
}

static CUresult import_handle(struct call *call, void **handle, CUmemAllocationHandleType *type, void *object)
{
    bool is_win32 = *type == CU_MEM_HANDLE_TYPE_WIN32;
    NTSTATUS status;
    CUresult result;
    int fd;

    if ((result = handle_types_to_linux(call, type))) return result;
    if (is_win32 && (status = wine_server_handle_to_fd(*handle, 0, &fd, NULL)))
        return reject(call, CUDA_ERROR_INVALID_VALUE, "%p is not a handle to shared memory (status %#lx)",
                      *handle, status);
    if (is_win32) *handle = (void *)(intptr_t)fd;
    result = forward(call);
    if (is_win32) unix_close(fd);
    if (!result) set_inheritable(read_integer(object, sizeof(uint64_t)), false);
    return result;
}

CUresult wrap_cuMemImportFromShareableHandle(struct cuMemImportFromShareableHandle_params *params)
{
    return import_handle(&params->call, &params->osHandle, &params->shHandleType, params->handle);
}

CUresult wrap_cuMemPoolImportFromShareableHandle(struct cuMemPoolImportFromShareableHandle_params *params)
{
    return import_handle(&params->call, &params->handle, &params->handleType, params->pool_out);
}
