/* NVCUDA_TIMELINE: each call as an event in the JSON trace format, which Perfetto opens. */

#include <stdlib.h>

#include "aids.h"

#define MAX_BYTES (64 << 20)

static CRITICAL_SECTION lock = STATIC_CRITICAL_SECTION;
static HANDLE volatile file;
static WCHAR *stem;
static DWORD closing_bracket = 1; /* its offset */

bool timeline_attach(void)
{
    if (!(stem = output_stem(L"NVCUDA_TIMELINE"))) return false;
    get_clock();
    if ((file = create_output(stem, "json")) && write_all(file, "[]", 2)) return true;
    report_output_error("NVCUDA_TIMELINE", stem);
    if (file) CloseHandle(file);
    return false;
}

/* Each event overwrites the closing bracket and brings its own, so the file is whole after any kill. */
static bool append(const struct line *event)
{
    const char *text = event->text + (closing_bracket == 1); /* the first has no comma */
    DWORD length = event->text + event->length - text, written = 0;

    if (closing_bracket + length > MAX_BYTES)
    {
        ERR("the NVCUDA_TIMELINE file has reached its limit of %d MiB; later calls are left out",
            MAX_BYTES >> 20);
        return false;
    }
    if (WriteFile(file, text, length, &written, &(OVERLAPPED){.Offset = closing_bracket}) &&
        written == length)
    {
        closing_bracket += length - 1;
        return true;
    }
    if (written) SetLastError(ERROR_DISK_FULL);
    report_output_error("NVCUDA_TIMELINE", stem);
    WriteFile(file, "]", 1, &written, &(OVERLAPPED){.Offset = closing_bracket});
    SetEndOfFile(file);
    return false;
}

static void add_event(const struct call *call, CUresult result, uint64_t start, uint64_t end)
{
    const struct clock *clock = get_clock();
    double microseconds_per_tick = 1e6 / clock->ticks_per_second;
    struct line event = {0};

    if (!file) return;
    line_add(&event, ",\n{\"ph\":\"X\",\"name\":\"");
    add_call_name(&event, call);
    line_add(&event, "\",\"pid\":%d,\"tid\":%lu,\"ts\":%.3f,\"dur\":%.3f", unixlib.unix_pid,
             GetCurrentThreadId(), (int64_t)(start - clock->start_ticks) * microseconds_per_tick,
             (end - start) * microseconds_per_tick);
    if (is_failure(call, result)) line_add(&event, ",\"args\":{\"result\":\"%s\"}", result_name(result));
    line_add(&event, "}]");

    EnterCriticalSection(&lock);
    if (file && !append(&event))
    {
        CloseHandle(file);
        file = NULL;
    }
    LeaveCriticalSection(&lock);
}

CUresult chart_call(struct call *call, call_body body)
{
    uint64_t start = read_ticks();
    CUresult result = body(call);

    add_event(call, result, start, read_ticks());
    return result;
}
