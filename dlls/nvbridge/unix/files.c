/* What Wine's own file functions cannot do, or do too slowly. */

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "unix_private.h"

NTSTATUS service_close_descriptor(void *args)
{
    close(*(int *)args);
    return STATUS_SUCCESS;
}

/* A Windows mapping cannot be larger than its file, nor can that file shrink. */
NTSTATUS service_map_file(void *args)
{
    struct mapped_file *file = args;

    file->view = mmap(NULL, file->size, PROT_READ | PROT_WRITE, MAP_SHARED, file->fd, 0);
    return file->view == MAP_FAILED ? STATUS_UNSUCCESSFUL : STATUS_SUCCESS;
}

NTSTATUS service_trim_file(void *args)
{
    const struct mapped_file *file = args;

    return ftruncate(file->fd, (off_t)file->size) ? STATUS_UNSUCCESSFUL : STATUS_SUCCESS;
}

/* For each new name, Wine would search the whole folder for one that differs in letter case. */
NTSTATUS service_save_file(void *args)
{
    struct save_file_params *params = args;
    FILE *file = fopen(params->path, "wxe");
    bool written = file && fwrite(params->data, 1, params->size, file) == params->size;

    if (file && !fclose(file) && written) return STATUS_SUCCESS;
    if (errno == EEXIST) return STATUS_OBJECT_NAME_COLLISION;
    snprintf(params->error, sizeof(params->error), "%s",
             errno == ENOSPC ? "the disk is full" : strerror(errno));
    if (file) unlink(params->path);
    return STATUS_UNSUCCESSFUL;
}
