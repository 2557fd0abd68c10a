/* What nvcuda.dll needs of Linux. These are defined in unix/, and the generator lets pe/ call them.
 * Paths are Unix paths. */

#pragma once

#include <stdbool.h>
#include <stddef.h>

#define UNIX_ERROR_SIZE 256

/* process.c */
const char *unix_getenv(const char *name);
bool unix_has_library(const char *part_of_name);
void unix_close(int fd);

/* files.c: each returns false on failure, with the cause in error */
/* If the file exists, leaves it and the error text alone, and returns false. */
bool unix_save_new_file(const char *path, const void *data, size_t size, char *error);
bool unix_disassemble(const char *cubin, const char *listing, char *error);
