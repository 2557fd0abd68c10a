/* The shared counter of pinned memory. Two handles to it in one process play two processes. */

#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "unit.h"
#include "unix/pinned/budget.h"

#define LIMIT (64 * MIB)
#define RACERS 4

static struct shared_counter open_counter(uint64_t group)
{
    struct shared_counter counter;

    ck_assert(counter_open(&counter, scratch, group));
    return counter;
}

static bool reserve(struct shared_counter *counter, uint64_t bytes)
{
    return counter_reserve(counter, bytes, LIMIT, &(uint64_t){0});
}

static const char *file_name(int number)
{
    static char path[256];

    snprintf(path, sizeof(path), "%s/wine-nvcuda-pinned-%u-%04d", scratch, geteuid(), number);
    return path;
}

START_TEST(a_group_shares_its_budget_and_no_other)
{
    struct shared_counter first = open_counter(7), second = open_counter(7), other_job = open_counter(8);
    uint64_t in_use = 0;

    ck_assert(reserve(&first, 40 * MIB - 1));
    ck_assert(!counter_reserve(&second, 24 * MIB + 1, LIMIT, &in_use));
    ck_assert_uint_eq(in_use, 40 * MIB);
    ck_assert(reserve(&second, 24 * MIB) && reserve(&other_job, LIMIT));
    counter_release(&first, 40 * MIB - 1);
    ck_assert(reserve(&second, 40 * MIB) && !reserve(&first, 1) && !reserve(&first, UINT64_MAX));
}
END_TEST

START_TEST(a_process_with_no_budget_still_counts)
{
    struct shared_counter unlimited = open_counter(0), limited = open_counter(0);

    ck_assert(counter_reserve(&unlimited, 2 * LIMIT, NO_BUDGET, &(uint64_t){0}));
    ck_assert(!reserve(&limited, 1));
}
END_TEST

static void churn(atomic_ullong *held, atomic_int *excesses)
{
    struct shared_counter counter;

    if (!counter_open(&counter, scratch, 0)) _exit(1);
    for (;;)
    {
        uint64_t bytes = (next_random() % 40 + 1) * MIB;

        if (!reserve(&counter, bytes)) continue;
        if (atomic_fetch_add(held, bytes) + bytes > LIMIT) ++*excesses;
        *held -= bytes;
        counter_release(&counter, bytes);
    }
}

START_TEST(racers_never_exceed_it_and_a_kill_at_any_instant_frees_all)
{
    struct
    {
        atomic_ullong held;
        atomic_int excesses;
    } *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    for (int round = 0; round < 20; round++)
    {
        struct shared_counter survivor;
        pid_t racers[RACERS];
        int status;

        for (int i = 0; i < RACERS; i++)
            if (next_random(), !(racers[i] = fork())) churn(&shared->held, &shared->excesses);
        usleep(5000 + next_random() % 20000);
        /* All stop first, since what a killed one held stays in the test's own sum. */
        for (int i = 0; i < RACERS; i++) kill(racers[i], SIGSTOP), waitpid(racers[i], &status, WUNTRACED);
        for (int i = 0; i < RACERS; i++) kill(racers[i], SIGKILL), waitpid(racers[i], &status, 0);
        ck_assert(WIFSIGNALED(status) && !shared->excesses);
        shared->held = 0;
        survivor = open_counter(0);
        ck_assert(reserve(&survivor, LIMIT));
        counter_release(&survivor, LIMIT);
    }
}
END_TEST

START_TEST(an_exit_is_told_from_a_live_holder)
{
    struct shared_counter waiter = open_counter(0), holder = open_counter(0);
    siginfo_t info;
    pid_t child;

    ck_assert(reserve(&holder, LIMIT / 2) && reserve(&waiter, MIB) && !reserve(&waiter, LIMIT / 2));
    ck_assert(counter_would_fit_alone(&waiter, LIMIT - MIB, LIMIT) &&
              !counter_would_fit_alone(&waiter, LIMIT, LIMIT));
    ck_assert(!counter_has_ending_holder(&waiter));
    counter_announce_exit(&holder);
    ck_assert(counter_has_ending_holder(&waiter) && !counter_has_ending_holder(&holder));

    if (!(child = fork())) _exit(0);
    ck_assert(!waitid(P_PID, child, &info, WEXITED | WNOWAIT) && process_is_dying(child) &&
              !process_is_dying(getpid()));
}
END_TEST

START_TEST(names_that_others_could_reach_are_passed_over)
{
    struct shared_counter first, second;
    struct stat status;

    ck_assert(!close(creat(file_name(0), 0600)) && !chmod(file_name(0), 0666));
    ck_assert(!symlink("target", file_name(1)) && !mkfifo(file_name(2), 0600) && !mkdir(file_name(3), 0700));
    /* Only root can give a file away. Anyone else gets a second open one. */
    ck_assert(!close(creat(file_name(4), 0600)) &&
              (!chown(file_name(4), geteuid() + 1, -1) || !chmod(file_name(4), 0660)));
    first = open_counter(0);
    ck_assert(!stat(file_name(5), &status) && status.st_size && (status.st_mode & 0777) == 0600);
    ck_assert(!stat(file_name(0), &status) && !status.st_size && !stat(file_name(4), &status) &&
              !status.st_size);

    ck_assert(!unlink(file_name(0)));
    second = open_counter(0);
    ck_assert(reserve(&first, LIMIT) && !reserve(&second, 1));
}
END_TEST

START_TEST(a_deleted_file_is_made_again)
{
    struct shared_counter old = open_counter(0), new;

    ck_assert(reserve(&old, 32 * MIB) && !unlink(file_name(0)));
    old.checked_at = 0;
    ck_assert(reserve(&old, 16 * MIB));
    new = open_counter(0);
    ck_assert(!reserve(&new, 17 * MIB) && reserve(&new, 16 * MIB));
}
END_TEST

START_TEST(without_a_file_the_budget_is_the_process_own)
{
    struct shared_counter alone;

    ck_assert(!counter_open(&alone, "/no such folder", 0));
    ck_assert(reserve(&alone, LIMIT) && !reserve(&alone, 1));
    counter_release(&alone, MIB);
    ck_assert(reserve(&alone, MIB));
}
END_TEST

void add_shared_counter_tests(TCase *tests)
{
    tcase_add_test(tests, a_group_shares_its_budget_and_no_other);
    tcase_add_test(tests, a_process_with_no_budget_still_counts);
    tcase_add_test(tests, racers_never_exceed_it_and_a_kill_at_any_instant_frees_all);
    tcase_add_test(tests, an_exit_is_told_from_a_live_holder);
    tcase_add_test(tests, names_that_others_could_reach_are_passed_over);
    tcase_add_test(tests, a_deleted_file_is_made_again);
    tcase_add_test(tests, without_a_file_the_budget_is_the_process_own);
}
