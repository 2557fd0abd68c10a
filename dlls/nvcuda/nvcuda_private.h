/* What the files of the PE side share. */

#ifndef NVCUDA_PRIVATE_H
#define NVCUDA_PRIVATE_H

#include "transport.h"

#include "debug.h"
#include "functions.h"
#include "pe_calls.h"

#define UNUSED __attribute__((unused))
#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))

/* Every lock is a critical section: at exit, Wine lets a thread past one whose owner was killed. */
#define STATIC_CRITICAL_SECTION                                                                              \
    {                                                                                                        \
        (void *)-1, -1, 0, 0, 0, 0                                                                           \
    }

/* A pointer that fails this goes to the driver untouched, which then gives its own answer. */
#define IS_READABLE(pointer) ((pointer) && !IsBadReadPtr(pointer, sizeof(*(pointer))))

/* errors.c */
bool first_time(enum call_id id);
CUresult refuse(struct call *call);
/* Clears the call's outputs, logs the cause, and returns CUDA_ERROR_NOT_SUPPORTED. */
CUresult refuse_because(struct call *call, const char *cause);

/* text.c: each returns a block for free(), or NULL */
WCHAR *widen(UINT code_page, const char *text);
char *narrow(UINT code_page, const WCHAR *text);
/* A variable's value without the blanks and quotes that scripts leave around it; NULL if empty. */
WCHAR *read_setting(const WCHAR *name);

/* paths.c: each returns a block for free(), or NULL */
char *unix_path(const WCHAR *path);
char *unix_path_from_ansi(const char *path);
char *ansi_path_from_unix(const char *path);

/* environment.c */
void sync_environment(void);

/* pinned.c */
void return_vanished_pinned_memory(void);

/* contexts.c */
/* False once the block at the address is gone, as after the end of its context. */
bool driver_knows_address(uint64_t address);

/* callbacks/stubs.c */
void run_callback(struct callback *callback);

#endif
