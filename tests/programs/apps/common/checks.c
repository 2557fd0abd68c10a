/* See checks.h. */

#include <math.h>
#include <stdint.h>

#include "checks.h"

void check_status(const char *file, int line, const char *call, int status, int expected)
{
    winetest_check(file, line, status == expected, "%s returned %d, not %d\n", call, status, expected);
}

void must_succeed(const char *file, int line, const char *call, int status)
{
    check_status(file, line, call, status, 0);
    if (status) exit(1);
}

void expect_close(const char *name, const float *actual, const double *expected, size_t count,
                  double tolerance)
{
    double largest = 0;
    size_t i;

    for (i = 0; i < count; i++) largest = fmax(largest, fabs(expected[i]));
    require(largest > 0, "%s: nothing but zeros is expected\n", name);
    for (i = 0; i < count && fabs(actual[i] - expected[i]) <= tolerance * largest;) i++;
    ok(i == count, "%s[%zu] is %.9g, not %.9g (the largest is %g)\n", name, i, i < count ? actual[i] : 0.0,
       i < count ? expected[i] : 0.0, largest);
}

void observe_bytes(const char *name, const void *bytes, size_t size)
{
    uint64_t hash = 0xcbf29ce484222325; /* FNV-1a */

    for (size_t i = 0; i < size; i++) hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
    observe("%s = %zu bytes, hash %016llx", name, size, (unsigned long long)hash);
}
