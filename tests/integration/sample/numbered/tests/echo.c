#include "echo.h"

void *find_numbered(void *dll, unsigned int number)
{
    return ((void *(*)(unsigned int))library_symbol(dll, "find_function"))(number);
}
