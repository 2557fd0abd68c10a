/* NVCUDA_TIMELINE: each call as an event in the JSON trace format, which Perfetto opens.
 *
 * The file is mapped, and is an array padded with blanks. Each thread fills a page of its own, in steps
 * that each leave valid JSON, so a kill at any instruction loses only the last event's later fields. */

#include <emmintrin.h>
#include <stdlib.h>
#include <string.h>

#include "aids.h"

#define MAX_BYTES (64 << 20)
#define PAGE_BYTES 4096
#define GROWTH_BYTES (64 * PAGE_BYTES)
#define MAX_EVENT 320
#define STEP_BYTES sizeof(__m128i)

static CRITICAL_SECTION lock = STATIC_CRITICAL_SECTION;
static HANDLE file;
static struct mapped_file mapping = {.size = MAX_BYTES};
static WCHAR *stem;
static DWORD cursor_slot;
static double nanoseconds_per_tick;
static size_t file_size, claimed; /* the closing bracket is the last byte of the file */
static volatile bool stopped;

struct event
{
    size_t length, step_count;
    struct
    {
        size_t end;
        const char *closer; /* makes the text up to there valid */
    } steps[MAX_EVENT / 4];
    char text[MAX_EVENT + STEP_BYTES];
};

/* The closer and the text must fit one step. */
static inline void add_step(struct event *event, const char *text, size_t length, const char *closer)
{
    memcpy(event->text + event->length, text, length);
    event->steps[event->step_count].end = event->length += length;
    event->steps[event->step_count++].closer = closer;
}

#define ADD_STEP(event, literal, closer) add_step(event, literal, sizeof(literal) - 1, closer)

/* Inside a string or a number, where a cut is harmless. */
static void add_run(struct event *event, const char *text, const char *closer)
{
    for (size_t rest = strlen(text), length; rest; rest -= length, text += length)
        add_step(event, text, length = min(rest, STEP_BYTES - 4), closer);
}

/* Not with printf, which is slow and follows the program's locale. The key goes with the first digit. */
static void add_number(struct event *event, const char *key, uint64_t value, bool in_thousandths)
{
    char digits[24] = "", *first = digits + sizeof(digits) - 1;

    for (int place = 0; value || place <= (in_thousandths ? 3 : 0); place++, value /= 10)
    {
        if (in_thousandths && place == 3) *--first = '.';
        *--first = '0' + value % 10;
    }
    memcpy(event->text + event->length, key, strlen(key));
    event->length += strlen(key);
    add_step(event, first++, 1, "}");
    for (size_t rest = strlen(first), length; rest; rest -= length, first += length)
        add_step(event, first, length = rest > STEP_BYTES - 4 ? 8 : rest, "}");
}

static void describe(struct event *event, const struct call *call, CUresult result, uint64_t start,
                     uint64_t end)
{
    int64_t since_load = start - get_clock()->start_ticks;
    const char *name = functions[call->id].name;
    struct line slot_name;

    if (call->id == call_private_slot)
    {
        slot_name.length = 0;
        add_call_name(&slot_name, call);
        name = slot_name.text;
    }
    event->length = event->step_count = 0;
    ADD_STEP(event, ",\n{\"ph\":\"X\"", "}");
    ADD_STEP(event, ",\"name\":\"", "\"}");
    add_run(event, name, "\"}");
    add_number(event, "\",\"pid\":", unixlib.unix_pid, false);
    add_number(event, ",\"tid\":", GetCurrentThreadId(), false);
    add_number(event, ",\"ts\":", (int64_t)(max(since_load, 0) * nanoseconds_per_tick), true);
    add_number(event, ",\"dur\":", (int64_t)(max((int64_t)(end - start), 0) * nanoseconds_per_tick), true);
    if (is_failure(call, result))
    {
        ADD_STEP(event, ",\"args\":{", "}}");
        ADD_STEP(event, "\"result\":\"", "\"}}");
        add_run(event, result_name(result), "\"}}");
        ADD_STEP(event, "\"}", "}");
    }
    ADD_STEP(event, "}", "");
}

/* Each step is one store, and may pad with blanks up to STEP_BYTES past the event. */
static void put_event(char *place, const struct event *event)
{
    static const char blanks[] = "                ";
    size_t start = 0;

    for (size_t i = 0; i < event->step_count; start = event->steps[i++].end)
    {
        char step[2 * STEP_BYTES], *end = step + event->steps[i].end - start;

        memcpy(step, event->text + start, STEP_BYTES);
        memcpy(end, blanks, STEP_BYTES);
        for (const char *closer = event->steps[i].closer; *closer;) *end++ = *closer++;
        *(volatile __m128i_u *)(place + start) = _mm_loadu_si128((const __m128i_u *)step);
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

/* Writing claims the disk space: a full disk under a mapping would be a fault. */
static bool grow(void)
{
    static char blanks[GROWTH_BYTES];
    DWORD size = min(GROWTH_BYTES - file_size % GROWTH_BYTES, MAX_BYTES - file_size), written = 0;

    if (!size)
    {
        ERR("the NVCUDA_TIMELINE file has reached its limit of %d MiB; later calls are left out",
            MAX_BYTES >> 20);
        return false;
    }
    memset(blanks, ' ', size);
    SetLastError(ERROR_DISK_FULL);
    WriteFile(file, blanks, size, &written, &(OVERLAPPED){.Offset = file_size});
    if (written) move_bracket(file_size + written);
    if (file_size >= claimed + PAGE_BYTES) return true;
    report_output_error("NVCUDA_TIMELINE", stem);
    return false;
}

static char *claim_page(void)
{
    char *page = NULL;

    if (!stopped && (file_size >= claimed + PAGE_BYTES || grow()))
    {
        page = mapping.view + claimed;
        claimed += PAGE_BYTES;
    }
    stopped = !page;
    return page;
}

static bool fits_page(const char *cursor, const struct event *event)
{
    return cursor && (uintptr_t)cursor % PAGE_BYTES + event->length + STEP_BYTES < PAGE_BYTES;
}

static void add_event(const struct call *call, CUresult result, uint64_t start, uint64_t end)
{
    char *cursor = TlsGetValue(cursor_slot);
    struct event event;

    describe(&event, call, result, start, end);
    if (fits_page(cursor, &event))
        put_event(cursor, &event);
    else
    {
        EnterCriticalSection(&lock);
        if ((cursor = claim_page()) == mapping.view)
        {
            *event.text = ' '; /* the first has no comma, and must be there before any other */
            cursor++;
        }
        if (cursor) put_event(cursor, &event);
        LeaveCriticalSection(&lock);
    }
    TlsSetValue(cursor_slot, cursor ? cursor + event.length : NULL);
}

CUresult chart_call(struct call *call, call_body body)
{
    uint64_t start = read_ticks();
    CUresult result = body(call);

    if (!stopped) add_event(call, result, start, read_ticks());
    return result;
}

bool timeline_attach(void)
{
    if (!(stem = output_stem(L"NVCUDA_TIMELINE"))) return false;
    nanoseconds_per_tick = 1e9 / get_clock()->ticks_per_second;
    if ((cursor_slot = TlsAlloc()) != TLS_OUT_OF_INDEXES && (file = create_output(stem, "json")) &&
        write_all(file, "[]", file_size = 2) && !wine_server_handle_to_fd(file, 0, &mapping.fd, NULL) &&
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
