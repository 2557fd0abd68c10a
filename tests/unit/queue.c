/* The callback queue, with real threads on both sides. */

#include <pthread.h>
#include <unistd.h>

#include "unit.h"
#include "unix/queue.h"

#define SENDERS 4
#define ROUNDS 2000
#define FOR_EVER (-1)

enum task
{
    DOUBLE,
    ASK_SENDER,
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
    pthread_t receiver;
    struct request *request;
    uint64_t left;
};

static int32_t receivers_turn(void *argument);

static int32_t senders_turn(void *argument)
{
    struct turns *turns = argument;

    return !is_own_thread(&turns->receiver) && queue_run_on_waiting_receiver(&queue, receivers_turn, turns);
}

static int32_t receivers_turn(void *argument)
{
    struct turns *turns = argument;
    int32_t answer = 0;

    if (is_own_thread(&turns->receiver) && --turns->left)
        queue_run_on_sender(&queue, turns->request, senders_turn, turns, &answer);
    return answer;
}

static void *receiver(void *unused)
{
    for (struct request *request = NULL; (request = queue_next(&queue, request, FOR_EVER));)
    {
        struct work *work = request_work(request);
        int32_t answer = 0;

        if (work->task == DOUBLE) work->value *= 2;
        if (work->task == ASK_SENDER &&
            queue_run_on_sender(&queue, request, is_own_thread, &work->value, &answer))
            work->value = answer;
        if (work->task == TAKE_TURNS)
        {
            struct turns turns = {pthread_self(), request, work->value};

            work->value = !receivers_turn(&turns) + turns.left;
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

/* The pauses fall on both sides of the moment when a receiver goes to sleep. */
static void *post_many(void *pause_step_us)
{
    uintptr_t wrong = 0;

    for (uint64_t i = 1; i <= ROUNDS; i++)
    {
        struct work doubling = {.task = DOUBLE, .value = i},
                    question = {.task = ASK_SENDER, .value = pthread_self()},
                    turns = {.task = TAKE_TURNS, .value = 2 + i % 3};

        if (i % 2) queue_expect(&queue);
        wrong += !queue_send(&queue, &doubling) || doubling.value != 2 * i;
        wrong += !queue_send(&queue, &question) || question.value != 1;
        wrong += !queue_send(&queue, &turns) || turns.value;
        wrong += queue_run_on_waiting_receiver(&queue, receivers_turn, NULL);
        if (pause_step_us) usleep(i % 16 * (uintptr_t)pause_step_us);
    }
    return (void *)wrong;
}

static void *post_blocking(void *unused)
{
    (void)unused;
    return (void *)(uintptr_t)queue_send(&queue, &(struct work){.task = BLOCK});
}

START_TEST(every_post_gets_its_own_answer)
{
    pthread_t receivers[2] = {start(receiver, NULL), start(receiver, NULL)}, senders[SENDERS];
    int count = _i ? 1 : SENDERS;

    for (int i = 0; i < count; i++) senders[i] = start(post_many, _i ? (void *)10 : NULL);
    for (int i = 0; i < count; i++) ck_assert_ptr_null(join(senders[i]));
    queue_close(&queue);
    join(receivers[0]);
    join(receivers[1]);
}
END_TEST

START_TEST(blocked_work_stalls_no_other)
{
    pthread_t receivers[2] = {start(receiver, NULL), start(receiver, NULL)},
              sender = start(post_blocking, NULL);

    while (!blocked) usleep(100);
    ck_assert_ptr_null(post_many(NULL));
    released = true;
    ck_assert_ptr_nonnull(join(sender));
    queue_close(&queue);
    join(receivers[0]);
    join(receivers[1]);
}
END_TEST

START_TEST(closing_releases_taken_and_waiting_posts)
{
    pthread_t only_receiver = start(receiver, NULL), taken = start(post_blocking, NULL), waiting;

    while (!blocked) usleep(100);
    waiting = start(post_blocking, NULL);
    usleep(_i * 2000); /* spinning, or asleep */
    queue_close(&queue);
    ck_assert_ptr_null(join(taken));
    ck_assert_ptr_null(join(waiting));
    ck_assert_ptr_null(post_blocking(NULL));
    released = true;
    join(only_receiver);
}
END_TEST

START_TEST(an_idle_receiver_sleeps)
{
    pthread_t only_receiver = start(receiver, NULL);

    ck_assert(queue_send(&queue, &(struct work){.task = DOUBLE}));
    while (queue.awake || !queue.bell.sleepers) usleep(100);
    ck_assert_ptr_null(queue_next(&queue, NULL, 0));
    ck_assert_ptr_null(queue_next(&queue, NULL, 5));
    ck_assert_uint_eq(queue.bell.sleepers, 1);
    queue_close(&queue);
    join(only_receiver);
}
END_TEST

void add_queue_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_post_gets_its_own_answer, 0, 2);
    tcase_add_test(tests, blocked_work_stalls_no_other);
    tcase_add_loop_test(tests, closing_releases_taken_and_waiting_posts, 0, 2);
    tcase_add_test(tests, an_idle_receiver_sleeps);
}
