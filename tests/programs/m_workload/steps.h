/* Runs a step that is worth timing. */

#ifndef M_WORKLOAD_STEPS_H
#define M_WORKLOAD_STEPS_H

/* Runs it as often as the test's argument says, beside the monitor, and prints "NAME SECONDS" each time. */
void time_step(const char *name, void (*step)(void));

#endif
