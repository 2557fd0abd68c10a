/* Prints the milliseconds and the MiB that it takes from loading the driver to the first allocation. */

#include "late_binding.h"

#include "clock.h"

#ifdef _WIN32
#include <psapi.h>

static double resident_mib(void)
{
    PROCESS_MEMORY_COUNTERS counters = {0};

    GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof(counters));
    return counters.WorkingSetSize / 1048576.0;
}
#else
static double resident_mib(void)
{
    FILE *file = fopen("/proc/self/statm", "rb");
    char text[128] = "", *second;

    MUST(file && fgets(text, sizeof(text), file) ? CUDA_SUCCESS : CUDA_ERROR_FILE_NOT_FOUND);
    fclose(file);
    strtod(text, &second);
    return strtod(second, NULL) / 256;
}
#endif

int main(void)
{
    double memory = resident_mib(), start = now_ns(), end;
    CUdeviceptr block;

    start_late();
    MUST(LATE(cuMemAlloc_v2)(&block, 4096));
    end = now_ns();
    printf("%f %f\n", (end - start) / 1e6, resident_mib() - memory);
    return 0;
}
