/* Checks beyond ok(): those that a test cannot go on after, and those of whole arrays. */

#ifndef APPS_CHECKS_H
#define APPS_CHECKS_H

#include <stdlib.h>

#include "observe.h"
#include "wine/test.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

#define require(condition, ...) ((condition) ? (void)0 : (ok(0, __VA_ARGS__), exit(1)))
/* For calls that return 0 on success, as those of every library here do. */
#define must(call) must_succeed(__FILE__, __LINE__, #call, (int)(call))
#define expect_status(call, expected) check_status(__FILE__, __LINE__, #call, (int)(call), (int)(expected))

void must_succeed(const char *file, int line, const char *call, int status);
void check_status(const char *file, int line, const char *call, int status, int expected);

/* The tolerance is a fraction of the largest expected magnitude. */
void expect_close(const char *name, const float *actual, const double *expected, size_t count,
                  double tolerance);

/* Observes a hash of the bytes, so that the two sides must agree bit for bit. */
void observe_bytes(const char *name, const void *bytes, size_t size);

#endif
