/* The unix calls of some library that is not ours, as opengl32.so is not. */

#pragma once

enum
{
    USE_OTHER_STACK, /* a number of bytes */
    PRINT_LINE,      /* a string */
    DESCRIBE_PROCESS
};

struct process_state
{
    int hooked_signals, stdout_descriptor;
    char nvidia_libraries[256];
};
