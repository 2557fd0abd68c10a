/* Allocates 8 GB and round-trips data past 4 GiB. */

#include <string.h>

#include "late_binding.h"

#define SIZE 8000000000ull
#define WRAP (1ull << 32)

int main(void)
{
    char name[256] = "", sent[] = "whole 64-bit sizes", decoy[] = "cut to 32 bits",
         received[sizeof(sent)] = "";
    size_t before = 0, after = 0, total;
    CUdeviceptr block = 0, last;

    start_late();
    MUST(LATE(cuDeviceGetName)(name, sizeof(name), 0));
    MUST(LATE(cuMemGetInfo_v2)(&before, &total));
    MUST(LATE(cuMemAlloc_v2)(&block, SIZE));
    MUST(LATE(cuMemGetInfo_v2)(&after, &total));
    last = block + SIZE - sizeof(sent);
    MUST(LATE(cuMemcpyHtoD_v2)(last, sent, sizeof(sent)));
    MUST(LATE(cuMemcpyHtoD_v2)(last - WRAP, decoy, sizeof(decoy)));
    MUST(LATE(cuMemcpyDtoH_v2)(received, last, sizeof(received)));
    printf("%s: 8 GB took %.2f GB, and their last bytes read back as \"%s\"\n", name, (before - after) / 1e9,
           received);
    return before - after < SIZE || strcmp(sent, received) != 0;
}
