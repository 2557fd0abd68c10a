/* Observations: what a test saw, for comparing a Linux run with a Windows run. */

#ifndef NVCUDA_OBSERVE_H
#define NVCUDA_OBSERVE_H

/* Appends the line "key = value" to the file that NVCUDA_TEST_OBSERVATIONS names, if it is set.
 * The format holds both parts. A key appears once in a run; addresses and times are left out. */
#ifdef __clang__
void observe(const char *format, ...);
#else
void observe(const char *format, ...) __attribute__((format(gnu_printf, 1, 2)));
#endif

#endif
