/* The child's arguments are its test's name, and its three pipe ends in decimal. */

#include "child.h"
#include "checks.h"
#include "inputs.h"

void start_child(struct child *child, const char *test)
{
    char numbers[3][16];
    intptr_t ends[3];

    open_pipe(&ends[0], &child->pipes.commands);
    open_pipe(&child->pipes.replies, &ends[1]);
    open_pipe(&child->pipes.heartbeat, &ends[2]);
    for (int i = 0; i < 3; i++)
    {
        bequeath_pipe(ends[i]);
        snprintf(numbers[i], sizeof(numbers[i]), "%d", (int)ends[i]);
    }
    child->process = start_self((const char *[]){test, numbers[0], numbers[1], numbers[2], NULL});
    for (int i = 0; i < 3; i++) close_pipe(ends[i]);
}

bool pipes_to_parent(struct pipes *pipes)
{
    char **argv;

    if (winetest_get_mainargs(&argv) != 5) return false;
    pipes->commands = (intptr_t)number_argument(0);
    pipes->replies = (intptr_t)number_argument(1);
    pipes->heartbeat = (intptr_t)number_argument(2);
    return true;
}
