/* The debugging aids. Each *_attach() reads its setting, and says whether the aid is on. */

#ifndef NVCUDA_AIDS_H
#define NVCUDA_AIDS_H

#include "watch.h"

#include "block_table.h"

/* watch.c */
/* What a private slot returns need not be a CUresult at all. */
bool returns_curesult(const struct call *call);
/* NOT_READY is an answer. */
bool is_failure(const struct call *call, CUresult result);
const char *result_name(CUresult result);
/* Brackets the calls that an aid makes into the driver. */
void begin_calls_of_aid(void);
void end_calls_of_aid(void);

/* arguments.c */
size_t readable_bytes(const void *data);
uint64_t read_integer(const void *address, size_t size);
uint64_t argument_value(const struct call *call, const struct param_info *param);
/* The argument with that name, or the fallback. */
uint64_t named_argument(const struct call *call, const char *name, uint64_t fallback);

/* trace.c */
void trace_entry(const struct call *call);
void trace_return(const struct call *call, CUresult result);
void warn_of_failure(const struct call *call, CUresult result);

/* clock.c */
struct clock
{
    uint64_t start_ticks, ticks_per_second;
    double start_time; /* seconds since 1970 */
};
const struct clock *get_clock(void);
#define read_ticks() __builtin_ia32_rdtsc()

/* output_files.c */
/* Creates the folder that the variable names. Returns FOLDER\PROGRAM-PID, or NULL if unset or unusable. */
WCHAR *output_stem(const WCHAR *variable);
/* Creates STEM.EXTENSION, or STEM-N.EXTENSION if an earlier run left that. NULL on failure. */
HANDLE create_output(const WCHAR *stem, const char *extension);
bool write_all(HANDLE file, const void *data, size_t size);
void report_output_error(const char *variable, const WCHAR *path);
bool read_switch(const WCHAR *variable);

/* stats.c */
bool stats_attach(void);
void stats_detach(void);
void stats_thread_detach(void);
CUresult count_call(struct call *call, call_body body);
void stats_memory(uint64_t device_bytes, uint64_t pinned_bytes);

/* timeline.c */
bool timeline_attach(void);
void timeline_detach(void);
CUresult chart_call(struct call *call, call_body body);

/* allocations.c */
enum block_kind
{
    DEVICE_BLOCK,
    PINNED_BLOCK
};

#define FREED_HISTORY 4096

struct freed_block
{
    struct block block; /* the tag is its kind */
    uint64_t time_ms;
    DWORD thread;
    bool with_context;
};

struct allocations
{
    CRITICAL_SECTION lock;
    struct block_table live;
    uint64_t bytes[2]; /* by kind */
    uint64_t freed_count;
    struct freed_block freed[FREED_HISTORY]; /* a ring */
};

extern struct allocations allocations;
bool changes_allocations(const struct call *call);
CUresult track_allocations(struct call *call);
void forget_vanished_allocations(void);

/* pointer_check.c */
void explain_pointers(const struct call *call);

/* image_loads.c */
bool image_loads_attach(void);
bool handles_image(const struct call *call);
CUresult watch_image_call(struct call *call);

/* libraries.c */
/* If the failure is that of a library which the driver loads lazily, says what is wrong with its image. */
void explain_lazy_load(const struct call *call, CUresult result);

#endif
