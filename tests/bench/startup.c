/* Prints the milliseconds and the MiB that it takes from loading the driver to the first allocation. */

#include "late_binding.h"

int main(void)
{
    double memory = resident_bytes(), start = seconds_now(), end;
    CUdeviceptr block;

    start_late();
    MUST(LATE(cuMemAlloc_v2)(&block, 4096));
    end = seconds_now();
    printf("%f %f\n", (end - start) * 1e3, (resident_bytes() - memory) / (1 << 20));
    return 0;
}
