/* Runs a Linux program on a file, and keeps what it lists. */

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "unix_private.h"

static int spawn(pid_t *child, const struct make_listing_params *params, int listing)
{
    char *const argv[] = {(char *)params->program, (char *)params->file, NULL};
    posix_spawn_file_actions_t actions;
    int error;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, listing, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, listing, STDERR_FILENO);
    error = posix_spawnp(child, argv[0], &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

NTSTATUS service_make_listing(void *args)
{
    struct make_listing_params *params = args;
    int listing = open(params->listing, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), error, status = 0;
    pid_t child;

    if (listing < 0)
    {
        snprintf(params->error, sizeof(params->error), "cannot create the listing: %s", strerror(errno));
        return STATUS_UNSUCCESSFUL;
    }
    error = spawn(&child, params, listing);
    close(listing);
    if (error)
    {
        unlink(params->listing);
        snprintf(params->error, sizeof(params->error), "cannot run %s from the Linux PATH: %s",
                 params->program, strerror(error));
        return STATUS_UNSUCCESSFUL;
    }
    /* Where Wine ignores SIGCHLD, this waits all the same and then fails with no status. */
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
    if (status)
        snprintf(params->error, sizeof(params->error), "%s failed; its message is in the listing",
                 params->program);
    return status ? STATUS_UNSUCCESSFUL : STATUS_SUCCESS;
}
