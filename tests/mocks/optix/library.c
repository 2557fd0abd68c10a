/* A libnvoptix.so.1 with the ABI versions of driver 580, that of OptiX 9.1, and one from the future.
 * After the functions of a context, each slot only answers with its place and a sum of its arguments. */

#include <limits.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "nvcuda/cuda_api.h"

#define UNUSED __attribute__((unused))
#define INVALID_VALUE 7001
#define INVALID_CONTEXT 7051
#define UNSUPPORTED_ABI 7801
#define SIZE_MISMATCH 7802

struct log
{
    void (*function)(unsigned int level, const char *tag, const char *message, void *data);
    void *data;
    int level;
};

struct context
{
    struct log log;
    int abi_parity;
    char cache[PATH_MAX];
    CUdeviceptr memory;
};

static const char *error_name(int result)
{
    if (result == INVALID_CONTEXT) return "OPTIX_ERROR_INVALID_DEVICE_CONTEXT";
    if (result == INVALID_VALUE) return "OPTIX_ERROR_INVALID_VALUE";
    return result ? "Unknown OptixResult code" : "OPTIX_SUCCESS";
}

static void say(const struct context *context, int level)
{
    if (context->log.function && context->log.level >= level)
        context->log.function(level, "TEST", "a message", context->log.data);
}

static void *say_from_thread(void *context)
{
    say(context, 4);
    return NULL;
}

static int set_cache(struct context *context, const char *path)
{
    if (!path) return say(context, 2), INVALID_VALUE;
    path = getenv("OPTIX_CACHE_PATH") ?: path;
    if (access(path, W_OK) && mkdir(path, 0700)) return 0;
    snprintf(context->cache, sizeof(context->cache), "%s", path);
    return 0;
}

static int get_cache(const struct context *context, char *path, size_t size)
{
    if (!path || size <= strlen(context->cache)) return say(context, 2), INVALID_VALUE;
    snprintf(path, size, "%s", context->cache);
    return 0;
}

static int create(int abi_parity, const struct log *options, struct context **created)
{
    struct context *context;
    pthread_t thread;

    if (!created) return INVALID_VALUE;
    *created = context = calloc(1, sizeof(*context));
    context->abi_parity = abi_parity;
    if (options) context->log = *options;
    set_cache(context, "/tmp");
    pthread_create(&thread, NULL, say_from_thread, context);
    pthread_join(thread, NULL);
    return cuMemAlloc_v2(&context->memory, 1 << 20) ? INVALID_CONTEXT : 0;
}

/* The real library has one for each version. */
static int create_for_even(UNUSED CUcontext cuda, const struct log *options, struct context **created)
{
    return create(0, options, created);
}

static int create_for_odd(UNUSED CUcontext cuda, const struct log *options, struct context **created)
{
    return create(1, options, created);
}

static int destroy(struct context *context)
{
    if (!context) return INVALID_CONTEXT;
    cuMemFree_v2(context->memory);
    free(context);
    return 0;
}

static int get_property(const struct context *context, int property, unsigned int *value, UNUSED size_t size)
{
    if (!value) return say(context, 2), INVALID_VALUE;
    *value = property ? 31 : context->abi_parity;
    return 0;
}

static int set_log(struct context *context, void *function, void *data, int level)
{
    context->log = (struct log){function, data, level};
    return 0;
}

#define DEFINE_SLOT(index)                                                                                   \
    static int slot_##index(uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f,          \
                            uint64_t g, uint64_t h, uint64_t i, uint64_t j, uint64_t k, uint64_t l)          \
    {                                                                                                        \
        return 0##index << 16 | (int)((a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i +   \
                                       10 * j + 11 * k + 12 * l) >>                                          \
                                      32);                                                                   \
    }
#define LIST_SLOT(index) slot_##index,
/* In octal. */
#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define ALL(X) EIGHT(X, 0) EIGHT(X, 1) EIGHT(X, 2) EIGHT(X, 3) EIGHT(X, 4) EIGHT(X, 5) EIGHT(X, 6) EIGHT(X, 7)
ALL(DEFINE_SLOT)

static size_t slot_count(int abi)
{
    static const int steps[][2] = {{18, 36}, {26, 37},  {39, 38},  {53, 43},  {61, 45},  {64, 47},
                                   {79, 48}, {90, 50},  {101, 52}, {107, 53}, {109, 56}, {110, 59},
                                   {111, 0}, {118, 60}, {119, 0},  {130, 64}, {131, 0}};
    size_t count = 0;

    for (size_t i = 0; i < sizeof(steps) / sizeof(*steps) && steps[i][0] <= abi; i++) count = steps[i][1];
    return count;
}

int rtGetSymbolTable(void)
{
    abort();
}

int optixQueryFunctionTable(int abi, UNUSED unsigned int option_count, UNUSED void *keys, UNUSED void *values,
                            void **table, size_t size)
{
    void *functions[] = {ALL(LIST_SLOT)};

    if (!slot_count(abi)) return UNSUPPORTED_ABI;
    if (size != slot_count(abi) * sizeof(*table)) return SIZE_MISMATCH;
    memcpy(table, functions, size);
    table[0] = table[1] = error_name;
    table[2] = abi % 2 ? create_for_odd : create_for_even;
    table[3] = destroy;
    table[4] = get_property;
    table[5] = set_log;
    table[7] = set_cache;
    table[10] = get_cache;
    return 0;
}
