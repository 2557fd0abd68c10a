/* NVCUDA_CHECK: says what the pointers of a failing copy, fill or free were. */

#include "hooks.h"

/* An address farther than this past the end of a block is unlikely to be an overrun. */
#define NEAR_BYTES (1 << 20)

struct use
{
    const char *name;
    uint64_t address, length; /* 0 bytes for a free */
};

typedef bool (*block_test)(const struct block *block, uint64_t address);

static bool is_inside(const struct block *block, uint64_t address)
{
    return address - block->address < block->size;
}

static bool is_just_behind(const struct block *block, uint64_t address)
{
    return address - block->address - block->size < NEAR_BYTES;
}

static bool fits_32_bits(uint64_t address)
{
    return address == (uint32_t)address || address == (uint64_t)(int32_t)address;
}

static bool is_cut_start(const struct block *block, uint64_t address)
{
    return fits_32_bits(address) && (uint32_t)address == (uint32_t)block->address;
}

static bool is_cut_inside(const struct block *block, uint64_t address)
{
    return fits_32_bits(address) && (uint32_t)(address - block->address) < block->size;
}

/* Returns the highest live block that passes the test. */
static const struct block *find_live(block_test test, uint64_t address)
{
    const struct block *found = NULL;

    FOR_EACH_ENTRY (const struct block, block, &allocations.live)
        if (test(block, address) && (!found || block->address > found->address)) found = block;
    return found;
}

static const struct freed_block *find_freed(uint64_t address)
{
    for (uint64_t age = 1; age <= min(allocations.freed_count, FREED_HISTORY); age++)
    {
        const struct freed_block *freed = &allocations.freed[(allocations.freed_count - age) % FREED_HISTORY];

        if (is_inside(&freed->block, address)) return freed;
    }
    return NULL;
}

static bool is_host_address(uint64_t address)
{
    return readable_bytes((const void *)address) != 0;
}

/* The driver knows blocks that we do not follow, such as a module's variables. */
static struct block ask_driver(uint64_t address)
{
    CUpointer_attribute attributes[] = {CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                        CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    struct block block = {0};

    driver_cuPointerGetAttributes(2, attributes, (void *[]){&block.address, &block.size}, address);
    return block;
}

static void add_block(struct line *line, const char *relation, const struct block *block)
{
    line_add(line, "%s the %s block of %llu bytes at 0x%llx", relation,
             block->tag == PINNED_BLOCK ? "pinned host" : "device", block->size, block->address);
}

static void describe_live(struct line *line, const struct block *block, const struct use *use)
{
    uint64_t room = block->address + block->size - use->address;

    if (use->length > room)
    {
        line_add(line, "runs %llu bytes ", use->length - room);
        add_block(line, "past the end of", block);
    }
    else
        add_block(line,
                  use->length || use->address == block->address ? "is valid, in" : "is not the start of",
                  block);
}

static void describe(struct line *line, const struct use *use, const struct block *drivers)
{
    const struct freed_block *freed = find_freed(use->address);
    const struct block *block;

    if (!use->address)
        line_add(line, "is a null pointer");
    else if ((block = find_live(is_inside, use->address)))
        describe_live(line, block, use);
    else if (freed)
    {
        add_block(line, freed->with_context ? "is from a destroyed context:" : "was freed:", &freed->block);
        line_add(line, " went %s s ago, on thread %04lx",
                 debugstr_quotient(GetTickCount64() - freed->time_ms, 1000, 3), freed->thread);
    }
    else if (is_inside(drivers, use->address))
        describe_live(line, drivers, use);
    else if ((block = find_live(is_cut_start, use->address)) ||
             (!is_host_address(use->address) && (block = find_live(is_cut_inside, use->address))))
        add_block(line, "looks cut to 32 bits from an address in", block);
    else if (is_host_address(use->address))
        line_add(line, "is a host address");
    else if ((block = find_live(is_just_behind, use->address)))
        add_block(line, "lies past the end of", block);
    else if (allocations.freed_count <= FREED_HISTORY)
        line_add(line, "was never allocated in this process");
    else
        line_add(line, "was never allocated in this process, or was freed more than %d frees ago",
                 FREED_HISTORY);
}

static void explain(const struct call *call, struct use use)
{
    struct block drivers = ask_driver(use.address);
    struct line line = {0};

    EnterCriticalSection(&allocations.lock);
    describe(&line, &use, &drivers);
    LeaveCriticalSection(&allocations.lock);
    ERR("%s failed: %s 0x%llx %s", function_of(call)->name, use.name, use.address, line.text);
}

static uint64_t box_length(uint64_t width, uint64_t height, uint64_t depth, uint64_t pitch, uint64_t rows)
{
    return ((max(depth, 1) - 1) * rows + max(height, 1) - 1) * pitch + width;
}

static uint64_t linear_length(const struct call *call)
{
    uint64_t width =
        get_argument(call, ARG_SIZE) + 2 * get_argument(call, ARG_SHORTS) + 4 * get_argument(call, ARG_WORDS);

    return box_length(width, get_argument(call, ARG_ROWS), 1, get_argument(call, ARG_PITCH), 0);
}

/* SIDE is src or dst of a copy descriptor; Z, DEPTH and ROWS are 0, 1 and 0 for a 2D copy. */
#define EXPLAIN_SIDE(copy, side, z, depth, rows)                                                             \
    if ((copy)->side##MemoryType == CU_MEMORYTYPE_DEVICE ||                                                  \
        (copy)->side##MemoryType == CU_MEMORYTYPE_UNIFIED)                                                   \
    explain(call, (struct use){#side "Device", (copy)->side##Device,                                         \
                               box_length((copy)->side##XInBytes + (copy)->WidthInBytes,                     \
                                          (copy)->side##Y + (copy)->Height, (z) + (depth),                   \
                                          (copy)->side##Pitch, rows)})

static void explain_descriptors(const struct call *call)
{
    const CUDA_MEMCPY2D *flat = (const void *)get_argument(call, ARG_COPY_2D);
    /* CUDA_MEMCPY3D_PEER has the same layout, with contexts in the reserved members. */
    const CUDA_MEMCPY3D *deep = (const void *)get_argument(call, ARG_COPY_3D);

    if (IS_READABLE(flat))
    {
        EXPLAIN_SIDE(flat, src, 0, 1, 0);
        EXPLAIN_SIDE(flat, dst, 0, 1, 0);
    }
    else if (IS_READABLE(deep))
    {
        EXPLAIN_SIDE(deep, src, deep->srcZ, deep->Depth, deep->srcHeight);
        EXPLAIN_SIDE(deep, dst, deep->dstZ, deep->Depth, deep->dstHeight);
    }
}

void explain_pointers(const struct call *call)
{
    const struct function_info *function = function_of(call);

    FOR_EACH_PARAM (function)
    {
        if (param->role == ARG_USED)
            explain(call, (struct use){param->name, argument_value(call, param), linear_length(call)});
        else if (param->role == ARG_TO_FREE || param->role == ARG_TO_UNPIN)
            explain(call, (struct use){param->name, argument_value(call, param), 0});
    }
    explain_descriptors(call);
}
