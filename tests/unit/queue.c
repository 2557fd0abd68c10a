/* The callback queue, with real threads on both sides. */

#include <pthread.h>
#include <unistd.h>

#include "unit.h"
#include "unix/queue.h"

#define POSTERS 4
#define ROUNDS 2000
#define FOR_EVER (-1)

enum task
{
    DOUBLE,
    ASK_POSTER,
    TAKE_TURNS,
    BLOCK
};

struct work
{
    uint64_t task, value, padding[4];
};

static struct queue queue;
static atomic_int blocked, released;

static int32_t is_own_thread(void *thread)
{
    return pthread_equal(pthread_self(), *(pthread_t *)thread) != 0;
}

struct turns
{
    pthread_t worker;
    struct ticket *ticket;
    uint64_t left;
};

static int32_t workers_turn(void *argument);

static int32_t posters_turn(void *argument)
{
    struct turns *turns = argument;

    return !is_own_thread(&turns->worker) && queue_run_on_waiting_worker(&queue, workers_turn, turns);
}

static int32_t workers_turn(void *argument)
{
    struct turns *turns = argument;
    int32_t answer = 0;

    if (is_own_thread(&turns->worker) && --turns->left)
        queue_run_on_poster(&queue, turns->ticket, posters_turn, turns, &answer);
    return answer;
}

static void *worker(void *unused)
{
    for (struct ticket *ticket = NULL; (ticket = queue_next(&queue, ticket, FOR_EVER));)
    {
        struct work *work = ticket_work(ticket);
        int32_t answer = 0;

        if (work->task == DOUBLE) work->value *= 2;
        if (work->task == ASK_POSTER &&
            queue_run_on_poster(&queue, ticket, is_own_thread, &work->value, &answer))
            work->value = answer;
        if (work->task == TAKE_TURNS)
        {
            struct turns turns = {pthread_self(), ticket, work->value};

            work->value = !workers_turn(&turns) + turns.left;
        }
        if (work->task == BLOCK)
            for (blocked++; !released;) usleep(100);
    }
    return unused;
}

static pthread_t start(void *(*function)(void *), void *argument)
{
    pthread_t thread;

    ck_assert(!pthread_create(&thread, NULL, function, argument));
    return thread;
}

static void *join(pthread_t thread)
{
    void *result = NULL;

    pthread_join(thread, &result);
    return result;
}

/* The pauses fall on both sides of the moment when a worker goes to sleep. */
static void *post_many(void *pause_step_us)
{
    uintptr_t wrong = 0;

    for (uint64_t i = 1; i <= ROUNDS; i++)
    {
        struct work doubling = {.task = DOUBLE, .value = i},
                    question = {.task = ASK_POSTER, .value = pthread_self()},
                    turns = {.task = TAKE_TURNS, .value = 2 + i % 3};

        if (i % 2) queue_expect(&queue);
        wrong += !queue_post(&queue, &doubling) || doubling.value != 2 * i;
        wrong += !queue_post(&queue, &question) || question.value != 1;
        wrong += !queue_post(&queue, &turns) || turns.value;
        wrong += queue_run_on_waiting_worker(&queue, workers_turn, NULL);
        if (pause_step_us) usleep(i % 16 * (uintptr_t)pause_step_us);
    }
    return (void *)wrong;
}

static void *post_blocking(void *unused)
{
    (void)unused;
    return (void *)(uintptr_t)queue_post(&queue, &(struct work){.task = BLOCK});
}

START_TEST(every_post_gets_its_own_answer)
{
    pthread_t workers[2] = {start(worker, NULL), start(worker, NULL)}, posters[POSTERS];
    int count = _i ? 1 : POSTERS;

    for (int i = 0; i < count; i++) posters[i] = start(post_many, _i ? (void *)10 : NULL);
    for (int i = 0; i < count; i++) ck_assert_ptr_null(join(posters[i]));
    queue_close(&queue);
    join(workers[0]);
    join(workers[1]);
}
END_TEST

START_TEST(blocked_work_stalls_no_other)
{
    pthread_t workers[2] = {start(worker, NULL), start(worker, NULL)}, poster = start(post_blocking, NULL);

    while (!blocked) usleep(100);
    ck_assert_ptr_null(post_many(NULL));
    released = true;
    ck_assert_ptr_nonnull(join(poster));
    queue_close(&queue);
    join(workers[0]);
    join(workers[1]);
}
END_TEST

START_TEST(closing_releases_taken_and_waiting_posts)
{
    pthread_t only_worker = start(worker, NULL), taken = start(post_blocking, NULL), waiting;

    while (!blocked) usleep(100);
    waiting = start(post_blocking, NULL);
    usleep(_i * 2000); /* spinning, or asleep */
    queue_close(&queue);
    ck_assert_ptr_null(join(taken));
    ck_assert_ptr_null(join(waiting));
    ck_assert_ptr_null(post_blocking(NULL));
    released = true;
    join(only_worker);
}
END_TEST

START_TEST(an_idle_worker_sleeps)
{
    pthread_t only_worker = start(worker, NULL);

    ck_assert(queue_post(&queue, &(struct work){.task = DOUBLE}));
    while (queue.awake || !queue.bell.sleepers) usleep(100);
    ck_assert_ptr_null(queue_next(&queue, NULL, 0));
    ck_assert_ptr_null(queue_next(&queue, NULL, 5));
    ck_assert_uint_eq(queue.bell.sleepers, 1);
    queue_close(&queue);
    join(only_worker);
}
END_TEST

void add_queue_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_post_gets_its_own_answer, 0, 2);
    tcase_add_test(tests, blocked_work_stalls_no_other);
    tcase_add_loop_test(tests, closing_releases_taken_and_waiting_posts, 0, 2);
    tcase_add_test(tests, an_idle_worker_sleeps);
}
