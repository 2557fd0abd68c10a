/* NVCUDA_STATS: counters in a mapped file, so that they can be read during a hang and after a kill.
 * tools/nvcuda_setup/stats/reader.py reads this layout; a change needs a new version there too. */

#include <stdlib.h>
#include <string.h>

#include "options.h"

#define STATS_VERSION 1
#define THREADS 512
#define FAILURES 16
#define LANES 8

struct stats_function
{
    char name[64];
    LONG64 calls, failures, ticks;
};

struct stats_thread
{
    volatile LONG id;       /* 0 when unused */
    volatile uint32_t call; /* its call_id + 1, or 0 outside a call */
    volatile uint64_t start;
};

struct stats_failure
{
    uint32_t call, result, thread, padding;
    uint64_t ticks;
    char result_name[64];
};

struct stats_file
{
    char magic[8];
    uint32_t version, function_count, thread_count, failure_count;
    uint32_t windows_pid, unix_pid, exited;
    LONG failures_seen;
    struct clock clock;
    uint64_t device_bytes, device_peak, pinned_bytes, pinned_peak;
    struct stats_failure failures[FAILURES]; /* a ring */
    struct stats_thread threads[THREADS];
    struct stats_function functions[]; /* by call id; the lanes follow */
};

/* Extra counters, which the reader adds to those in stats_function. A lane has one writer: no atomics. */
struct lane_counter
{
    uint64_t calls, ticks;
};

#define FILE_SIZE                                                                                            \
    (sizeof(*stats) + call_count * (sizeof(*stats->functions) + LANES * sizeof(struct lane_counter)))

static struct stats_file *stats;
static volatile LONG lane_owners[LANES];

static void fill_header(struct stats_file *file)
{
    memcpy(file->magic, "nvcstats", sizeof(file->magic));
    file->version = STATS_VERSION;
    file->function_count = call_count;
    file->thread_count = THREADS;
    file->failure_count = FAILURES;
    file->windows_pid = GetCurrentProcessId();
    file->unix_pid = unixlib.unix_pid;
    file->clock = *get_clock();
}

/* Writing the whole file first claims its disk space: a full disk under a mapping would be a fault. */
static struct stats_file *write_and_map(HANDLE file)
{
    struct stats_file *blank = calloc(1, FILE_SIZE), *view = NULL;
    HANDLE mapping;

    if (!blank) return NULL;
    fill_header(blank);
    if (write_all(file, blank, FILE_SIZE) &&
        (mapping = CreateFileMappingW(file, NULL, PAGE_READWRITE, 0, 0, NULL)))
    {
        view = MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, 0);
        CloseHandle(mapping);
    }
    free(blank);
    return view;
}

bool stats_attach(void)
{
    WCHAR *stem = output_stem(L"NVCUDA_STATS");
    HANDLE file;

    if (!stem) return false;
    if (!(file = create_output(stem, L"stats")) || !(stats = write_and_map(file)))
        report_output_error("NVCUDA_STATS", stem);
    if (file && !stats)
        SetFileInformationByHandle(file, FileDispositionInfo, &(FILE_DISPOSITION_INFO){TRUE},
                                   sizeof(FILE_DISPOSITION_INFO));
    if (file) CloseHandle(file);
    free(stem);
    return stats;
}

bool keeps_stats(void)
{
    return stats;
}

void stats_add_library(const struct library *library)
{
    struct stats_function *rows = stats->functions + library->first_id;

    for (size_t i = 0; i < library->function_count; i++)
        lstrcpynA(rows[i].name, library->functions[i].name, sizeof(rows[i].name));
}

void stats_detach(void)
{
    stats->exited = true;
}

void stats_thread_detach(void)
{
    LONG id = GetCurrentThreadId();

    for (size_t i = 0; stats && i < THREADS; i++)
        if (stats->threads[i].id == id) stats->threads[i].id = 0;
    InterlockedCompareExchange(&lane_owners[id / 4 % LANES], 0, id);
}

static bool claim(volatile LONG *owner, LONG id)
{
    return *owner == id || (!*owner && !InterlockedCompareExchange(owner, id, 0));
}

static struct stats_thread *find_thread(ULONG id)
{
    static struct stats_thread overflow;

    for (ULONG i = 0; i < THREADS; i++)
        if (claim(&stats->threads[(id / 4 + i) % THREADS].id, id))
            return &stats->threads[(id / 4 + i) % THREADS];
    return &overflow;
}

static void add_call(ULONG thread, uint32_t call, uint64_t ticks)
{
    ULONG lane = thread / 4 % LANES;
    struct lane_counter *lanes = (void *)(stats->functions + call_count);

    if (claim(&lane_owners[lane], thread))
    {
        lanes[lane * call_count + call].calls++;
        lanes[lane * call_count + call].ticks += ticks;
        return;
    }
    InterlockedIncrement64(&stats->functions[call].calls);
    InterlockedAdd64(&stats->functions[call].ticks, (LONG64)ticks);
}

static void record_failure(const struct call *call, api_status result)
{
    struct stats_failure *failure =
        &stats->failures[(ULONG)(InterlockedIncrement(&stats->failures_seen) - 1) % FAILURES];

    InterlockedIncrement64(&stats->functions[call->id].failures);
    *failure = (struct stats_failure){
        .call = call->id, .result = result, .thread = GetCurrentThreadId(), .ticks = read_ticks()};
    lstrcpynA(failure->result_name, result_name(library_of(call), result), sizeof(failure->result_name));
}

api_status stats_call(struct call *call, call_body body)
{
    ULONG id = GetCurrentThreadId();
    struct stats_thread *thread = find_thread(id);
    uint64_t start = read_ticks(), outer_start = thread->start;
    uint32_t outer_call = thread->call;
    api_status result;

    thread->start = start;
    thread->call = call->id + 1;
    result = body(call);
    add_call(id, call->id, read_ticks() - start);
    if (result && is_failure(call, result)) record_failure(call, result);
    thread->call = outer_call;
    thread->start = outer_start;
    return result;
}

void stats_memory(uint64_t device_bytes, uint64_t pinned_bytes)
{
    if (!stats) return;
    stats->device_bytes = device_bytes;
    stats->device_peak = max(stats->device_peak, device_bytes);
    stats->pinned_bytes = pinned_bytes;
    stats->pinned_peak = max(stats->pinned_peak, pinned_bytes);
}
