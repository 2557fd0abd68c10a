/* A Windows program may give the driver pages that fault on purpose: guard pages, watched ones, or those that
 * its exception handler commits. So a call that meets a page fault is suspended, Windows code touches the
 * address, and the call continues at the same instruction. */

#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <sys/syscall.h>

#include "callers.h"

#define RED_ZONE 128
#define DIRECTION_FLAG 0x400
/* Where the kernel says how much register state follows the legacy floating-point area. */
#define SOFTWARE_BYTES_OFFSET 464
/* For the frames of touch_and_continue(). */
#define ROOM_NEEDED 4096

/* Runs on the driver's stack, as if the faulting instruction had called it. */
static _Noreturn void touch_and_continue(ucontext_t *interrupted, void *address, bool is_write)
{
    if (!have_page_touched(address, is_write))
        leave_driver_for_now(this_thread.caller, &(void *){NULL}, STATUS_ACCESS_VIOLATION);
    /* Only the kernel can restore every register. */
    __asm__ volatile("movq %0, %%rsp; syscall" : : "r"(interrupted), "a"(SYS_rt_sigreturn) : "memory");
    __builtin_unreachable();
}

static size_t vector_state_size(const ucontext_t *context)
{
    const struct _fpx_sw_bytes *extension =
        (const void *)((const char *)context->uc_mcontext.fpregs + SOFTWARE_BYTES_OFFSET);

    return extension->magic1 == FP_XSTATE_MAGIC1 ? extension->extended_size : sizeof(struct _fpstate);
}

/* The signal stack must be free for the program's exception, so the registers move to the driver's stack. */
void retry_after_touch(ucontext_t *context, void *address, bool is_write)
{
    greg_t *registers = context->uc_mcontext.gregs;
    size_t size = vector_state_size(context);
    char *vectors = (char *)((registers[REG_RSP] - RED_ZONE - size) & -64);
    ucontext_t *copy = (ucontext_t *)((uintptr_t)(vectors - sizeof(*copy)) & -16);
    void **return_address = (void **)copy - 1;

    if ((char *)copy - ROOM_NEEDED < this_thread.caller->stack_limit)
    {
        abandon_call(context, STATUS_STACK_OVERFLOW);
        return;
    }
    /* The kernel's struct ends with one word of signal mask. */
    memcpy(copy, context, offsetof(ucontext_t, uc_sigmask) + sizeof(uint64_t));
    copy->uc_mcontext.fpregs = memcpy(vectors, context->uc_mcontext.fpregs, size);
    *return_address = NULL;
    registers[REG_RSP] = (greg_t)return_address;
    registers[REG_RIP] = (greg_t)touch_and_continue;
    registers[REG_RDI] = (greg_t)copy;
    registers[REG_RSI] = (greg_t)address;
    registers[REG_RDX] = is_write;
    registers[REG_EFL] &= ~DIRECTION_FLAG;
}
