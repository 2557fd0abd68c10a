/* The queue between driver threads (senders) and callback threads (receivers); see queue.h. */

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

enum request_state
{
    FREE,
    FILLING,
    READY,
    WITH_RECEIVER,
    WITH_SENDER,
    CALLED_BACK, /* the receiver must call the function, and then set FINISHED */
    FINISHED
};

struct request
{
    _Alignas(CACHE_LINE) atomic_uint state;
    struct doorbell bell;
    _Alignas(16) char work[QUEUE_WORK_SIZE];
    struct request *_Atomic next;
    int32_t result;
    int32_t (*function)(void *);
    void *argument;
};

struct spin
{
    uint64_t pauses, deadline;
};

/* On a sender: the request whose receiver has asked this thread to run a function. */
static __thread __attribute__((tls_model("initial-exec"))) struct request *lent_to;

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

/* False after QUEUE_SPIN_NS, and at once if the other side last ran on this core. Yielding instead would hand
 * a whole time slice to any busy process on the core. */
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

static void pass_request(struct request *request, enum request_state state)
{
    request->state = state;
    if (request->bell.sleepers) ring(&request->bell, INT_MAX);
}

static bool await_state(struct queue *queue, struct request *request, enum request_state one,
                        enum request_state other)
{
    const atomic_int *other_cpu = one == WITH_RECEIVER ? &queue->sender_cpu : &queue->receiver_cpu;

    for (struct spin spin = {0};;)
    {
        unsigned int state = request->state, heard;

        if (state == one || state == other) return true;
        if (queue->closed) return false;
        if (keep_spinning(&spin, other_cpu)) continue;
        heard = prepare_to_sleep(&request->bell);
        sleep_unless(&request->bell, heard, request->state != state || queue->closed, -1);
        spin = (struct spin){0};
    }
}

/* Stops after the first request unless others are in use, since a burst leaves a long list behind. */
static struct request *next_in_use(const struct queue *queue, const struct request *request)
{
    return queue->crowd ? request->next : NULL;
}

static struct request *claim(struct queue *queue, enum request_state from, enum request_state to)
{
    for (struct request *request = queue->requests; request;
         request = from == FREE ? request->next : next_in_use(queue, request))
    {
        unsigned int expected = from;

        if (request->state == from && atomic_compare_exchange_strong(&request->state, &expected, to))
            return request;
    }
    return NULL;
}

static struct request *add_request(struct queue *queue)
{
    struct request *request = aligned_alloc(CACHE_LINE, sizeof(*request));

    if (!request) return NULL;
    *request = (struct request){.state = FILLING};
    for (struct request *_Atomic *link = &queue->requests, *found = NULL;
         !atomic_compare_exchange_strong(link, &found, request); found = NULL)
        link = &found->next;
    return request;
}

void queue_expect(struct queue *queue)
{
    if (!queue->awake && queue->receiver_cpu != queue->sender_cpu) ring(&queue->bell, 1);
}

static void call_receiver(struct queue *queue)
{
    if (!queue->spinners) ring(&queue->bell, 1);
}

static bool await_finish(struct queue *queue, struct request *request)
{
    struct request *outer = lent_to;

    while (await_state(queue, request, FINISHED, WITH_SENDER))
    {
        if (request->state == FINISHED) return true;
        lent_to = request;
        request->result = request->function(request->argument);
        lent_to = outer;
        pass_request(request, WITH_RECEIVER);
    }
    return false;
}

bool queue_send(struct queue *queue, void *work)
{
    struct request *request;
    bool in_crowd;

    if (queue->closed) return false;
    if (!(request = claim(queue, FREE, FILLING)) && !(request = add_request(queue))) return false;
    memcpy(request->work, work, sizeof(request->work));
    if ((in_crowd = request != queue->requests)) queue->crowd++;
    note_cpu(&queue->sender_cpu);
    request->state = READY;
    /* Give a spinning receiver a moment to take the request: reading its counter would slow it down. */
    for (int i = 0; i < PAUSES_FOR_PICK_UP && queue->awake && request->state == READY; i++)
        __builtin_ia32_pause();
    if (request->state == READY) call_receiver(queue);

    if (!await_finish(queue, request)) return false;
    memcpy(work, request->work, sizeof(request->work));
    request->state = FREE;
    if (in_crowd) queue->crowd--;
    return true;
}

static bool has_ready_request(const struct queue *queue, const struct request *besides)
{
    for (const struct request *request = queue->requests; request; request = next_in_use(queue, request))
        if (request != besides && request->state == READY) return true;
    return false;
}

static bool sleep_until_called(struct queue *queue, int wait_ms)
{
    unsigned int heard = prepare_to_sleep(&queue->bell);
    bool called;

    queue->spinners--;
    queue->awake--;
    called = sleep_unless(&queue->bell, heard, has_ready_request(queue, NULL) || queue->closed, wait_ms);
    queue->awake++;
    queue->spinners++;
    note_cpu(&queue->receiver_cpu);
    return called;
}

struct request *queue_next(struct queue *queue, struct request *finished, int wait_ms)
{
    struct request *request = NULL;
    struct spin spin = {0};

    note_cpu(&queue->receiver_cpu);
    queue->spinners++;
    if (finished)
        pass_request(finished, FINISHED);
    else
        queue->awake++;
    while (!queue->closed && !(request = claim(queue, READY, WITH_RECEIVER)) && wait_ms)
    {
        if (keep_spinning(&spin, &queue->sender_cpu)) continue;
        if (!sleep_until_called(queue, wait_ms)) break;
        spin = (struct spin){0};
    }
    /* Senders wake nobody while a receiver spins, so wake another receiver for any request that is left. */
    queue->spinners--;
    if (has_ready_request(queue, request)) call_receiver(queue);
    if (!request) queue->awake--;
    return request;
}

void *request_work(struct request *request)
{
    return request->work;
}

bool queue_run_on_sender(struct queue *queue, struct request *request, int32_t (*function)(void *),
                         void *argument, int32_t *result)
{
    if (queue->closed) return false;
    request->function = function;
    request->argument = argument;
    pass_request(request, WITH_SENDER);
    while (await_state(queue, request, WITH_RECEIVER, CALLED_BACK))
    {
        if (request->state == WITH_RECEIVER)
        {
            *result = request->result;
            return true;
        }
        request->function(request->argument);
        pass_request(request, FINISHED);
    }
    return false;
}

bool queue_run_on_waiting_receiver(struct queue *queue, int32_t (*function)(void *), void *argument)
{
    struct request *request = lent_to;

    if (!request || queue->closed) return false;
    request->function = function;
    request->argument = argument;
    pass_request(request, CALLED_BACK);
    return await_finish(queue, request);
}

void queue_close(struct queue *queue)
{
    queue->closed = true;
    ring(&queue->bell, INT_MAX);
    for (struct request *request = queue->requests; request; request = request->next)
        ring(&request->bell, INT_MAX);
}
