/* Times calls by the time stamp counter. Wine's clocks are unix calls, which cost more than a cheap call. */

#include "options.h"

#define CALIBRATION_MS 10
#define SECONDS_FROM_1601_TO_1970 11644473600.0

struct reading
{
    uint64_t ticks;
    LARGE_INTEGER counter;
};

/* Reads both clocks a few times, and keeps the pair that lies closest together. */
static struct reading read_both(void)
{
    struct reading best = {0};
    uint64_t best_gap = UINT64_MAX;

    for (int i = 0; i < 5; i++)
    {
        struct reading reading = {.ticks = read_ticks()};
        uint64_t gap;

        QueryPerformanceCounter(&reading.counter);
        if ((gap = read_ticks() - reading.ticks) >= best_gap) continue;
        best_gap = gap;
        best = reading;
    }
    return best;
}

/* First called from DllMain. */
const struct clock *get_clock(void)
{
    static struct clock clock;
    struct reading first, last;
    LARGE_INTEGER frequency;
    ULARGE_INTEGER now;

    if (clock.ticks_per_second) return &clock;
    first = read_both();
    Sleep(CALIBRATION_MS);
    last = read_both();
    GetSystemTimePreciseAsFileTime((FILETIME *)&now);
    QueryPerformanceFrequency(&frequency);
    clock.start_ticks = last.ticks;
    clock.start_time = now.QuadPart / 1e7 - SECONDS_FROM_1601_TO_1970;
    clock.ticks_per_second = (double)(last.ticks - first.ticks) * frequency.QuadPart /
                             (last.counter.QuadPart - first.counter.QuadPart);
    return &clock;
}
