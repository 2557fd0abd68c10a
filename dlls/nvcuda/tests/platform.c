/* Threads, processes and files on both systems. */

#include "common.h"

#ifdef _WIN32
#include <psapi.h>
#else
#include <dlfcn.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

struct thread
{
    void (*function)(void *);
    void *argument;
#ifdef _WIN32
    HANDLE handle;
#else
    pthread_t handle;
#endif
};

#ifdef _WIN32

void *find_export(const char *name)
{
    return (void *)GetProcAddress(GetModuleHandleA("nvcuda.dll"), name);
}

uintptr_t current_thread(void)
{
    return GetCurrentThreadId();
}

void sleep_ms(unsigned int milliseconds)
{
    Sleep(milliseconds);
}

static DWORD WINAPI run_thread(void *thread)
{
    ((struct thread *)thread)->function(((struct thread *)thread)->argument);
    return 0;
}

static void launch(struct thread *thread, size_t stack_size)
{
    thread->handle =
        CreateThread(NULL, stack_size, run_thread, thread, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
}

void join_thread(void *thread)
{
    WaitForSingleObject(((struct thread *)thread)->handle, INFINITE);
    CloseHandle(((struct thread *)thread)->handle);
    free(thread);
}

void set_variable(const char *name, const char *value)
{
    SetEnvironmentVariableA(name, value);
}

size_t resident_bytes(void)
{
    PROCESS_MEMORY_COUNTERS counters = {0};

    GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof(counters));
    return counters.WorkingSetSize;
}

void *start_child(const char *role, const char *argument)
{
    STARTUPINFOA startup = {.cb = sizeof(startup)};
    PROCESS_INFORMATION process = {0};
    char command[4096], **argv;

    winetest_get_mainargs(&argv);
    snprintf(command, sizeof(command), "\"%s\" %s %s %s", argv[0], argv[1], role, argument);
    ok(CreateProcessA(NULL, command, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &process),
       "cannot start %s\n", command);
    CloseHandle(process.hThread);
    return process.hProcess;
}

void finish_child(void *child)
{
    DWORD status = STILL_ACTIVE;

    WaitForSingleObject(child, INFINITE);
    GetExitCodeProcess(child, &status);
    ok(!status, "the child ended with status %#lx\n", status);
    CloseHandle(child);
}

#else

void *find_export(const char *name)
{
    return dlsym(RTLD_DEFAULT, name);
}

uintptr_t current_thread(void)
{
    return pthread_self();
}

void sleep_ms(unsigned int milliseconds)
{
    usleep(milliseconds * 1000);
}

static void *run_thread(void *thread)
{
    ((struct thread *)thread)->function(((struct thread *)thread)->argument);
    return NULL;
}

static void launch(struct thread *thread, size_t stack_size)
{
    pthread_attr_t attributes;

    pthread_attr_init(&attributes);
    if (stack_size) pthread_attr_setstacksize(&attributes, stack_size);
    ok(!pthread_create(&thread->handle, &attributes, run_thread, thread), "cannot start a thread\n");
    pthread_attr_destroy(&attributes);
}

void join_thread(void *thread)
{
    pthread_join(((struct thread *)thread)->handle, NULL);
    free(thread);
}

void set_variable(const char *name, const char *value)
{
    if (value)
        setenv(name, value, 1);
    else
        unsetenv(name);
}

size_t resident_bytes(void)
{
    FILE *file = fopen("/proc/self/statm", "r");
    char text[128] = "";

    if (!file) return 0;
    if (!fgets(text, sizeof(text), file)) *text = 0;
    fclose(file);
    return strtoull(text + strcspn(text, " "), NULL, 10) * sysconf(_SC_PAGESIZE);
}

void *start_child(const char *role, const char *argument)
{
    pid_t child = 0;
    char **argv;

    winetest_get_mainargs(&argv);
    ok(!posix_spawn(&child, "/proc/self/exe", NULL, NULL,
                    (char *[]){argv[0], argv[1], (char *)role, (char *)argument, NULL}, environ),
       "cannot start a child\n");
    return (void *)(intptr_t)child;
}

void finish_child(void *child)
{
    int status = -1;

    waitpid((pid_t)(intptr_t)child, &status, 0);
    ok(!status, "the child ended with status %#x\n", status);
}

#endif

void *start_thread(void (*function)(void *), void *argument, size_t stack_size)
{
    struct thread *thread = malloc(sizeof(*thread));

    *thread = (struct thread){.function = function, .argument = argument};
    launch(thread, stack_size);
    return thread;
}

void wait_for(const atomic_int *counter, int value)
{
    while (*counter < value) sleep_ms(1);
}

char **child_arguments(void)
{
    char **argv;

    return winetest_get_mainargs(&argv) > 2 ? argv + 2 : NULL;
}

void write_file(const char *path, const void *data, size_t size)
{
    FILE *file = fopen(path, "wb");

    ok(file && fwrite(data, 1, size, file) == size, "cannot write %s\n", path);
    if (file) fclose(file);
}

bool file_has_content(const char *path)
{
    FILE *file = fopen(path, "rb");
    bool has_content = file && fgetc(file) != EOF;

    if (file) fclose(file);
    return has_content;
}
