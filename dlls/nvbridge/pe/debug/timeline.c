/* NVCUDA_TIMELINE: each call as an event in the JSON trace format, which Perfetto opens.
 *
 * The file is mapped, and is an array padded with blanks. Each thread fills a page of its own, in steps
 * that each leave valid JSON, so a kill at any instruction loses only the last event's later fields. */

#include <emmintrin.h>
#include <stdatomic.h>
#include <string.h>

#include "options.h"

#define MAX_BYTES (64 << 20)
#define PAGE_BYTES 4096
#define GROWTH_BYTES (64 * PAGE_BYTES)
#define MAX_RESERVE (4 * GROWTH_BYTES)
#define MAX_EVENT 320
#define STEP_BYTES sizeof(__m128i)

static CRITICAL_SECTION lock = STATIC_CRITICAL_SECTION;
static HANDLE file;
static struct mapped_file mapping = {.size = MAX_BYTES};
static WCHAR *stem;
static DWORD cursor_slot;
static double nanoseconds_per_tick;
static _Atomic size_t file_size, claimed; /* the closing bracket is the last byte of the file */
static atomic_bool started, stopped;

struct event
{
    size_t length, step_count;
    struct
    {
        size_t end;
        const char *closer; /* the quotes and braces that make the JSON valid up to this step */
    } steps[MAX_EVENT / 4];
    char text[MAX_EVENT + STEP_BYTES];
};

/* Laid out so that one load gives zeroes for a step's text, then the closer, then blanks. */
#define CLOSER(text) (&("\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0" text "                ")[STEP_BYTES])
#define MAX_RUN (STEP_BYTES - 4)

/* The step's text and its closer must fit STEP_BYTES. */
static inline void end_step(struct event *event, size_t length, const char *closer)
{
    event->steps[event->step_count].end = event->length += length;
    event->steps[event->step_count++].closer = closer;
}

#define ADD_STEP(event, literal, closer)                                                                     \
    (memcpy((event)->text + (event)->length, literal, sizeof(literal)),                                      \
     end_step(event, sizeof(literal) - 1, CLOSER(closer)))

/* Adds text inside a JSON string, where a step may end at any character. */
static void add_run(struct event *event, const char *text, const char *closer)
{
    size_t rest = 0;

    while ((event->text[event->length + rest] = text[rest])) rest++;
    for (size_t length; rest; rest -= length) end_step(event, length = min(rest, MAX_RUN), closer);
}

/* Avoids printf, which is slow and follows the locale. To keep each step valid JSON, the key is written with
 * the first digit, and the point with the decimals. */
static inline void add_number(struct event *event, const char *key, uint64_t value, bool in_thousandths)
{
    size_t key_length = strlen(key), count = 1;
    uint64_t whole = in_thousandths ? value / 1000 : value;
    char *digits = (char *)memcpy(event->text + event->length, key, key_length) + key_length;

    for (uint64_t rest = whole; rest >= 10; rest /= 10) count++;
    for (size_t i = count; i--; whole /= 10) digits[i] = (char)('0' + whole % 10);
    end_step(event, key_length + 1, CLOSER("}"));
    for (size_t rest = count - 1, length; rest; rest -= length)
        end_step(event, length = min(rest, MAX_RUN), CLOSER("}"));
    if (!in_thousandths) return;
    digits[count] = '.';
    for (size_t i = 3; i; i--, value /= 10) digits[count + i] = (char)('0' + value % 10);
    end_step(event, 4, CLOSER("}"));
}

static void describe(struct event *event, const struct call *call, api_status result, uint64_t start,
                     uint64_t end)
{
    int64_t since_load = start - get_clock()->start_ticks;
    const char *name = function_of(call)->name;
    struct line slot_name;

    if (slot_call(call))
    {
        slot_name.length = 0;
        add_call_name(&slot_name, call);
        name = slot_name.text;
    }
    event->length = event->step_count = 0;
    ADD_STEP(event, ",\n{\"ph\":\"X\"", "}");
    ADD_STEP(event, ",\"name\":\"", "\"}");
    add_run(event, name, CLOSER("\"}"));
    add_number(event, "\",\"pid\":", unixlib.unix_pid, false);
    add_number(event, ",\"tid\":", GetCurrentThreadId(), false);
    add_number(event, ",\"ts\":", (int64_t)(max(since_load, 0) * nanoseconds_per_tick), true);
    add_number(event, ",\"dur\":", (int64_t)(max((int64_t)(end - start), 0) * nanoseconds_per_tick), true);
    if (is_failure(call, result))
    {
        ADD_STEP(event, ",\"args\":{", "}}");
        ADD_STEP(event, "\"result\":\"", "\"}}");
        add_run(event, result_name(library_of(call), result), CLOSER("\"}}"));
        ADD_STEP(event, "\"}", "}");
    }
    ADD_STEP(event, "}", "");
}

/* Each step is one store, and may pad with blanks up to STEP_BYTES past the event. */
static void put_event(char *place, const struct event *event)
{
    for (size_t i = 0, start = 0; i < event->step_count; start = event->steps[i++].end)
    {
        __m128i text = _mm_loadu_si128((const void *)(event->text + start));
        __m128i rest =
            _mm_loadu_si128((const void *)(event->steps[i].closer - (event->steps[i].end - start)));

        *(volatile __m128i_u *)(place + start) = (text & _mm_cmpeq_epi8(rest, _mm_setzero_si128())) | rest;
    }
}

static void move_bracket(size_t new_size)
{
    volatile char *text = mapping.view;

    /* Perfetto can do without the bracket, for the one instruction that it is gone. */
    text[new_size - 1] = ' ';
    text[file_size - 1] = ' ';
    text[new_size - 1] = ']';
    file_size = new_size;
}

/* Writing claims the disk space: a full disk under a mapping would be a fault. Needs the lock. */
static bool grow(void)
{
    static char blanks[GROWTH_BYTES];
    DWORD size = min(GROWTH_BYTES - file_size % GROWTH_BYTES, MAX_BYTES - file_size), written = 0;

    if (!*blanks) memset(blanks, ' ', sizeof(blanks));
    SetLastError(ERROR_DISK_FULL);
    if (size) WriteFile(file, blanks, size, &written, &(OVERLAPPED){.Offset = file_size});
    if (written) move_bracket(file_size + written);
    return written;
}

static void stop(void)
{
    if (file_size == MAX_BYTES)
        ERR("the NVCUDA_TIMELINE file has reached its limit of %d MiB; later calls are left out",
            MAX_BYTES >> 20);
    else
        report_output_error("NVCUDA_TIMELINE", stem);
    stopped = true;
}

static char *claim_page(void)
{
    size_t start = atomic_fetch_add(&claimed, PAGE_BYTES), end = start + PAGE_BYTES;

    if (end > file_size)
    {
        EnterCriticalSection(&lock);
        while (end > file_size && !stopped)
            if (!grow()) stop();
        LeaveCriticalSection(&lock);
    }
    /* One thread makes room ahead, while the others go on. */
    else if (file_size - end < min(end, MAX_RESERVE) && TryEnterCriticalSection(&lock))
    {
        grow();
        LeaveCriticalSection(&lock);
    }
    return end <= file_size ? mapping.view + start : NULL;
}

static bool fits_page(const char *cursor, const struct event *event)
{
    return cursor && (uintptr_t)cursor % PAGE_BYTES + event->length + STEP_BYTES < PAGE_BYTES;
}

/* The first event has no comma, and must be in the file before any other. NULL for any later event. */
static char *put_first_event(struct event *event)
{
    char *place = NULL;

    EnterCriticalSection(&lock);
    if (!started && (place = claim_page()))
    {
        *event->text = ' ';
        put_event(++place, event);
    }
    started = true;
    LeaveCriticalSection(&lock);
    return place;
}

static void add_event(const struct call *call, api_status result, uint64_t start, uint64_t end)
{
    struct event event;
    char *cursor;

    describe(&event, call, result, start, end);
    if (started || !(cursor = put_first_event(&event)))
    {
        if (!fits_page(cursor = TlsGetValue(cursor_slot), &event)) cursor = claim_page();
        if (cursor) put_event(cursor, &event);
    }
    TlsSetValue(cursor_slot, cursor ? cursor + event.length : NULL);
}

api_status timeline_call(struct call *call, call_body body)
{
    uint64_t start = read_ticks();
    api_status result = body(call);

    if (!stopped) add_event(call, result, start, read_ticks());
    return result;
}

bool timeline_attach(void)
{
    if (!(stem = output_stem(L"NVCUDA_TIMELINE"))) return false;
    file_size = strlen("[]");
    nanoseconds_per_tick = 1e9 / get_clock()->ticks_per_second;
    if ((cursor_slot = TlsAlloc()) != TLS_OUT_OF_INDEXES && (file = create_output(stem, L"json")) &&
        write_all(file, "[]", file_size) && !wine_server_handle_to_fd(file, 0, &mapping.fd, NULL) &&
        !unix_call(unix_map_file, &mapping))
        return true;
    report_output_error("NVCUDA_TIMELINE", stem);
    if (file) CloseHandle(file);
    return false;
}

/* No other thread is left to write. */
void timeline_detach(void)
{
    stopped = true;
    for (mapping.size = file_size; mapping.size > 2 && mapping.view[mapping.size - 2] == ' ';) mapping.size--;
    move_bracket(mapping.size);
    unix_call(unix_trim_file, &mapping);
}
