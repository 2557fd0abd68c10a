/* Moves between Wine's unix stack and the driver's; see calls.c. */

#include <stddef.h>

#include "callers.h"

_Static_assert(offsetof(struct caller, entry_frame) == 0, "the code below has it at (%rbx)");

extern HIDDEN char leave_driver[];

/* clang-format off */
#define FUNCTION(name) ".balign 16\n.globl " #name "\n.hidden " #name "\n.type " #name ", @function\n" #name ":\n"
#define PUSH_OTHERS "    pushq %rbx; pushq %r12; pushq %r13; pushq %r14; pushq %r15\n"
#define POP_ALL     "    popq %r15; popq %r14; popq %r13; popq %r12; popq %rbx; popq %rbp\n"

__asm__(".text\n"
        FUNCTION(enter_driver)
        "    .cfi_startproc\n"
        "    pushq %rbp\n"
        "    .cfi_def_cfa_offset 16\n"
        "    .cfi_offset %rbp, -16\n"
        "    movq %rsp, %rbp\n"
        "    .cfi_def_cfa_register %rbp\n"
        PUSH_OTHERS
        "    .cfi_offset %rbx, -24\n"
        "    movq %rdx, %rbx\n"
        "    movq %rsp, (%rbx)\n"
        "    andq $-16, %rcx\n"
        "    movq %rcx, %rsp\n"
        "    call *%rsi\n"
        /* rbx holds the struct caller and eax the status. Returns from the latest enter_driver(). */
        "leave_driver:\n"
        "    movq (%rbx), %rsp\n"
        "    movq $0, (%rbx)\n"
        POP_ALL
        "    .cfi_def_cfa %rsp, 8\n"
        "    ret\n"
        "    .cfi_endproc\n"

        FUNCTION(leave_driver_for_now)
        "    pushq %rbp\n"
        PUSH_OTHERS
        "    movq %rsp, (%rsi)\n"
        "    movq %rdi, %rbx\n"
        "    movl %edx, %eax\n"
        "    jmp leave_driver\n"

        FUNCTION(return_to_place)
        "    movq %rdi, %rsp\n"
        POP_ALL
        "    ret\n");
/* clang-format on */

void abandon_call(ucontext_t *context, NTSTATUS status)
{
    greg_t *registers = context->uc_mcontext.gregs;

    registers[REG_RBX] = (greg_t)this_thread.caller;
    registers[REG_RSP] = (greg_t)this_thread.caller->entry_frame;
    registers[REG_RAX] = status;
    registers[REG_RIP] = (greg_t)leave_driver;
}
