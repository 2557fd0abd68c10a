/* The DLL's exports, as the generator lists them for the tests. */

#ifndef NVCUDA_EXPORT_LIST_H
#define NVCUDA_EXPORT_LIST_H

#include <stdbool.h>

struct listed_export
{
    const char *name, *base_name;
    int since; /* 0 if no header declares it */
    bool per_thread, refused;
    /* A letter for each: n a number or handle, s a struct, p a pointer to input, o any other pointer. */
    const char *arguments;
};

/* Sorted by name; ends with a null name. */
extern const struct listed_export export_list[];

#endif
