/* Faults and delays on request, and what the real driver needs of the thread that calls it. */

#include <asm/prctl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "driver.h"
#include "misbehaviour.h"

#define FRAME_BYTES 1024

struct request
{
    enum misbehaviour kind;
    size_t value;
};

/* Since 11.5, Wine takes a system call that libc does not issue for an NT call, unless the thread is in
 * Wine's dispatcher. Any Wine shows the other case by the stack, which is then the Windows one. */
bool may_make_system_calls(void)
{
    char *const *teb = NULL, *frame = __builtin_frame_address(0);
    long pid = SYS_getpid;

    syscall(SYS_arch_prctl, ARCH_GET_GS, &teb);
    if (teb && teb[2] <= frame && frame < teb[1]) return false;
    __asm__ volatile("syscall" : "+a"(pid) : : "rcx", "r11", "memory");
    return pid == getpid();
}

static __attribute__((noinline)) char use_stack(size_t bytes)
{
    volatile char frame[FRAME_BYTES] = {1};

    if (bytes > FRAME_BYTES) frame[1] = use_stack(bytes - FRAME_BYTES);
    return frame[0];
}

static void hold_lock(atomic_int *stage, bool then_fault)
{
    LOCKED;

    for (*stage = 1; *stage != 2 || !then_fault;) usleep(1000);
    __builtin_trap();
}

static void write_to(volatile char *address)
{
    LOCKED;
    *address = 1;
}

/* As a wait for the kernel module's lock does, while other processes keep the GPU busy. */
static void stall(UNUSED int status, void *milliseconds)
{
    sigset_t all;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    usleep((uintptr_t)milliseconds * 1000);
}

static void *misbehave(void *argument)
{
    const struct request *request = argument;
    volatile double real = 0;

    switch (request->kind)
    {
    case USE_STACK: use_stack(request->value); break;
    case LEAP_DOWN_STACK: *(volatile char *)__builtin_alloca(request->value) = 1; break;
    case WRITE_TO: write_to((char *)request->value); break;
    case BREAK: __asm__ volatile("int3"); break;
    case ABORT: abort();
    case DIVIDE_BY_ZERO: __asm__ volatile("divl %0" : : "r"(0) : "eax", "edx"); break;
    case DIVIDE_REAL_BY_ZERO: real = 1 / real; break;
    case RUN_BAD_INSTRUCTION: __builtin_trap();
    case GET_CTRL_C: raise(SIGINT); break;
    case TAKE_TIME:
        for (size_t i = 0; i < request->value; i++) usleep(1000);
        break;
    case STALL_THE_EXIT: on_exit(stall, (void *)request->value); break;
    case TELL_X87_CONTROL: __asm__ volatile("fnstcw %0" : "=m"(*(uint16_t *)request->value)); break;
    case KEEP_LOCK:
    case FAULT_WITH_LOCK: hold_lock((atomic_int *)request->value, request->kind == FAULT_WITH_LOCK); break;
    case WAIT_FOR_STAGE:
        for (atomic_int *stage = (atomic_int *)request->value; *stage != 2; usleep(1000))
            atomic_compare_exchange_strong(stage, &(int){0}, 1);
        break;
    default: break;
    }
    return NULL;
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value)
{
    struct request request = {limit & ~ON_OWN_THREAD, value};
    pthread_t thread;

    if (request.kind < USE_STACK) return not_modelled(__func__);
    if (!(limit & ON_OWN_THREAD))
        misbehave(&request);
    else if (!pthread_create(&thread, NULL, misbehave, &request))
        pthread_join(thread, NULL);
    return CUDA_SUCCESS;
}
