/* What the files of the 32-bit nvcuda.dll share. */

#pragma once

#include "base/base.h"

#include "nvcuda/private_tables.h"
#include "nvcuda32/protocol.h"
#include "pe_calls.h"

typedef void(WINAPI *module_visitor)(LDR_DATA_TABLE_ENTRY *module, void *context, BOOLEAN *stop);
DECLSPEC_IMPORT NTSTATUS WINAPI LdrEnumerateLoadedModules(void *unused, module_visitor visit, void *context);
DECLSPEC_IMPORT NTSTATUS WINAPI NtWow64ReadVirtualMemory64(HANDLE process, uint64_t address, void *buffer,
                                                           uint64_t size, uint64_t *used);

/* A word of this thread's TEB. mingw's __readfsdword() sets off a false -Warray-bounds in GCC 12. */
static inline void *teb_word(uint32_t offset)
{
    void *word;

    __asm__ volatile("movl %%fs:(%1), %0" : "=r"(word) : "r"(offset));
    return word;
}

/* Generated, by call id. */
struct function_info
{
    const char *name, *base_name;
    int since; /* 0 for a call that is no export */
    bool per_thread;
    void *address;
};

extern const struct function_info functions[CALL_COUNT];
/* NULL for a number that the headers lack. */
const char *result_name(CUresult result);

/* loader.c */
/* Returns a handle for unix calls, or 0 and in the line the reason. */
uint64_t load_wow64_unixlib(HMODULE module, struct line *failure);

/* calls.c */
extern struct attach_params32 attachment;
void open_driver(HMODULE module);
bool has_driver(void);
bool holds_loader_lock(void);
void sync_cuda_variables(void);
CUresult forward(struct call *call, size_t size);
CUresult refuse(unsigned int id, const char *reason);
void run_callback(struct callback32 *callback);

/* callback_threads.c */
void WINAPI serve_stream(CUstream stream);

/* thread_exit.c */
extern const void *const thread_exit_table[];
void send_thread_exit_notices(void);

/* handshake.c */
extern const void *const handshake_table[];

/* runtime_table.c */
extern const void *const runtime_table[];
