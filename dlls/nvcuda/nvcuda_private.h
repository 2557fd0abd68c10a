/* What the files of the PE side share. */

#ifndef NVCUDA_PRIVATE_H
#define NVCUDA_PRIVATE_H

#include "transport.h"

#include "debug.h"
#include "functions.h"
#include "pe_calls.h"

#define UNUSED __attribute__((unused))
#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))

/* Every lock is a critical section: at exit, Wine lets a thread past one whose owner was killed.
 * Without debug information, Wine 8 would wait for it in the wineserver. */
extern RTL_CRITICAL_SECTION_DEBUG lock_debug_info;
#define STATIC_CRITICAL_SECTION                                                                              \
    {                                                                                                        \
        &lock_debug_info, -1, 0, 0, 0, 1000                                                                  \
    }

/* A pointer that fails this goes to the driver untouched, which then gives its own answer. */
#define IS_READABLE(pointer) ((pointer) && !IsBadReadPtr(pointer, sizeof(*(pointer))))

/* errors.c */
void add_call_name(struct line *line, const struct call *call);
bool first_time(enum call_id id);
CUresult refuse(struct call *call);
/* Clears the call's outputs, logs the cause, and returns CUDA_ERROR_NOT_SUPPORTED. */
CUresult refuse_because(struct call *call, const char *cause);

/* text.c: each returns a block for free(), or NULL */
WCHAR *widen(UINT code_page, const char *text);
char *narrow(UINT code_page, const WCHAR *text);

/* settings.c */
/* A variable's value without the blanks and quotes that scripts leave around it, for free(); NULL if empty.
 */
WCHAR *read_setting(const WCHAR *name);
/* Its bytes in the Unix environment, or NULL. */
const char *unix_variable(const char *name);
/* True if Windows code sees another text, as it does for accents under LC_ALL=C. */
bool locale_mangles(const char *unix_text);
/* The Unix path for one that starts with ~, for free(); NULL for any other. */
char *expand_home(const char *path);

/* paths.c: each returns a block for free(), or NULL */
/* With the backslashes of the rest as slashes. */
char *append_path(const char *folder, const char *rest);
char *unix_path(const WCHAR *path);
char *unix_path_from_ansi(const char *path);
char *ansi_path_from_unix(const char *path);

/* proc_address.c */
bool is_windows_only(const char *symbol);

/* exports.c */
void hide_missing_exports(HMODULE module);

/* kernel_output.c */
void write_kernel_output(void);

/* write_watch.c */
/* Makes the write-watched pages that the range starts with writable. False if there are none. */
bool lift_write_watch(void *address, size_t size);

/* environment.c */
void sync_environment(void);

/* pinned.c */
void return_vanished_pinned_memory(void);

/* contexts.c */
/* False once the block at the address is gone, as after the end of its context. */
bool driver_knows_address(uint64_t address);

/* callbacks/workers.c */
/* Forwards a call after which the driver's own threads may need a Windows thread. */
CUresult forward_with_worker(struct call *call);

/* callbacks/stubs.c */
void run_callback(struct callback *callback);

#endif
