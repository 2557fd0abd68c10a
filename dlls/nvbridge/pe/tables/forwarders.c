/* One generic forwarder serves every slot: all known slots take only integers and pointers, so passing
 * more of them than any slot reads needs no signature. */

#include <string.h>

#include "tables.h"

#define MAX_SLOTS 4096
#define ENTRY_SIZE 16
#define STRING(token) #token
#define EXPANDED(macro) STRING(macro)

static CRITICAL_SECTION lock = STATIC_CRITICAL_SECTION;
static struct private_slot slots[MAX_SLOTS];
static size_t slot_count;

uint64_t enter_slot(unsigned int number, const uint64_t *args);
extern char slot_entries[MAX_SLOTS][ENTRY_SIZE];

/* Entry N calls enter_slot(N, args). Spilling the registers puts all the arguments in one row. */
/* clang-format off */
__asm__(".text\n"
        ".balign " EXPANDED(ENTRY_SIZE) "\n"
        ".globl slot_entries\n"
        "slot_entries:\n"
        ".set slot_number, 0\n"
        ".rept " EXPANDED(MAX_SLOTS) "\n"
        "    movl $slot_number, %eax\n"
        "    jmp spill_arguments\n"
        "    .balign " EXPANDED(ENTRY_SIZE) "\n"
        "    .set slot_number, slot_number + 1\n"
        ".endr\n"
        ".seh_proc spill_arguments\n"
        "spill_arguments:\n"
        "    movq %rcx, 8(%rsp)\n"
        "    movq %rdx, 16(%rsp)\n"
        "    movq %r8, 24(%rsp)\n"
        "    movq %r9, 32(%rsp)\n"
        "    subq $40, %rsp\n"
        "    .seh_stackalloc 40\n"
        "    .seh_endprologue\n"
        "    movl %eax, %ecx\n"
        "    leaq 48(%rsp), %rdx\n"
        "    call enter_slot\n"
        "    addq $40, %rsp\n"
        "    ret\n"
        ".seh_endproc\n");
/* clang-format on */

api_status call_private_slot_body(struct private_slot_params *params)
{
    return params->slot->wrapper ? params->slot->wrapper(params) : forward_call(&params->call);
}

uint64_t enter_slot(unsigned int number, const uint64_t *args)
{
    /* A caller near the top of its stack has fewer words above it than we pass on. */
    size_t available = (const char *)((NT_TIB *)current_teb())->StackBase - (const char *)args;
    struct private_slot_params params;
    api_status result;

    params.call.id = slots[number].call_id;
    params.slot = &slots[number];
    params.function = slots[number].native;
    params.has_three_args = false;
    params.result = 0;
    /* Word by word: a wider load of the words just spilled would stall. */
#pragma GCC unroll 12
    for (size_t i = 0; i < PRIVATE_SLOT_ARGS; i++)
        params.args[i] = i < available / sizeof(*args) ? ((const volatile uint64_t *)args)[i] : 0;

    result =
        library_of(&params.call)->is_debugged ? debug_call(&params.call) : call_private_slot_body(&params);
    /* Most slots return a status, but some fill the whole register. */
    return result == (params.result & INT32_MAX) ? params.result : result;
}

static bool are_equal(const struct private_slot *one, const struct private_slot *other)
{
    return one->native == other->native && one->call_id == other->call_id && one->index == other->index &&
           one->wrapper == other->wrapper && !memcmp(one->table, other->table, sizeof(one->table));
}

void *add_forwarder(const struct private_slot *slot)
{
    size_t number = 0;

    EnterCriticalSection(&lock);
    while (number < slot_count && !are_equal(&slots[number], slot)) number++;
    if (number == slot_count && number < MAX_SLOTS) slots[slot_count++] = *slot;
    LeaveCriticalSection(&lock);
    return number < MAX_SLOTS ? slot_entries[number] : NULL;
}
