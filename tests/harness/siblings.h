/* What the tests of the libraries that work on a CUDA context share. */

#ifndef NVCUDA_TESTS_SIBLINGS_H
#define NVCUDA_TESTS_SIBLINGS_H

#include "common.h"

/* As start_cuda(), but the context is that of the runtime that NVCUDA_TEST_CUDART names, if it is set. */
bool start_context(void);
/* Checks that the rounds leak nothing, after some extra ones in which caches fill. */
void check_no_leak(const char *what, int rounds, void (*run_round)(void));
/* Likewise, but it returns the device bytes that the rounds took, for the caller to judge. */
int64_t check_no_host_leak(const char *what, int rounds, void (*run_round)(void));
/* A read-only copy that ends where memory ends. It lasts until the next call. */
void *at_edge(const void *data, size_t size);

#endif
