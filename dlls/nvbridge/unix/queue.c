/* See queue.h. */

#include <errno.h>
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
#define PAUSES_PER_CHECK 128
#define PAUSES_FOR_PICK_UP 64

enum ticket_state
{
    FREE,
    FILLING,
    READY,
    WITH_WORKER,
    WITH_POSTER,
    CALLED_BACK, /* the worker is to call the function, and then to say FINISHED */
    FINISHED
};

struct ticket
{
    _Alignas(CACHE_LINE) atomic_uint state;
    struct doorbell bell;
    _Alignas(16) char work[QUEUE_WORK_SIZE];
    struct ticket *_Atomic next;
    int32_t result;
    int32_t (*function)(void *);
    void *argument;
};

struct spin
{
    uint64_t pauses, deadline;
};

/* On a poster: the ticket whose worker it is running a function for. */
static __thread __attribute__((tls_model("initial-exec"))) struct ticket *lent_to;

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

static void note_cpu(atomic_int *own_cpu)
{
    int cpu = sched_getcpu();

    if (*own_cpu != cpu) *own_cpu = cpu;
}

/* False after QUEUE_SPIN_NS, and at once if the other side needs this core. Yielding to it instead would
 * hand a whole time slice to any busy process on the core. */
static bool keep_spinning(struct spin *spin, const atomic_int *other_cpu)
{
    if (spin->pauses++ % PAUSES_PER_CHECK == 0)
    {
        if (*other_cpu == sched_getcpu()) return false;
        if (spin->pauses > 1 && !spin->deadline) spin->deadline = now_ns() + QUEUE_SPIN_NS;
        if (spin->deadline && now_ns() >= spin->deadline) return false;
    }
    __builtin_ia32_pause();
    return true;
}

/* A sleeper announces itself, looks once more for what it awaits, and only then sleeps. */
static unsigned int prepare_to_sleep(struct doorbell *bell)
{
    bell->sleepers++;
    return bell->rings;
}

/* False if the time ran out. The futex also returns when Wine suspends the thread. */
static bool sleep_unless(struct doorbell *bell, unsigned int heard, bool arrived, int wait_ms)
{
    struct timespec time = {wait_ms / 1000, wait_ms % 1000 * 1000000}, *limit = wait_ms < 0 ? NULL : &time;
    bool in_time = true;

    while (!arrived && in_time && bell->rings == heard)
        in_time = !syscall(SYS_futex, &bell->rings, FUTEX_WAIT_PRIVATE, heard, limit, NULL, 0) ||
                  errno != ETIMEDOUT;
    bell->sleepers--;
    return in_time;
}

static void pass_ticket(struct ticket *ticket, enum ticket_state state)
{
    ticket->state = state;
    if (ticket->bell.sleepers) ring(&ticket->bell, INT_MAX);
}

static bool await_state(struct queue *queue, struct ticket *ticket, enum ticket_state one,
                        enum ticket_state other)
{
    const atomic_int *other_cpu = one == WITH_WORKER ? &queue->poster_cpu : &queue->worker_cpu;

    for (struct spin spin = {0};;)
    {
        unsigned int state = ticket->state, heard;

        if (state == one || state == other) return true;
        if (queue->closed) return false;
        if (keep_spinning(&spin, other_cpu)) continue;
        heard = prepare_to_sleep(&ticket->bell);
        sleep_unless(&ticket->bell, heard, ticket->state != state || queue->closed, -1);
        spin = (struct spin){0};
    }
}

/* Spares each callback a walk over all the tickets that a burst has left behind. */
static struct ticket *next_in_use(const struct queue *queue, const struct ticket *ticket)
{
    return queue->crowd ? ticket->next : NULL;
}

static struct ticket *claim(struct queue *queue, enum ticket_state from, enum ticket_state to)
{
    for (struct ticket *ticket = queue->tickets; ticket;
         ticket = from == FREE ? ticket->next : next_in_use(queue, ticket))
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
    *ticket = (struct ticket){.state = FILLING};
    for (struct ticket *_Atomic *link = &queue->tickets, *found = NULL;
         !atomic_compare_exchange_strong(link, &found, ticket); found = NULL)
        link = &found->next;
    return ticket;
}

void queue_expect(struct queue *queue)
{
    if (!queue->awake && queue->worker_cpu != queue->poster_cpu) ring(&queue->bell, 1);
}

static void call_worker(struct queue *queue)
{
    if (!queue->spinners) ring(&queue->bell, 1);
}

static bool await_finish(struct queue *queue, struct ticket *ticket)
{
    struct ticket *outer = lent_to;

    while (await_state(queue, ticket, FINISHED, WITH_POSTER))
    {
        if (ticket->state == FINISHED) return true;
        lent_to = ticket;
        ticket->result = ticket->function(ticket->argument);
        lent_to = outer;
        pass_ticket(ticket, WITH_WORKER);
    }
    return false;
}

bool queue_post(struct queue *queue, void *work)
{
    struct ticket *ticket;
    bool in_crowd;

    if (queue->closed) return false;
    if (!(ticket = claim(queue, FREE, FILLING)) && !(ticket = add_ticket(queue))) return false;
    memcpy(ticket->work, work, sizeof(ticket->work));
    if ((in_crowd = ticket != queue->tickets)) queue->crowd++;
    note_cpu(&queue->poster_cpu);
    ticket->state = READY;
    /* A spinning worker takes it at once. Asking first whether there is one would slow that worker down. */
    for (int i = 0; i < PAUSES_FOR_PICK_UP && queue->awake && ticket->state == READY; i++)
        __builtin_ia32_pause();
    if (ticket->state == READY) call_worker(queue);

    if (!await_finish(queue, ticket)) return false;
    memcpy(work, ticket->work, sizeof(ticket->work));
    ticket->state = FREE;
    if (in_crowd) queue->crowd--;
    return true;
}

static bool has_ready_ticket(const struct queue *queue, const struct ticket *besides)
{
    for (const struct ticket *ticket = queue->tickets; ticket; ticket = next_in_use(queue, ticket))
        if (ticket != besides && ticket->state == READY) return true;
    return false;
}

static bool sleep_until_called(struct queue *queue, int wait_ms)
{
    unsigned int heard = prepare_to_sleep(&queue->bell);
    bool called;

    queue->spinners--;
    queue->awake--;
    called = sleep_unless(&queue->bell, heard, has_ready_ticket(queue, NULL) || queue->closed, wait_ms);
    queue->awake++;
    queue->spinners++;
    note_cpu(&queue->worker_cpu);
    return called;
}

struct ticket *queue_next(struct queue *queue, struct ticket *finished, int wait_ms)
{
    struct ticket *ticket = NULL;
    struct spin spin = {0};

    note_cpu(&queue->worker_cpu);
    queue->spinners++;
    if (finished)
        pass_ticket(finished, FINISHED);
    else
        queue->awake++;
    while (!queue->closed && !(ticket = claim(queue, READY, WITH_WORKER)) && wait_ms)
    {
        if (keep_spinning(&spin, &queue->poster_cpu)) continue;
        if (!sleep_until_called(queue, wait_ms)) break;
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
    while (await_state(queue, ticket, WITH_WORKER, CALLED_BACK))
    {
        if (ticket->state == WITH_WORKER)
        {
            *result = ticket->result;
            return true;
        }
        ticket->function(ticket->argument);
        pass_ticket(ticket, FINISHED);
    }
    return false;
}

bool queue_run_on_waiting_worker(struct queue *queue, int32_t (*function)(void *), void *argument)
{
    struct ticket *ticket = lent_to;

    if (!ticket || queue->closed) return false;
    ticket->function = function;
    ticket->argument = argument;
    pass_ticket(ticket, CALLED_BACK);
    return await_finish(queue, ticket);
}

void queue_close(struct queue *queue)
{
    queue->closed = true;
    ring(&queue->bell, INT_MAX);
    for (struct ticket *ticket = queue->tickets; ticket; ticket = ticket->next) ring(&ticket->bell, INT_MAX);
}
