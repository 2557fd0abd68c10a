/* Helpers for all PE code: the unix library, text, paths, settings, process ids and pages. */

#pragma once

#include "wine_imports.h"

#include "log.h"
#include "map.h"
#include "unixlib.h"

/* Every lock is a critical section: at exit, Wine lets a thread past one whose owner was killed.
 * Without debug information, Wine 8 would wait for it in the wineserver. */
static UNUSED RTL_CRITICAL_SECTION_DEBUG lock_debug_info;
#define STATIC_CRITICAL_SECTION                                                                              \
    {                                                                                                        \
        &lock_debug_info, -1, 0, 0, 0, 1000                                                                  \
    }

/* Wrappers pass an unreadable pointer on untouched, so that the driver gives its own error. */
#define IS_READABLE(pointer) ((pointer) && !IsBadReadPtr(pointer, sizeof(*(pointer))))
/* Points an argument at a copy of its struct, since the program's may be read-only or in use on another
 * thread. False if it cannot be read. */
#define POINT_AT_COPY(argument, copy) (IS_READABLE(argument) && ((copy) = *(argument), (argument) = &(copy)))

/* unixlib_handle.c: each returns a handle for unix calls, or 0 */
uint64_t load_as_builtin(HMODULE module);
uint64_t load_beside(const WCHAR *file, const WCHAR *library_name);

/* unixlib_loader.c */
extern uint64_t unixlib_handle;
extern struct attach_params unixlib;
void load_unixlib(HMODULE module);
NTSTATUS unix_call(enum unix_service service, void *params);

/* text.c: each returns a block for free(), or NULL */
WCHAR *widen(UINT code_page, const char *text);
char *narrow(UINT code_page, const WCHAR *text);

/* paths.c: each returns a block for free(), or NULL */
/* Concatenates the two, and turns the backslashes in rest into slashes. */
char *append_path(const char *folder, const char *rest);
char *unix_path(const WCHAR *path);
char *ansi_path_from_unix(const char *path);

/* settings.c */
/* A variable's value without the blanks and quotes that scripts leave, for free(); NULL if empty. */
WCHAR *read_setting(const WCHAR *name);
/* The variable's bytes in the Unix environment that the process started with, or NULL. */
const char *unix_variable(const char *name);
/* True if the text does not survive Wine's conversion to UTF-16, as with accents under LC_ALL=C. */
bool locale_mangles(const char *unix_text);
/* Expands a leading ~ to HOME, for free(). NULL if the path has no such ~. */
char *expand_home(const char *path);

/* environment.c */
/* Copies the Windows variables whose names start with prefix, but not with exception (which may be NULL), to
 * the Unix environment. Those in path_variables, which ends with NULL, become Unix paths. */
void sync_environment(const char *prefix, const char *exception, const char *const *path_variables);

/* process_ids.c */
void publish_process_id(void);
/* A process that has not loaded the bridge keeps its Linux id. */
DWORD windows_process_id(DWORD linux_id);
DWORD linux_process_id(DWORD windows_id);
/* The process's Linux id outside its PID namespace. 0 if it has no such id, or cannot find it out. */
DWORD outer_process_id(DWORD windows_id);

/* kernel_output.c */
void write_kernel_output(void);

/* pages.c */
/* Reads or writes the byte; the program's handlers get any exception. False if Wine has not mapped it. */
bool touch_page(void *address, bool is_write);
/* Makes the write-watched pages that the range starts with writable. */
void lift_write_watch(void *address, size_t size);

/* sweep.c */
struct block
{
    uint64_t address, size;
    uint32_t tag; /* chosen by the map's owner; tells a new block from an old one at the same address */
};

/* Calls drop(), under the lock, for each block in the map that is gone. exists() runs without the lock. */
void sweep_blocks(const struct map *blocks, CRITICAL_SECTION *lock, bool (*exists)(uint64_t address),
                  void (*drop)(uint64_t address));
