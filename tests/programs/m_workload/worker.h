/* M's worker processes, as their parent sees them. */

#ifndef M_WORKLOAD_WORKER_H
#define M_WORKLOAD_WORKER_H

#include "common/child.h"

#define BLOCKS_PER_REQUEST 2

struct worker
{
    const char *name;
    struct child child;
    struct thread *listener;
    _Atomic double last_beat;
    double longest_silence;
};

struct pin_result
{
    int blocks;
    int status; /* from cudaPeekAtLastError */
};

/* Where M would wait for ever on a dead worker, these end the test. */
void start_worker(struct worker *worker, const char *name);
void ping_worker(struct worker *worker);
/* Asks for BLOCKS_PER_REQUEST blocks, which stay pinned for as long as the worker lives. */
struct pin_result pin_in_worker(struct worker *worker, uint64_t block_size);

/* Each waits for the process, and checks that its heart beat until then. */
void kill_worker(struct worker *worker);
void dismiss_worker(struct worker *worker);

#endif
