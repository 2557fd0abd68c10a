/* OptiX, through the slots that every ABI version has in the same place. */

#include "nvcuda/optix_api.h"
#include "siblings.h"

#define USUAL_ABI 87
#define NEWEST_ABI_OF_580 110
#define MAX_ABI 140
#define MAX_SLOTS 80
#define CONTEXT_SLOTS 12
#define SIZE_MISMATCH 7802
#define MAX_TRACE_DEPTH 0x2001

typedef void (*log_function)(unsigned int level, const char *tag, const char *message, void *data);

struct options
{
    log_function log;
    void *log_data;
    int log_level, validation_mode;
};

union table
{
    struct
    {
        const char *(*error_name)(int result), *(*error_text)(int result);
        int (*create)(CUcontext cuda, const struct options *options, void **created);
        int (*destroy)(void *optix);
        int (*get_property)(void *optix, int property, void *value, size_t size);
        int (*set_log)(void *optix, log_function log, void *data, unsigned int level);
        void *enable_cache;
        int (*set_cache)(void *optix, const char *path);
        void *set_cache_sizes, *is_cache_enabled;
        int (*get_cache)(void *optix, char *path, size_t size);
    };
    int (*slots[MAX_SLOTS])(uint64_t, ...);
};

struct heard
{
    atomic_int messages, errors;
    uintptr_t error_thread;
};

static union table optix;

/* Returns the number of slots, or 0 if the driver does not accept that version. */
static size_t query(int abi, union table *table)
{
    int result = SIZE_MISMATCH;
    size_t count = CONTEXT_SLOTS;

    while (result == SIZE_MISMATCH && ++count < MAX_SLOTS)
        result = optixQueryFunctionTable(abi, 0, NULL, NULL, table, count * sizeof(void *));
    return result ? 0 : count;
}

static bool start_optix(void)
{
    if (!start_context()) return false;
    ok(query(USUAL_ABI, &optix), "the driver does not accept ABI %d\n", USUAL_ABI);
    return optix.create;
}

static void check_echo(int abi, const union table *table, size_t count)
{
#define HIGH(n) ((uint64_t)(n) << 32)
    for (size_t i = CONTEXT_SLOTS; i < count; i++)
    {
        int got = table->slots[i](HIGH(1), HIGH(2), HIGH(3), HIGH(4), HIGH(5), HIGH(6), HIGH(7), HIGH(8),
                                  HIGH(9), HIGH(10), HIGH(11), HIGH(12));

        if (got != (int)(i << 16 | 650)) ok(0, "slot %zu of ABI %d gave %#x\n", i, abi, got);
    }
}

/* A plug-in may have another version than its host. */
static void check_context(int abi, const union table *table)
{
    unsigned int value = 0;
    void *created = NULL;

    CHECK(table->create(context, NULL, &created));
    CHECK(table->get_property(created, MAX_TRACE_DEPTH, &value, sizeof(value)));
    observe("trace depth of ABI %d = %u", abi, value);
    if (on_mock_driver) CHECK(table->get_property(created, 0, &value, sizeof(value)));
    if (on_mock_driver) ok((int)value == abi % 2, "ABI %d has another's function\n", abi);
    CHECK(table->destroy(created));
}

START_TEST(nvoptix_table)
{
    static const int released[] = {22, 36, 41, 47, 55, 60, 68, 84, 87, 93, 105};
    static union table tables[MAX_ABI], again;

    if (!start_optix()) return;
    for (int abi = 0; abi < MAX_ABI; abi++)
    {
        size_t count = query(abi, &tables[abi]);

        observe("%sslots of ABI %d = %zu", abi > NEWEST_ABI_OF_580 ? UNRECORDED : "", abi, count);
        if (count) ok(!strcmp(tables[abi].error_name(0), "OPTIX_SUCCESS"), "ABI %d has no names\n", abi);
        if (on_mock_driver) check_echo(abi, &tables[abi], count);
    }
    for (size_t i = 0; i < ARRAY_SIZE(released); i++)
        if (tables[released[i]].create) check_context(released[i], &tables[released[i]]);
    /* More often than there are forwarders. */
    for (int i = 0; i < 200; i++) query(USUAL_ABI, &again);
    ok(!memcmp(again.slots, optix.slots, sizeof(again.slots)), "the table has changed\n");
    observe("an error's name = %s", optix.error_name(OPTIX_ERROR_INVALID_VALUE));
    OBSERVE("destroying no context", optix.destroy(NULL));
#ifdef _WIN32
    EXPECT(OPTIX_ERROR_INVALID_VALUE,
           optixQueryFunctionTable(USUAL_ABI, 0, NULL, NULL, NULL, 48 * sizeof(void *)));
#endif
}

static void listen_to(unsigned int level, const char *tag, const char *message, void *data)
{
    struct heard *heard = data;

    ok(level >= 1 && level <= 4 && tag && message, "got a message of level %u\n", level);
    heard->messages++;
    if (level == 2 && !heard->errors++) heard->error_thread = current_thread();
}

START_TEST(nvoptix_log)
{
    struct heard first = {0}, second = {0};
    const struct options options = {listen_to, &first, 4, 0};
    void *created = NULL;

    if (!start_optix()) return;
    CHECK(optix.create(context, at_edge(&options, sizeof(options)), &created));
    ok(first.messages && !first.errors, "heard %d messages\n", first.messages);
    EXPECT(OPTIX_ERROR_INVALID_VALUE, optix.get_property(created, MAX_TRACE_DEPTH, NULL, 4));
    ok(first.errors == 1 && first.error_thread == current_thread(), "heard %d errors\n", first.errors);
    CHECK(optix.set_log(created, listen_to, &second, 2));
    EXPECT(OPTIX_ERROR_INVALID_VALUE, optix.get_property(created, MAX_TRACE_DEPTH, NULL, 4));
    CHECK(optix.set_log(created, NULL, NULL, 0));
    EXPECT(OPTIX_ERROR_INVALID_VALUE, optix.get_property(created, MAX_TRACE_DEPTH, NULL, 4));
    ok(first.errors == 1 && second.errors == 1, "heard %d and %d errors\n", first.errors, second.errors);
    CHECK(optix.destroy(created));
}

/* The program must be able to use the folder by the name that it gets back. */
static void check_cache_is(void *created, const char *folder)
{
    char location[1024] = "", path[1100];

    CHECK(optix.get_cache(created, location, sizeof(location)));
#ifdef _WIN32
    ok(location[1] == ':' && !strchr(location, '/'), "%s is no Windows path\n", location);
#endif
    sprintf(path, "%s/mark", location);
    write_file(path, "x", 1);
    sprintf(path, "%s/mark", folder);
    ok(file_has_content(path) && !remove(path), "the cache is in %s, not %s\n", location, folder);
}

START_TEST(nvoptix_cache)
{
    char small[8] = "xxxxxxx";
    void *created = NULL;

    if (!start_optix()) return;
    CHECK(optix.create(context, NULL, &created));
    CHECK(optix.set_cache(created, "a cache"));
    check_cache_is(created, "a cache");
    OBSERVE("into a short buffer", optix.get_cache(created, small, 4));
    observe("what a short buffer gets = %zu and %c", strlen(small), small[4]);
    OBSERVE("into no buffer", optix.get_cache(created, NULL, 4));
    OBSERVE("no path", optix.set_cache(created, NULL));
#ifdef _WIN32
    CHECK(optix.set_cache(created, ".\\A CACHE\\caf\xe9"));
    check_cache_is(created, "a cache/caf\xe9");
    EXPECT(OPTIX_ERROR_DISK_CACHE_INVALID_PATH, optix.set_cache(created, "Q:\\cache"));
    set_variable("Optix_Cache_Path", "a cache\\chosen\r");
#else
    set_variable("OPTIX_CACHE_PATH", "a cache/chosen");
#endif
    CHECK(optix.destroy(created));
    CHECK(optix.create(context, NULL, &created));
    check_cache_is(created, "a cache/chosen");
    CHECK(optix.destroy(created));
}

static void create_and_destroy(void)
{
    static struct heard heard;
    void *created = NULL;

    query(USUAL_ABI, &optix);
    CHECK(optix.create(context, &(struct options){listen_to, &heard, 4, 0}, &created));
    CHECK(optix.get_cache(created, (char[1024]){0}, 1024));
    CHECK(optix.destroy(created));
}

START_TEST(nvoptix_leaks)
{
    long long taken;

    if (!start_optix()) return;
    taken = check_no_host_leak("a context", 100, create_and_destroy);
    /* Driver 580's OptiX keeps some on Linux too, and we must take no more than that. */
    observe("own device bytes = %lld", taken);
    ok(!on_mock_driver || !taken, "leaked %lld device bytes\n", taken);
}
