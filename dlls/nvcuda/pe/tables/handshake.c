/* The runtime checks the driver with a keyed hash over the process, the thread and table addresses.
 * It expects Windows ids and our addresses, so the Linux driver's answer would be wrong. */

#include <stdlib.h>

#include "export_tables.h"

#include <bcrypt.h>

#define LOOK_UP(module, name) ((__typeof__(name) *)(void *)GetProcAddress(module, #name))

/* bcrypt is loaded only now, since it brings a TLS library with it. */
static bool hmac_md2(void *message, ULONG size, UCHAR *digest)
{
    HMODULE bcrypt = LoadLibraryExW(L"bcrypt.dll", NULL, LOAD_LIBRARY_SEARCH_SYSTEM32);
    BCRYPT_ALG_HANDLE algorithm;
    NTSTATUS status;

    if (!bcrypt || LOOK_UP(bcrypt, BCryptOpenAlgorithmProvider)(&algorithm, BCRYPT_MD2_ALGORITHM, NULL,
                                                                BCRYPT_ALG_HANDLE_HMAC_FLAG))
        return false;
    status = LOOK_UP(bcrypt, BCryptHash)(algorithm, (UCHAR *)HANDSHAKE_KEY, HANDSHAKE_SIZE, message, size,
                                         digest, HANDSHAKE_SIZE);
    LOOK_UP(bcrypt, BCryptCloseAlgorithmProvider)(algorithm, 0);
    return !status;
}

static CUresult describe_process(struct handshake_header *header, table_finder find_table)
{
    CUresult result;

    header->process_id = GetCurrentProcessId();
    header->thread_id = GetCurrentThreadId();
    if ((result = driver_cuDriverGetVersion((int *)&header->driver_version))) return result;
    if ((result = find_table(&header->runtime_table, &(CUuuid)TABLE_RUNTIME))) return result;
    if ((result = find_table(&header->handshake_table, &(CUuuid)TABLE_HANDSHAKE))) return result;
    header->function = ((void *const *)header->handshake_table)[HANDSHAKE_ANSWER];
    return CUDA_SUCCESS;
}

static CUresult describe_device(struct handshake_device *record, int ordinal)
{
    CUdevice device;
    CUresult result;

    if ((result = driver_cuDeviceGet(&device, ordinal))) return result;
    if ((result = driver_cuDeviceGetUuid(&record->uuid, device))) return result;
    if ((result =
             driver_cuDeviceGetAttribute(&record->pci_domain, CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID, device)))
        return result;
    if ((result = driver_cuDeviceGetAttribute(&record->pci_bus, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, device)))
        return result;
    return driver_cuDeviceGetAttribute(&record->pci_device, CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID, device);
}

/* The slot's arguments are the requested version, a time, and where to put the answer. */
CUresult answer_handshake(struct private_slot_params *params, table_finder find_table)
{
    uint32_t version = params->args[0];
    struct handshake_header *header;
    CUresult result;
    size_t size;
    int count;

    /* The driver checks the arguments. For versions that end in 0 or 1, its answer is a constant. */
    if ((result = forward(&params->call)) || version % 10 < 2) return result;
    if ((result = driver_cuDeviceGetCount(&count))) return result;

    size = sizeof(*header) + count * sizeof(struct handshake_device);
    if (!(header = calloc(1, size))) return CUDA_ERROR_OUT_OF_MEMORY;
    header->requested_version = version;
    header->time = params->args[1];
    result = describe_process(header, find_table);
    for (int i = 0; i < count && !result; i++)
        result = describe_device((struct handshake_device *)(header + 1) + i, i);
    if (!result && !hmac_md2(header, size, (UCHAR *)params->args[2]))
    {
        ONCE(ERR_ALWAYS("this Wine's bcrypt.dll has no HMAC-MD2, which the CUDA runtime needs to start"));
        result = CUDA_ERROR_OPERATING_SYSTEM;
    }
    free(header);
    return result;
}
