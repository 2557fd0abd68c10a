/* A second process of this program, with pipes to it. */

#ifndef APPS_CHILD_H
#define APPS_CHILD_H

#include "system.h"

/* One process's ends of the two pipes. Commands go to the child. */
struct pipes
{
    intptr_t commands, replies, heartbeat;
};

struct child
{
    struct pipes pipes;
    intptr_t process;
};

void start_child(struct child *child, const char *test);
/* False in a process that start_child() did not start. */
bool pipes_to_parent(struct pipes *pipes);

#endif
