/* What differs between Windows and Linux. A call that cannot do its job ends the test. */

#ifndef APPS_SYSTEM_H
#define APPS_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void *open_library(const char *path);
void *open_driver(void);
/* Null if the library lacks the name. */
void *library_symbol(void *library, const char *name);

double seconds_now(void);
void sleep_ms(unsigned int milliseconds);
uint64_t physical_memory(void);

struct thread
{
    void (*run)(void *);
    void *argument;
    uintptr_t handle;
};

void start_thread(struct thread *thread, void (*run)(void *), void *argument);
void join_thread(struct thread *thread);

/* One process's ends of the pipes between a parent and a child. Commands go to the child. */
struct pipes
{
    intptr_t commands, replies, heartbeat;
};

struct child
{
    struct pipes pipes;
    intptr_t process;
};

/* Starts this program again as: TEST COMMANDS REPLIES HEARTBEAT, the last three in decimal. */
void start_child(struct child *child, const char *test);
/* Returns the exit status. */
int wait_for_child(struct child *child);
/* Ends this process with no clean-up by any library. */
_Noreturn void kill_self(void);

/* For short messages, which a pipe keeps whole. False once the other process is gone. */
bool write_pipe(intptr_t pipe, const void *message, size_t size);
bool read_pipe(intptr_t pipe, void *message, size_t size);

#endif
