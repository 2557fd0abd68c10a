/* Memory shared between processes. The driver's file descriptor travels inside a Wine file handle,
 * which Windows code can duplicate, inherit and close like any other. */

#include "interop.h"

#include "block_table.h"

static CRITICAL_SECTION lock = STATIC_CRITICAL_SECTION;
/* Allocations and pools that asked for inheritable handles. The next object at an address clears its entry.
 */
static struct block_table inheritable;

/* NVIDIA's headers have named both structs for this over the years. Each starts with its size. */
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
    block_table_take(&inheritable, object);
    if (inherit && object) block_table_add(&inheritable, (struct block){.address = object});
    LeaveCriticalSection(&lock);
}

static CUresult forward_allocation_prop(struct call *call, const CUmemAllocationProp **prop)
{
    const CUmemAllocationProp *given = *prop;
    CUmemAllocationProp copy;
    CUresult result;

    if (!IS_READABLE(given)) return forward(call);
    copy = *given;
    if (copy.requestedHandleTypes & CU_MEM_HANDLE_TYPE_WIN32) copy.win32HandleMetaData = NULL;
    if ((result = handle_types_to_linux(call, &copy.requestedHandleTypes))) return result;
    *prop = &copy;
    result = forward(call);
    *prop = given;
    return result;
}

CUresult wrap_cuMemGetAllocationGranularity(struct cuMemGetAllocationGranularity_params *params)
{
    return forward_allocation_prop(&params->call, &params->prop);
}

CUresult wrap_cuMemCreate(struct cuMemCreate_params *params)
{
    CUresult result = forward_allocation_prop(&params->call, &params->prop);

    if (!result)
        set_inheritable(*params->handle,
                        params->prop && asks_for_inheritance(params->prop->win32HandleMetaData));
    return result;
}

CUresult wrap_cuMemPoolCreate(struct cuMemPoolCreate_params *params)
{
    CUmemPoolProps copy;
    CUresult result;

    if (!IS_READABLE(params->poolProps)) return forward(&params->call);
    copy = *params->poolProps;
    if ((result = pool_props_to_linux(&params->call, &copy)) ||
        (result = driver_cuMemPoolCreate(params->pool, &copy)))
        return result;
    set_inheritable((uintptr_t)*params->pool,
                    asks_for_inheritance(params->poolProps->win32SecurityAttributes));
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
    inherit = block_table_find(&inheritable, object);
    LeaveCriticalSection(&lock);
    status = wine_server_fd_to_handle(fd, GENERIC_READ | GENERIC_WRITE | SYNCHRONIZE,
                                      inherit ? OBJ_INHERIT : 0, handle);
    unix_call(unix_close_descriptor, &fd);
    if (status) ERR("%s: Wine cannot make a handle (status %#lx)", functions[call->id].name, status);
    return status ? CUDA_ERROR_OPERATING_SYSTEM : CUDA_SUCCESS;
}

static CUresult import_handle(struct call *call, void **handle, CUmemAllocationHandleType *type)
{
    bool is_win32 = *type == CU_MEM_HANDLE_TYPE_WIN32;
    NTSTATUS status;
    CUresult result;
    int fd;

    if ((result = handle_types_to_linux(call, type))) return result;
    if (!is_win32) return forward(call);
    if ((status = wine_server_handle_to_fd(*handle, 0, &fd, NULL)))
    {
        ERR("%s: %p is not a handle to shared memory (status %#lx)", functions[call->id].name, *handle,
            status);
        return CUDA_ERROR_INVALID_VALUE;
    }
    *handle = (void *)(intptr_t)fd;
    result = forward(call);
    unix_call(unix_close_descriptor, &fd);
    return result;
}

CUresult wrap_cuMemExportToShareableHandle(struct cuMemExportToShareableHandle_params *params)
{
    return export_handle(&params->call, &params->shareableHandle, &params->handleType, params->handle);
}

CUresult wrap_cuMemPoolExportToShareableHandle(struct cuMemPoolExportToShareableHandle_params *params)
{
    return export_handle(&params->call, &params->handle_out, &params->handleType, (uintptr_t)params->pool);
}

CUresult wrap_cuMemImportFromShareableHandle(struct cuMemImportFromShareableHandle_params *params)
{
    CUresult result = import_handle(&params->call, &params->osHandle, &params->shHandleType);

    if (!result) set_inheritable(*params->handle, false);
    return result;
}

CUresult wrap_cuMemPoolImportFromShareableHandle(struct cuMemPoolImportFromShareableHandle_params *params)
{
    return import_handle(&params->call, &params->handle, &params->handleType);
}
