/* See other_library.h. */

#include <dlfcn.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "other_library.h"

static int use_stack(void *bytes)
{
    volatile char frame[(size_t)bytes];

    for (size_t i = (size_t)bytes; i--;) frame[i] = 0;
    return frame[0];
}

static int print_line(void *text)
{
    fprintf(stdout, "%s\n", (const char *)text);
    return fflush(stdout);
}

static int describe_process(void *argument)
{
    static const char *const names[] = {"libcuda.so.1", "libnvidia-ml.so.1", "libnvcuvid.so.1",
                                        "libnvoptix.so.1"};
    struct process_state *state = argument;

    for (int number = 1; number < SIGRTMIN; number++)
    {
        struct sigaction action;
        Dl_info owner;

        state->hooked_signals += !sigaction(number, NULL, &action) && dladdr(action.sa_handler, &owner) &&
                                 strstr(owner.dli_fname, "nvbridge");
    }
    for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++)
        if (dlopen(names[i], RTLD_NOW | RTLD_NOLOAD)) strcat(strcat(state->nvidia_libraries, " "), names[i]);
    state->stdout_descriptor = fileno(stdout);
    return 0;
}

int (*const __wine_unix_call_funcs[])(void *) = {use_stack, print_line, describe_process};

__attribute__((ms_abi)) int DllMain(void)
{
    return 1;
}
