/* See steps.h. */

#include <stdio.h>

#include "common/inputs.h"
#include "monitor.h"
#include "steps.h"

void time_step(const char *name, void (*step)(void))
{
    start_monitor();
    for (uint64_t remaining = number_argument(0); remaining; remaining--)
    {
        double start = seconds_now();

        step();
        printf("%s %.6f\n", name, seconds_now() - start);
    }
    stop_monitor();
}
