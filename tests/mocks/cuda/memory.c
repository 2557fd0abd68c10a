/* Allocations. All are host mappings that take RAM only when touched, and nothing is really pinned. */

#include <limits.h>
#include <linux/futex.h>
#include <stdio.h>
#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "driver.h"

#define PITCH_ALIGNMENT 512

struct block
{
    CUdeviceptr address;
    size_t size;
    enum memory_kind kind;
    unsigned int handle_types;
    CUcontext context;
    struct block *next, **link;
};

atomic_llong device_bytes_used;
static void *tree;
static struct block *blocks;

static int compare_ranges(const void *left, const void *right)
{
    const struct block *a = left, *b = right;

    return a->address + a->size <= b->address ? -1 : b->address + b->size <= a->address;
}

static struct block *find_block(CUdeviceptr address, size_t size)
{
    struct block **found = tfind(&(struct block){.address = address, .size = size}, &tree, compare_ranges);

    return found ? *found : NULL;
}

bool is_allocated(CUdeviceptr address, size_t size)
{
    LOCKED;
    const struct block *block = find_block(address, 1);

    return block && size <= block->address + block->size - address;
}

CUresult add_block(CUdeviceptr address, size_t size, enum memory_kind kind, unsigned int handle_types)
{
    LOCKED;
    struct block *block = malloc(sizeof(*block));

    *block = (struct block){address, size, kind, handle_types, NULL, blocks, &blocks};
    if (kind != MAPPED_BLOCK) cuCtxGetCurrent(&block->context);
    if (blocks) blocks->link = &block->next;
    blocks = block;
    tsearch(block, &tree, compare_ranges);
    if (kind == DEVICE_BLOCK) device_bytes_used += size;
    return CUDA_SUCCESS;
}

static void remove_block(struct block *block)
{
    size_t in_page = block->address % getpagesize(); /* external memory may start anywhere */

    tdelete(block, &tree, compare_ranges);
    if ((*block->link = block->next)) block->next->link = block->link;
    if (block->kind == DEVICE_BLOCK) device_bytes_used -= block->size;
    if (block->kind == DEVICE_BLOCK || block->kind == PINNED_BLOCK)
        munmap((void *)(block->address - in_page), in_page + block->size);
    free(block);
}

CUresult allocate(CUdeviceptr *address, size_t size, enum memory_kind kind, unsigned int handle_types)
{
    CUcontext context;
    void *memory;

    TRY(current_context(&context));
    REQUIRE(address && size, CUDA_ERROR_INVALID_VALUE);
    REQUIRE(kind != DEVICE_BLOCK || size <= DEVICE_MEMORY - device_bytes_used, CUDA_ERROR_OUT_OF_MEMORY);
    memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    REQUIRE(memory != MAP_FAILED, CUDA_ERROR_OUT_OF_MEMORY);
    *address = (CUdeviceptr)memory;
    return add_block(*address, size, kind, handle_types);
}

CUresult free_block(CUdeviceptr address, enum memory_kind kind)
{
    LOCKED;
    struct block *block = find_block(address, 1);

    if (!address) return CUDA_SUCCESS;
    REQUIRE(block && block->address == address && block->kind == kind, CUDA_ERROR_INVALID_VALUE);
    remove_block(block);
    return CUDA_SUCCESS;
}

void free_context_memory(CUcontext context)
{
    LOCKED;

    for (struct block *block = blocks, *next; block; block = next)
    {
        next = block->next;
        if (block->context == context) remove_block(block);
    }
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size)
{
    return allocate(address, size, DEVICE_BLOCK, 0);
}

CUresult cuMemAllocPitch_v2(CUdeviceptr *address, size_t *pitch, size_t width, size_t height,
                            UNUSED unsigned int element_size)
{
    *pitch = (width + PITCH_ALIGNMENT - 1) / PITCH_ALIGNMENT * PITCH_ALIGNMENT;
    return allocate(address, *pitch * height, DEVICE_BLOCK, 0);
}

CUresult cuMemFree_v2(CUdeviceptr address)
{
    CUcontext context;

    TRY(current_context(&context));
    TRY(check_no_global_capture());
    return free_block(address, DEVICE_BLOCK);
}

CUresult cuMemHostAlloc(void **address, size_t size, unsigned int flags)
{
    REQUIRE(address && flags < 8, CUDA_ERROR_INVALID_VALUE);
    *address = NULL;
    return size ? allocate((CUdeviceptr *)address, size, PINNED_BLOCK, 0) : CUDA_SUCCESS;
}

CUresult cuMemAllocHost_v2(void **address, size_t size)
{
    return cuMemHostAlloc(address, size, 0);
}

CUresult cuMemFreeHost(void *address)
{
    return free_block((CUdeviceptr)address, PINNED_BLOCK);
}

/* Pinning is the kernel's work, and no signal handler helps the kernel. This writes what is there. */
static bool kernel_can_write(uintptr_t address)
{
    static int nobody_waits;

    return syscall(SYS_futex, &nobody_waits, FUTEX_WAKE_OP_PRIVATE, 0, 0, address & -sizeof(int),
                   FUTEX_OP(FUTEX_OP_OR, 0, FUTEX_OP_CMP_EQ, 0)) >= 0;
}

/* Linux does not pin pages that it may have to write back. This is slow, so small blocks are not checked. */
static bool is_shared_with_a_disk(uintptr_t address)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    char line[PATH_MAX + 128], *rest;
    bool is_found = false;

    /* Each line starts with START-END PERMISSIONS OFFSET MAJOR:MINOR. */
    while (!is_found && fgets(line, sizeof(line), maps))
        is_found = strtoull(line, &rest, 16) <= address && address < strtoull(rest + 1, &rest, 16) &&
                   rest[4] == 's' && strtoul(strchr(rest + 6, ' '), NULL, 16);
    fclose(maps);
    return is_found;
}

CUresult cuMemHostRegister_v2(void *address, size_t size, UNUSED unsigned int flags)
{
    LOCKED;
    CUcontext context;

    TRY(current_context(&context));
    REQUIRE(address && size, CUDA_ERROR_INVALID_VALUE);
    REQUIRE(!find_block((CUdeviceptr)address, size), CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
    REQUIRE(kernel_can_write((uintptr_t)address) && kernel_can_write((uintptr_t)address + size - 1),
            CUDA_ERROR_INVALID_VALUE);
    REQUIRE(size < (1 << 20) || !is_shared_with_a_disk((uintptr_t)address), CUDA_ERROR_INVALID_VALUE);
    return add_block((CUdeviceptr)address, size, REGISTERED_BLOCK, 0);
}
ALIAS(cuMemHostRegister, cuMemHostRegister_v2);

CUresult cuMemHostUnregister(void *address)
{
    REQUIRE(is_allocated((CUdeviceptr)address, 1), CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
    return free_block((CUdeviceptr)address, REGISTERED_BLOCK);
}

CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr *address, void *host, UNUSED unsigned int flags)
{
    REQUIRE(address && is_allocated((CUdeviceptr)host, 1), CUDA_ERROR_INVALID_VALUE);
    *address = (CUdeviceptr)host;
    return CUDA_SUCCESS;
}

CUresult cuMemGetInfo_v2(size_t *free_bytes, size_t *total)
{
    CUcontext context;

    TRY(current_context(&context));
    if (free_bytes) *free_bytes = DEVICE_MEMORY - device_bytes_used;
    if (total) *total = DEVICE_MEMORY;
    return CUDA_SUCCESS;
}

CUresult cuMemGetAddressRange_v2(CUdeviceptr *base, size_t *size, CUdeviceptr address)
{
    LOCKED;
    const struct block *block = find_block(address, 1);

    REQUIRE(block, CUDA_ERROR_NOT_FOUND);
    if (base) *base = block->address;
    if (size) *size = block->size;
    return CUDA_SUCCESS;
}

CUresult cuPointerGetAttributes(unsigned int count, CUpointer_attribute *attributes, void **data,
                                CUdeviceptr address)
{
    LOCKED;
    const struct block *found = find_block(address, 1), *block = found ? found : &(struct block){0};
    bool on_host = block->kind == PINNED_BLOCK || block->kind == REGISTERED_BLOCK;

    REQUIRE(count, CUDA_ERROR_INVALID_VALUE);
    for (unsigned int i = 0; i < count; i++)
    {
        switch (attributes[i])
        {
        case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
            *(unsigned int *)data[i] = !found ? 0 : on_host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
            break;
        case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: *(CUdeviceptr *)data[i] = block->address; break;
        case CU_POINTER_ATTRIBUTE_RANGE_SIZE: *(size_t *)data[i] = block->size; break;
        case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES: *(unsigned int *)data[i] = block->handle_types; break;
        default: return not_modelled(__func__);
        }
    }
    return CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void *data, CUpointer_attribute attribute, CUdeviceptr address)
{
    REQUIRE(is_allocated(address, 1), CUDA_ERROR_INVALID_VALUE);
    return cuPointerGetAttributes(1, &attribute, &data, address);
}

/* The 32-bit forms need a context made by the 32-bit cuCtxCreate. */
CUresult cuMemAlloc(CUdeviceptr_v1 *address, UNUSED unsigned int size)
{
    *address = 0;
    return CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuMemAllocHost(UNUSED void **address, UNUSED unsigned int size)
{
    return CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuMemGetInfo(unsigned int *free_bytes, unsigned int *total)
{
    *free_bytes = *total = 0;
    return CUDA_ERROR_INVALID_CONTEXT;
}
