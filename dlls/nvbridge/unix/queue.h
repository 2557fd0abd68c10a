/* Hands work from a poster to a worker while the poster waits.
 *
 * It takes no lock and waits only on futexes: ExitProcess kills a worker at any instruction, and Wine 8.0
 * crashes when it kills one inside pthread_cond_wait(). */

#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Waking a sleeping thread takes longer than a whole native callback, so both sides spin first. */
#define QUEUE_SPIN_NS 100000

struct doorbell
{
    atomic_uint rings, sleepers;
};

struct ticket;

/* Travels inside the ticket, so that a hand-over moves one cache line. */
#define QUEUE_WORK_SIZE 48

/* All zeroes is an empty queue. */
struct queue
{
    /* What is written for every ticket has a cache line of its own. */
    _Alignas(64) struct doorbell bell;
    atomic_uint spinners;
    char rest_of_line[52];
    struct ticket *_Atomic tickets; /* reused and never freed: one for each poster that waited at once */
    atomic_bool closed;
    atomic_int awake;                  /* workers that spin or work */
    atomic_int crowd;                  /* posters that use another ticket than the first */
    atomic_int poster_cpu, worker_cpu; /* where each side last ran */
};

/* Returns when a worker has finished the work, which it may have changed. False if the queue was closed
 * first. */
bool queue_post(struct queue *queue, void *work);
/* Finishes a ticket, if one is given, and takes the next. NULL if closed, or if none came in the time.
 * A negative time has no end. */
struct ticket *queue_next(struct queue *queue, struct ticket *finished, int wait_ms);
void *ticket_work(struct ticket *ticket);
/* Has the ticket's poster call the function. False if the queue was closed first. */
bool queue_run_on_poster(struct queue *queue, struct ticket *ticket, int32_t (*function)(void *),
                         void *argument, int32_t *result);
/* From inside such a function: has the worker that waits for it call this one. False anywhere else, and if
 * the queue was closed first. */
bool queue_run_on_waiting_worker(struct queue *queue, int32_t (*function)(void *), void *argument);
/* Work is coming: get a worker spinning. */
void queue_expect(struct queue *queue);
/* Releases every waiter, now and later. */
void queue_close(struct queue *queue);
