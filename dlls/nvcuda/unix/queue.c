/* See queue.h. */

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "queue.h"

#define CACHE_LINE 64
#define PAUSES_PER_YIELD 256

enum ticket_state
{
    FREE,
    FILLING,
    READY,
    WITH_WORKER,
    WITH_POSTER,
    FINISHED
};

struct ticket
{
    _Alignas(CACHE_LINE) atomic_uint state;
    struct doorbell bell;
    int32_t result;
    struct ticket *next;
    void *work;
    int32_t (*function)(void *);
    void *argument;
};

static uint64_t now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000ull + now.tv_nsec;
}

static void wake(struct doorbell *bell, int count)
{
    if (bell->sleepers) syscall(SYS_futex, &bell->rings, FUTEX_WAKE_PRIVATE, count, NULL, NULL, 0);
}

static void ring(struct doorbell *bell)
{
    bell->rings++;
    wake(bell, INT_MAX);
}

static bool spin_for_ring(struct doorbell *bell, unsigned int heard)
{
    for (uint64_t deadline = 0;;)
    {
        for (int i = 0; i < PAUSES_PER_YIELD; i++)
        {
            if (bell->rings != heard) return true;
            __builtin_ia32_pause();
        }
        if (!deadline) deadline = now_ns() + QUEUE_SPIN_NS;
        if (now_ns() >= deadline) return false;
        sched_yield(); /* the other side may need this core */
    }
}

/* May return early, as when Wine suspends the thread. */
static void sleep_for_ring(struct doorbell *bell, unsigned int heard)
{
    bell->sleepers++;
    syscall(SYS_futex, &bell->rings, FUTEX_WAIT_PRIVATE, heard, NULL, NULL, 0);
    bell->sleepers--;
}

static void pass_ticket(struct ticket *ticket, enum ticket_state state)
{
    ticket->state = state;
    ring(&ticket->bell);
}

static bool await_state(struct queue *queue, struct ticket *ticket, enum ticket_state one,
                        enum ticket_state other)
{
    for (;;)
    {
        unsigned int heard = ticket->bell.rings, state = ticket->state;

        if (state == one || state == other) return true;
        if (queue->closed) return false;
        if (!spin_for_ring(&ticket->bell, heard)) sleep_for_ring(&ticket->bell, heard);
    }
}

static struct ticket *claim(struct queue *queue, enum ticket_state from, enum ticket_state to)
{
    for (struct ticket *ticket = queue->tickets; ticket; ticket = ticket->next)
    {
        unsigned int expected = from;

        if (ticket->state == from && atomic_compare_exchange_strong(&ticket->state, &expected, to))
            return ticket;
    }
    return NULL;
}

static struct ticket *add_ticket(struct queue *queue)
{
    struct ticket *ticket = aligned_alloc(CACHE_LINE, sizeof(*ticket));

    if (!ticket) return NULL;
    *ticket = (struct ticket){.state = FILLING, .next = queue->tickets};
    while (!atomic_compare_exchange_weak(&queue->tickets, &ticket->next, ticket)) continue;
    return ticket;
}

void queue_expect(struct queue *queue)
{
    queue->bell.rings++;
    if (!queue->spinners) wake(&queue->bell, 1);
}

bool queue_post(struct queue *queue, void *work)
{
    struct ticket *ticket;

    if (queue->closed) return false;
    if (!(ticket = claim(queue, FREE, FILLING)) && !(ticket = add_ticket(queue))) return false;
    ticket->work = work;
    ticket->state = READY;
    queue_expect(queue);

    while (await_state(queue, ticket, FINISHED, WITH_POSTER))
    {
        if (ticket->state == FINISHED)
        {
            ticket->state = FREE;
            return true;
        }
        ticket->result = ticket->function(ticket->argument);
        pass_ticket(ticket, WITH_WORKER);
    }
    return false;
}

/* Posters wake nobody while a worker spins, so one that stops spinning must pass on what it leaves. */
static void stop_spinning(struct queue *queue)
{
    queue->spinners--;
    for (struct ticket *ticket = queue->tickets; ticket; ticket = ticket->next)
        if (ticket->state == READY) queue_expect(queue);
}

struct ticket *queue_next(struct queue *queue, struct ticket *finished, bool wait)
{
    struct ticket *ticket = NULL;

    queue->spinners++;
    if (finished) pass_ticket(finished, FINISHED);
    for (;;)
    {
        unsigned int heard = queue->bell.rings;

        if (queue->closed || (ticket = claim(queue, READY, WITH_WORKER)) || !wait) break;
        if (spin_for_ring(&queue->bell, heard)) continue;
        queue->spinners--;
        do sleep_for_ring(&queue->bell, heard);
        while (queue->bell.rings == heard);
        queue->spinners++;
    }
    stop_spinning(queue);
    return ticket;
}

void *ticket_work(const struct ticket *ticket)
{
    return ticket->work;
}

bool queue_run_on_poster(struct queue *queue, struct ticket *ticket, int32_t (*function)(void *),
                         void *argument, int32_t *result)
{
    if (queue->closed) return false;
    ticket->function = function;
    ticket->argument = argument;
    pass_ticket(ticket, WITH_POSTER);
    if (!await_state(queue, ticket, WITH_WORKER, WITH_WORKER)) return false;
    *result = ticket->result;
    return true;
}

void queue_close(struct queue *queue)
{
    queue->closed = true;
    ring(&queue->bell);
    for (struct ticket *ticket = queue->tickets; ticket; ticket = ticket->next) ring(&ticket->bell);
}
