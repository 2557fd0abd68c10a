#include "echo.h"

void *find_numbered(void *dll, unsigned int number)
{
    /* No version, since the functions that depend on one have hand-written entries. */
    uint64_t request[3] = {sizeof(request), number, 0};

    return ((void *(*)(void *))library_symbol(dll, "__cudaGetProcAddress"))(request);
}
