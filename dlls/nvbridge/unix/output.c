/* A kernel's printf. The driver writes it to the C library's stdout, on any thread, and descriptor 1 need not
 * be the program's standard output. So the driver alone gets another stream, which keeps the text for the PE
 * side. */

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "unix_private.h"

struct piece
{
    struct piece *next;
    size_t size;
    char text[];
};

static FILE *drivers_stdout;
/* Lock-free, since a killed thread would never release a lock. */
static struct piece *_Atomic newest_first;

static ssize_t keep_text(UNUSED void *cookie, const char *text, size_t size)
{
    struct piece *piece = malloc(sizeof(*piece) + size);

    if (!piece) return 0;
    *piece = (struct piece){newest_first, size};
    memcpy(piece->text, text, size);
    while (!atomic_compare_exchange_weak(&newest_first, &piece->next, piece)) continue;
    shared->output_pending = -1;
    return (ssize_t)size;
}

/* The driver flushes the stream after each batch. */
void capture_output(void *library)
{
    if (!drivers_stdout) drivers_stdout = fopencookie(NULL, "w", (cookie_io_functions_t){.write = keep_text});
    if (drivers_stdout) replace_import(library, "stdout", &drivers_stdout);
}

void release_output(void)
{
    drivers_stdout = stdout;
}

static struct piece *reversed(struct piece *list)
{
    struct piece *result = NULL;

    for (struct piece *next; list; list = next)
    {
        next = list->next;
        list->next = result;
        result = list;
    }
    return result;
}

/* Called by one thread at a time. output_pending stays set until the last piece has been written. */
NTSTATUS service_take_output(void *args)
{
    static struct piece *current;
    struct take_output_params *params = args;
    struct piece *written = current;

    if (written) current = written->next;
    free(written);
    if (!current && !(current = reversed(atomic_exchange(&newest_first, NULL))))
    {
        shared->output_pending = 0;
        atomic_thread_fence(memory_order_seq_cst);
        if (newest_first) shared->output_pending = -1;
    }
    *params =
        current ? (struct take_output_params){current->text, current->size} : (struct take_output_params){0};
    return STATUS_SUCCESS;
}
