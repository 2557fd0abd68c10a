#include "nvbridge.h"

void *find_function(unsigned int number)
{
    return function_numbered(&this_library, number);
}
