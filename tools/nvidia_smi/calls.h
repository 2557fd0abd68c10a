/* What nvidia-smi.exe asks of nvidia-smi.so. */

#pragma once

enum smi_call
{
    SMI_START,
    SMI_READ
};

struct start_params
{
    char **argv;
    const char *error; /* out: why it did not start, or NULL */
};

/* SMI_READ waits for the next piece of output, and fills in every member. */
struct read_params
{
    int descriptor; /* 1 or 2; 0 once the program has ended */
    int size;
    int exit_code;
    char text[4096];
};
