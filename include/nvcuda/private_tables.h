/* What is publicly known of the driver's private tables (cuGetExportTable). Slots count from 0 and
 * include the size word. The UUIDs and the key are as the ZLUDA project documents them. */

#ifndef NVCUDA_PRIVATE_TABLES_H
#define NVCUDA_PRIVATE_TABLES_H

#include <string.h>

#include "nvcuda/cuda_api.h"

#define IS_TABLE(uuid, which) (memcmp(uuid, (CUuuid[]){which}, sizeof(CUuuid)) == 0)
#define IS_SLOT(slot, which, number) ((slot)->index == (number) && IS_TABLE((slot)->table, which))

/* Each initializes a CUuuid. */
#define TABLE_RUNTIME                                                                                        \
    {                                                                                                        \
        "\x6b\xd5\xfb\x6c\x5b\xf4\xe7\x4a\x89\x87\xd9\x39\x12\xfd\x9d\xf9"                                   \
    }
#define TABLE_CONTEXT_STORAGE                                                                                \
    {                                                                                                        \
        "\xc6\x93\x33\x6e\x11\x21\xdf\x11\xa8\xc3\x68\xf3\x55\xd8\x95\x93"                                   \
    }
#define TABLE_MODULES                                                                                        \
    {                                                                                                        \
        "\x6e\x16\x3f\xbe\xb9\x58\x44\x4d\x83\x5c\xe1\x82\xaf\xf1\x99\x1e"                                   \
    }
#define TABLE_HANDSHAKE                                                                                      \
    {                                                                                                        \
        "\xd4\x08\x20\x55\xbd\xe6\x70\x4b\x8d\x34\xba\x12\x3c\x66\xe1\xf2"                                   \
    }
#define TABLE_LOG                                                                                            \
    {                                                                                                        \
        "\xf8\xcf\xf9\x51\x21\x46\x8b\x4e\xb9\xe2\xfb\x46\x9e\x7c\x0d\xd9"                                   \
    }
#define TABLE_THREAD_EXIT                                                                                    \
    {                                                                                                        \
        "\x19\x5b\xcb\xf4\xd6\x7d\x02\x4a\xac\xc5\x1d\x29\xce\xa6\x31\xae"                                   \
    }
#define TABLE_HYBRID_RUNTIME                                                                                 \
    {                                                                                                        \
        "\xdd\x9e\x98\xa4\xf4\x10\x48\x44\x99\xb0\xe2\xae\xb7\xb4\x32\xb5"                                   \
    }

enum
{
    RUNTIME_LOAD_WRAPPED = 1,              /* (CUmodule *, wrapper) */
    RUNTIME_PRIMARY_CONTEXT = 2,           /* (CUcontext *, CUdevice) */
    RUNTIME_LOAD_WRAPPED_WITH_OPTIONS = 6, /* (CUmodule *, wrapper, three more) */
    RUNTIME_LOAD_FATBIN = 8,               /* (fatbin, CUmodule *, three more) */
    STORAGE_PUT = 0,
    STORAGE_REMOVE = 1,
    STORAGE_GET = 2,
    MODULES_VISIT_FUNCTIONS = 7, /* its third argument is called back, with three arguments */
    HANDSHAKE_ANSWER = 1,
    LOG_MESSAGE = 1, /* (source, CUlogLevel, format, va_list) */
};

typedef void (*storage_destructor)(CUcontext context, void *key, void *value);

struct context_storage_table
{
    CUresult (*put)(CUcontext context, void *key, void *value, storage_destructor destructor);
    CUresult (*remove)(CUcontext context, void *key);
    CUresult (*get)(void **value, CUcontext context, void *key);
};

typedef void (*thread_exit_notice)(unsigned int reason, void *data);

struct thread_exit_table
{
    size_t size;
    CUresult (*add)(void **handle, thread_exit_notice notice, void *data);
    CUresult (*remove)(void *handle, void **data);
};

struct hybrid_runtime_table
{
    size_t size;
    CUresult (*load)(const char *name, void **get_proc_address, void **module);
    CUresult (*release)(void *module);
};

/* The answer to the handshake is the HMAC-MD2 of this header, then one record for each device. */
#define HANDSHAKE_KEY "\x14\x6a\xdd\xae\x53\xa9\xa7\x52\xaa\x08\x41\x36\x0b\xf5\x5a\x9f"
#define HANDSHAKE_SIZE 16

struct handshake_header
{
    uint32_t driver_version, requested_version, process_id, thread_id;
    const void *runtime_table, *handshake_table, *function;
    uint64_t time;
};

struct handshake_device
{
    CUuuid uuid;
    int pci_domain, pci_bus, pci_device;
};

#endif
