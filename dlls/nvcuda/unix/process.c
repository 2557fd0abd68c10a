/* Queries about the Linux process, and its file descriptors, for the PE side. */

#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "calls.h"

const char *unix_getenv(const char *name)
{
    return getenv(name);
}

static int is_named(struct dl_phdr_info *library, UNUSED size_t size, void *part_of_name)
{
    return !!strstr(library->dlpi_name, part_of_name);
}

bool unix_has_library(const char *part_of_name)
{
    return dl_iterate_phdr(is_named, (void *)part_of_name);
}

void unix_close(int fd)
{
    close(fd);
}
