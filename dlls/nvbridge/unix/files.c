/* The timeline's file, which grows and shrinks while it is mapped. */

#include <sys/mman.h>
#include <unistd.h>

#include "unix_private.h"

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
