/* Hands work from a sender (a driver thread) to a receiver (a callback thread) while the sender waits.
 *
 * The queue takes no lock and waits only on futexes: ExitProcess kills a receiver at any instruction, and
 * Wine 8.0 crashes when it kills a thread inside pthread_cond_wait(). */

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

struct request;

/* The work is copied into the request, so that a hand-over moves one cache line. */
#define QUEUE_WORK_SIZE 48

/* All zeroes is an empty queue. */
struct queue
{
    /* What is written for every request has a cache line of its own. */
    _Alignas(64) struct doorbell bell;
    atomic_uint spinners;
    char rest_of_line[52];
    struct request *_Atomic requests; /* never freed; as many as senders have ever waited at once */
    atomic_bool closed;
    atomic_int awake;                    /* receivers that spin or work */
    atomic_int crowd;                    /* senders that use any request but the first */
    atomic_int sender_cpu, receiver_cpu; /* where each side last ran */
};

/* Waits until a receiver has finished the work, and copies it back. False if the queue was closed first. */
bool queue_send(struct queue *queue, void *work);
/* Marks the finished request, if any, as done and takes the next. NULL if the queue is closed, or after
 * wait_ms; a negative wait_ms means no limit. */
struct request *queue_next(struct queue *queue, struct request *finished, int wait_ms);
void *request_work(struct request *request);
/* Has the request's sender call the function. False if the queue was closed first. */
bool queue_run_on_sender(struct queue *queue, struct request *request, int32_t (*function)(void *),
                         void *argument, int32_t *result);
/* For use inside queue_run_on_sender()'s function: has the waiting receiver call another function. False
 * anywhere else, and if the queue was closed first. */
bool queue_run_on_waiting_receiver(struct queue *queue, int32_t (*function)(void *), void *argument);
/* Work is coming: get a receiver spinning. */
void queue_expect(struct queue *queue);
/* Releases every waiter, now and later. */
void queue_close(struct queue *queue);
