/* See queue.h. */

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "queue.h"

#define CACHE_LINE 64
#define PAUSES_PER_YIELD 128
#define PAUSES_FOR_PICK_UP 64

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
    _Alignas(16) char work[QUEUE_WORK_SIZE];
    struct ticket *next;
    int32_t result;
    int32_t (*function)(void *);
    void *argument;
};

struct spin
{
    uint64_t pauses, deadline;
};

static uint64_t now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000ull + now.tv_nsec;
}

static void ring(struct doorbell *bell, int count)
{
    bell->rings++;
    if (bell->sleepers) syscall(SYS_futex, &bell->rings, FUTEX_WAKE_PRIVATE, count, NULL, NULL, 0);
}

/* Returns false once it has been called for QUEUE_SPIN_NS. */
static bool keep_spinning(struct spin *spin)
{
    __builtin_ia32_pause();
    if (++spin->pauses % PAUSES_PER_YIELD) return true;
    if (!spin->deadline) spin->deadline = now_ns() + QUEUE_SPIN_NS;
    if (now_ns() >= spin->deadline) return false;
    sched_yield(); /* the other side may need this core */
    return true;
}

/* A sleeper announces itself, looks once more for what it awaits, and only then sleeps. */
static unsigned int prepare_to_sleep(struct doorbell *bell)
{
    bell->sleepers++;
    return bell->rings;
}

/* The futex returns early when Wine suspends the thread. */
static void sleep_unless(struct doorbell *bell, unsigned int heard, bool arrived)
{
    while (!arrived && bell->rings == heard)
        syscall(SYS_futex, &bell->rings, FUTEX_WAIT_PRIVATE, heard, NULL, NULL, 0);
    bell->sleepers--;
}

static void pass_ticket(struct ticket *ticket, enum ticket_state state)
{
    ticket->state = state;
    if (ticket->bell.sleepers) ring(&ticket->bell, INT_MAX);
}

static bool await_state(struct queue *queue, struct ticket *ticket, enum ticket_state one,
                        enum ticket_state other)
{
    for (struct spin spin = {0};;)
    {
        unsigned int state = ticket->state, heard;

        if (state == one || state == other) return true;
        if (queue->closed) return false;
        if (keep_spinning(&spin)) continue;
        heard = prepare_to_sleep(&ticket->bell);
        sleep_unless(&ticket->bell, heard, ticket->state != state || queue->closed);
        spin = (struct spin){0};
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
    if (!queue->awake) ring(&queue->bell, 1);
}

static void call_worker(struct queue *queue)
{
    if (!queue->spinners) ring(&queue->bell, 1);
}

bool queue_post(struct queue *queue, void *work)
{
    struct ticket *ticket;

    if (queue->closed) return false;
    if (!(ticket = claim(queue, FREE, FILLING)) && !(ticket = add_ticket(queue))) return false;
    memcpy(ticket->work, work, sizeof(ticket->work));
    ticket->state = READY;
    /* A spinning worker takes it at once. Asking first whether there is one would slow that worker down. */
    for (int i = 0; i < PAUSES_FOR_PICK_UP && queue->awake && ticket->state == READY; i++)
        __builtin_ia32_pause();
    if (ticket->state == READY) call_worker(queue);

    while (await_state(queue, ticket, FINISHED, WITH_POSTER))
    {
        if (ticket->state == FINISHED)
        {
            memcpy(work, ticket->work, sizeof(ticket->work));
            ticket->state = FREE;
            return true;
        }
        ticket->result = ticket->function(ticket->argument);
        pass_ticket(ticket, WITH_WORKER);
    }
    return false;
}

static bool has_ready_ticket(const struct queue *queue, const struct ticket *besides)
{
    for (const struct ticket *ticket = queue->tickets; ticket; ticket = ticket->next)
        if (ticket != besides && ticket->state == READY) return true;
    return false;
}

static void sleep_until_called(struct queue *queue)
{
    unsigned int heard = prepare_to_sleep(&queue->bell);

    queue->spinners--;
    queue->awake--;
    sleep_unless(&queue->bell, heard, has_ready_ticket(queue, NULL) || queue->closed);
    queue->awake++;
    queue->spinners++;
}

struct ticket *queue_next(struct queue *queue, struct ticket *finished, bool wait)
{
    struct ticket *ticket = NULL;
    struct spin spin = {0};

    queue->spinners++;
    if (finished)
        pass_ticket(finished, FINISHED);
    else
        queue->awake++;
    while (!queue->closed && !(ticket = claim(queue, READY, WITH_WORKER)) && wait)
    {
        if (keep_spinning(&spin)) continue;
        sleep_until_called(queue);
        spin = (struct spin){0};
    }
    /* Posters call nobody while a worker spins, so one that stops must pass on what it leaves. */
    queue->spinners--;
    if (has_ready_ticket(queue, ticket)) call_worker(queue);
    if (!ticket) queue->awake--;
    return ticket;
}

void *ticket_work(struct ticket *ticket)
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
    ring(&queue->bell, INT_MAX);
    for (struct ticket *ticket = queue->tickets; ticket; ticket = ticket->next) ring(&ticket->bell, INT_MAX);
}
