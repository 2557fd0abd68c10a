/* Calls into a Linux library, and back from it. */

#pragma once

#include "transport.h"

/* libraries.c */
/* In load order, guarded by the loader lock. Two copies of one DLL are listed separately. */
extern struct library *attached_libraries;
struct library *library_of(const struct call *call);
const struct function_info *function_of(const struct call *call);
/* The DLL's function that has this number in the policy's numbering, or NULL. */
void *function_numbered(const struct library *library, uint64_t number);
/* Returns the status, after reporting any error to the library's on_error. For errors that we raise. */
api_status own_error(const struct library *library, api_status status);
/* NULL if the Linux library lacks the function. */
void *native_function(uint32_t id);
/* A System V entry point that routes a Linux caller through the function's PE wrapper, or NULL. */
void *linux_entry(uint32_t id);
/* NULL unless the call is into a private table. */
const struct private_slot_params *slot_call(const struct call *call);
void add_call_name(struct line *line, const struct call *call);
/* NULL for a value that has no name. */
const char *enum_name(const struct enum_name *names, int value);

/* arguments.c */
#define FOR_EACH_PARAM(function)                                                                             \
    for (const struct param_info *param = (function)->params;                                                \
         param < (function)->params + (function)->param_count; param++)
uint64_t read_integer(const void *address, size_t size);
uint64_t argument_value(const struct call *call, const struct param_info *param);
/* These give NULL or 0 if the function has no argument with that role. */
const struct param_info *find_param(const struct call *call, int role);
void *argument_place(struct call *call, int role);
uint64_t get_argument(const struct call *call, int role);

/* refusals.c */
api_status refuse(struct call *call);
void log_rejection(const struct call *call, const char *format, ...) PRINTF_LIKE(2, 3);
/* Logs the cause, given as for printf, and yields the error. A macro, so that clang-tidy sees the value. */
#define reject(call, error, ...) (log_rejection(call, __VA_ARGS__), (error))
/* Clears the call's outputs, logs the cause, and returns the library's error. */
api_status refuse_because(struct call *call, const char *cause);

/* path_arguments.c */
/* Points *path at its Unix form, and returns the block to free(). NULL if the path was not converted. */
char *convert_path_argument(const struct call *call, const char **path);
/* Likewise, for a path that is given as wide text. */
char *convert_wide_path(const struct call *call, const WCHAR *wide, const char **path);
api_status forward_with_paths(struct call *call);

/* trampolines.c */
/* Replaces the Windows function at *function with its trampoline, which the driver can call; NULL stays. */
api_status use_trampoline(const struct call *call, void *function);
/* Replaces a trampoline at *function with its Windows function. Any other value stays. */
void restore_function(void *function);
void run_callback(struct callback *callback);

/* callback_threads.c */
/* As use_trampoline(), for a function that the driver may call on a thread of its own. */
api_status use_async_trampoline(const struct call *call, void *function);
/* Forwards a call after which the driver's own threads may need a Windows thread. */
api_status forward_with_callback_thread(struct call *call);
api_status forward_with_callback(struct call *call);
/* Forwards a call that may put callbacks into a queue that the program can wait for. */
api_status forward_to_queue(struct call *call, void *queue, bool (*is_busy)(void *queue));

/* pinned.c */
api_status forward_pinning(struct call *call);
api_status forward_unpinning(struct call *call);
/* Returns to the budget each pinned block that no longer exists, as after the end of a context. */
void return_vanished_pinned_memory(bool (*exists)(uint64_t address));

/* exports.c */
void hide_missing_exports(struct library *library);
