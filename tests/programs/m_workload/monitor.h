/* M's window, which asks every GPU for its free memory five times a second, whatever else goes on. */

#ifndef M_WORKLOAD_MONITOR_H
#define M_WORKLOAD_MONITOR_H

void start_monitor(void);
void stop_monitor(void);

#endif
