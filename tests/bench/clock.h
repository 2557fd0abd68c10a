/* Clocks for the benchmark, in nanoseconds. */

#ifndef NVCUDA_BENCH_CLOCK_H
#define NVCUDA_BENCH_CLOCK_H

#ifdef _WIN32
#include <windows.h>

static inline double now_ns(void)
{
    LARGE_INTEGER counter, frequency;

    QueryPerformanceCounter(&counter);
    QueryPerformanceFrequency(&frequency);
    return counter.QuadPart * 1e9 / frequency.QuadPart;
}
#else
#include <time.h>

static inline double now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e9 + now.tv_nsec;
}
#endif

#endif
