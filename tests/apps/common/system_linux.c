/* system.h for Linux. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "checks.h"
#include "system.h"

void *open_library(const char *path)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);

    require(library, "%s\n", dlerror());
    return library;
}

void *open_driver(void)
{
    return open_library("libcuda.so.1");
}

void *library_symbol(void *library, const char *name)
{
    return dlsym(library, name);
}

double seconds_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void sleep_ms(unsigned int milliseconds)
{
    usleep(milliseconds * 1000);
}

uint64_t physical_memory(void)
{
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

static void *thread_main(void *argument)
{
    struct thread *thread = argument;

    thread->run(thread->argument);
    return NULL;
}

void start_thread(struct thread *thread, void (*run)(void *), void *argument)
{
    thread->run = run;
    thread->argument = argument;
    must(pthread_create(&thread->handle, NULL, thread_main, thread));
}

void join_thread(struct thread *thread)
{
    must(pthread_join(thread->handle, NULL));
}

static void open_pipe(intptr_t *read_end, intptr_t *write_end)
{
    int ends[2];

    require(!pipe2(ends, O_CLOEXEC), "pipe2: error %d\n", errno);
    *read_end = ends[0];
    *write_end = ends[1];
}

void start_child(struct child *child, const char *test)
{
    char numbers[3][16];
    char *arguments[] = {program_invocation_name, (char *)test, numbers[0], numbers[1], numbers[2], NULL};
    intptr_t ends[3];
    pid_t pid;

    signal(SIGPIPE, SIG_IGN);
    open_pipe(&ends[0], &child->pipes.commands);
    open_pipe(&child->pipes.replies, &ends[1]);
    open_pipe(&child->pipes.heartbeat, &ends[2]);
    for (int i = 0; i < 3; i++)
    {
        must(fcntl((int)ends[i], F_SETFD, 0));
        snprintf(numbers[i], sizeof(numbers[i]), "%d", (int)ends[i]);
    }
    must(posix_spawn(&pid, "/proc/self/exe", NULL, NULL, arguments, environ));
    for (int i = 0; i < 3; i++) close((int)ends[i]);
    child->process = pid;
}

int wait_for_child(struct child *child)
{
    int status;

    require(waitpid((pid_t)child->process, &status, 0) > 0, "waitpid: error %d\n", errno);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

void kill_self(void)
{
    for (;;) raise(SIGKILL);
}

bool write_pipe(intptr_t pipe, const void *message, size_t size)
{
    return write((int)pipe, message, size) == (ssize_t)size;
}

bool read_pipe(intptr_t pipe, void *message, size_t size)
{
    return read((int)pipe, message, size) == (ssize_t)size;
}
