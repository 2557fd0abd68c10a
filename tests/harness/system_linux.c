/* system.h for Linux. */

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "system.h"

struct thread
{
    void (*run)(void *);
    void *argument;
    pthread_t handle;
};

static _Noreturn void give_up(const char *what, const char *cause)
{
    printf("%s failed: %s\n", what, cause);
    exit(1);
}

static void check(const char *what, int error)
{
    if (error) give_up(what, strerror(error));
}

void *open_library(const char *path)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);

    if (!library) give_up("dlopen", dlerror());
    return library;
}

void *load_driver(void)
{
    return dlopen("libcuda.so.1", RTLD_NOW | RTLD_GLOBAL);
}

void *library_symbol(void *library, const char *name)
{
    return dlsym(library, name);
}

void *find_export(const char *name)
{
    return dlsym(RTLD_DEFAULT, name);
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

size_t resident_bytes(void)
{
    FILE *file = fopen("/proc/self/statm", "r");
    char text[128];

    if (!file || !fgets(text, sizeof(text), file)) give_up("reading statm", strerror(errno));
    fclose(file);
    return strtoull(text + strcspn(text, " "), NULL, 10) * sysconf(_SC_PAGESIZE);
}

void set_variable(const char *name, const char *value)
{
    if (value)
        setenv(name, value, 1);
    else
        unsetenv(name);
}

static void *thread_main(void *argument)
{
    struct thread *thread = argument;

    thread->run(thread->argument);
    return NULL;
}

struct thread *start_thread(void (*run)(void *), void *argument)
{
    struct thread *thread = malloc(sizeof(*thread));

    *thread = (struct thread){.run = run, .argument = argument};
    check("pthread_create", pthread_create(&thread->handle, NULL, thread_main, thread));
    return thread;
}

void join_thread(struct thread *thread)
{
    check("pthread_join", pthread_join(thread->handle, NULL));
    free(thread);
}

uintptr_t current_thread(void)
{
    return pthread_self();
}

char *stack_end(void)
{
    pthread_attr_t attributes;
    size_t size;
    void *end;

    check("pthread_getattr_np", pthread_getattr_np(pthread_self(), &attributes));
    pthread_attr_getstack(&attributes, &end, &size);
    pthread_attr_destroy(&attributes);
    return end;
}

unsigned int current_process(void)
{
    return getpid();
}

intptr_t start_self(const char *const *arguments)
{
    const char *argv[16] = {program_invocation_name};
    pid_t process;

    for (int i = 0; arguments[i]; i++) argv[i + 1] = arguments[i];
    check("posix_spawn", posix_spawn(&process, "/proc/self/exe", NULL, NULL, (char **)argv, environ));
    return process;
}

int wait_for_process(intptr_t process)
{
    int status;

    if (waitpid((pid_t)process, &status, 0) < 0) give_up("waitpid", strerror(errno));
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

void kill_self(void)
{
    for (;;) raise(SIGKILL);
}

void open_pipe(intptr_t *read_end, intptr_t *write_end)
{
    int ends[2];

    signal(SIGPIPE, SIG_IGN);
    if (pipe2(ends, O_CLOEXEC)) give_up("pipe2", strerror(errno));
    *read_end = ends[0];
    *write_end = ends[1];
}

void bequeath_pipe(intptr_t end)
{
    fcntl((int)end, F_SETFD, 0);
}

void close_pipe(intptr_t end)
{
    close((int)end);
}

bool write_pipe(intptr_t end, const void *message, size_t size)
{
    return write((int)end, message, size) == (ssize_t)size;
}

bool read_pipe(intptr_t end, void *message, size_t size)
{
    return read((int)end, message, size) == (ssize_t)size;
}
