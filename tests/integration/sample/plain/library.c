/* The Linux side of the functions that need converting. */

#include <pthread.h>
#include <sys/stat.h>

#include "api.h"

plain_shape plain_doubled(plain_shape shape)
{
    shape.tag *= 2;
    shape.width *= 2;
    shape.level *= 2;
    shape.number *= 2;
    for (int i = 0; i < 2; i++)
    {
        shape.planes[i].offset *= 2;
        shape.planes[i].step *= 2;
        for (int j = 0; j < 2; j++) shape.grid[i][j] *= 2;
    }
    return shape;
}

sample_status plain_double(plain_shape *shape)
{
    if (shape) *shape = plain_doubled(*shape);
    return shape ? SAMPLE_OK : SAMPLE_WRONG;
}

long long plain_sum(plain_shape *shape)
{
    return (long long)shape->width + shape->planes[1].offset + shape->level + shape->grid[1][1];
}

sample_status plain_add(long *number, long long more)
{
    *number += more;
    return SAMPLE_OK;
}

sample_status plain_same_file(const char *first, const char *second)
{
    struct stat one, other;

    return !stat(first, &one) && !stat(second, &other) && one.st_ino == other.st_ino ? SAMPLE_OK
                                                                                     : SAMPLE_WRONG;
}

struct task
{
    plain_function function;
    int value;
};

static void *run_task(void *argument)
{
    struct task *task = argument;

    task->value = task->function(task->value);
    return NULL;
}

int plain_call(plain_function now, int value, plain_function later)
{
    struct task task = {later, now(value)};
    pthread_t thread;

    if (!pthread_create(&thread, NULL, run_task, &task)) pthread_join(thread, NULL);
    return task.value;
}

sample_status plain_pin(void *block, size_t bytes)
{
    return block && bytes ? SAMPLE_OK : SAMPLE_WRONG;
}

sample_status plain_unpin(void *block)
{
    return block ? SAMPLE_OK : SAMPLE_WRONG;
}
