/* What the conformance tests share. Each builds for Windows and for Linux. */

#ifndef NVCUDA_TESTS_COMMON_H
#define NVCUDA_TESTS_COMMON_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <windows.h>
#endif

#include "wine/test.h"

#include "nvcuda/cuda_api.h"
#include "observe.h"
#include "system.h"

#define UNUSED __attribute__((unused))
#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#endif
#define MIB (1ull << 20)
#define GIB (1ull << 30)

#define EXPECT(expected, call)                                                                               \
    do                                                                                                       \
    {                                                                                                        \
        int returned = (call);                                                                               \
        ok(returned == (int)(expected), "%s returned %d, expected %d\n", #call, returned, expected);         \
    } while (0)
#define CHECK(call) EXPECT(CUDA_SUCCESS, call)
/* For an answer that only the driver can define. */
#define OBSERVE(key, call) observe("%s = %d", key, call)

/* Starts a key that the mock driver need not answer as the real one did. */
#define UNRECORDED "own "

extern bool on_mock_driver;
extern int driver_version;
extern CUcontext context;

/* Makes device 0's primary context current. Skips and returns false if there is no GPU. */
bool start_cuda(void);
/* Each need_ function skips, and returns false, if the need is not met. */
bool need_gpu(const char *what);
bool need_mock_driver(const char *what);
bool need_version(int version, const char *what);

bool is_windows_only(const char *symbol);

/* Waits for the counter with no time limit: the runner ends a test that hangs. */
void wait_for(const atomic_int *counter, int value);
void write_file(const char *path, const void *data, size_t size);
bool file_has_content(const char *path);
/* The arguments after the subtest's name; NULL in the parent process. */
char **child_arguments(void);
/* Runs this subtest again with these arguments, which hold no blanks. */
intptr_t start_child(const char *role, const char *argument);
void finish_child(intptr_t child);

/* images.c */
struct image
{
    const char *data; /* a terminator follows it */
    size_t size;
};

extern struct image kernels_ptx, caller_ptx, callee_ptx, kernels_fatbin, ptx_fatbin;
/* A cubin for device 0, or for another GPU generation. */
struct image kernels_cubin(bool for_this_gpu);
/* caller.ptx as a relocatable cubin for device 0. */
struct image caller_cubin(void);
/* The cubin with one more note section, as LLVM's offload wrapper adds; for free(). */
struct image add_elf_note(struct image cubin);
CUfunction load_kernel(const char *name);
/* Runs the module's fill kernel and checks every value that it wrote. */
void check_fill_kernel(CUmodule module, const char *what);

#endif
