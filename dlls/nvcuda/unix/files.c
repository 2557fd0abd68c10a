/* The files of NVCUDA_SAVE_TEMPS and NVCUDA_DISASM. */

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "calls.h"

#define FAIL(...) (snprintf(error, UNIX_ERROR_SIZE, __VA_ARGS__), false)

/* For each new name, Wine would search the whole folder for one that differs in letter case. */
bool unix_save_new_file(const char *path, const void *data, size_t size, char *error)
{
    FILE *file = fopen(path, "wxe");
    bool written = file && fwrite(data, 1, size, file) == size;
    int cause;

    if (file && !fclose(file) && written) return true;
    cause = errno;
    if (file) unlink(path);
    return cause != EEXIST && FAIL("%s", cause == ENOSPC ? "the disk is full" : strerror(cause));
}

bool unix_disassemble(const char *cubin, const char *listing, char *error)
{
    int fd = open(listing, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), cause, status = 0;
    char *const argv[] = {"nvdisasm", (char *)cubin, NULL};
    posix_spawn_file_actions_t actions;
    pid_t child;

    if (fd < 0) return FAIL("cannot create the listing: %s", strerror(errno));
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fd, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fd, STDERR_FILENO);
    cause = posix_spawnp(&child, argv[0], &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(fd);
    if (cause)
    {
        unlink(listing);
        return FAIL("cannot run nvdisasm from the Linux PATH: %s", strerror(cause));
    }
    /* Where Wine ignores SIGCHLD, this still waits, and then fails with no status. */
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
    return !status || FAIL("nvdisasm failed; its message is in the listing");
}
