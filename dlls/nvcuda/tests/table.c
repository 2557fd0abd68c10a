/* The private tables. */

#include <stdarg.h>

#include "common.h"

#include "handshake_reference.h"
#include "test_table.h"

static void *const *get_table(CUuuid uuid)
{
    const void *table = NULL, *again = NULL;

    CHECK(cuGetExportTable(&table, &uuid));
    CHECK(cuGetExportTable(&again, &uuid));
    ok(table && table == again, "got %p, then %p\n", table, again);
    return table;
}

/* Observes a private table's size, and which of its slots are empty. */
static void observe_table(const char *hex)
{
    const void *table = NULL;
    char slots[1024] = "";
    CUresult result;
    size_t size;
    CUuuid uuid;

    for (size_t i = 0; i < sizeof(uuid); i++)
        uuid.bytes[i] = (char)strtoul((char[]){hex[2 * i], hex[2 * i + 1], 0}, NULL, 16);
    result = cuGetExportTable(&table, &uuid);
    size = result ? 0 : *(const size_t *)table;
    for (size_t i = 0; i < size / sizeof(void *) && i < sizeof(slots) - 1 && size <= 0x10000; i++)
        slots[i] = ((void *const *)table)[i] ? '+' : '0';
    observe("table %s = %d, %s", hex, result, slots);
}

static void test_known_tables(void)
{
    static const char *const uuids[] = {
        "6bd5fb6c5bf4e74a8987d93912fd9df9", "a094798c2e742e7493f20800200c0a66",
        "42d85a8123f6cb478298f6e78a3aecdc", "c693336e1121df11a8c368f355d89593",
        "0ca50b8c1004929a89a7d0df10e77286", "d4082055bde6704b8d34ba123c66e1f2",
        "21318c60971432488ca641ff7324c8f2", "6e163fbeb958444d835ce182aff1991e",
        "263e88607cd2614392f6bbd5006dfa7e", "b10541e1f7c7c74a9f64f223be99f1e2",
        "9af0707b8e2dd84c8e4eb994c82ddc35", "f8cff95121468b4eb9e2fb469e7c0dd9",
        "da9151d33ae6cc41a5c04f26d533e328", "7f9212d6261ddd4d8af638dd1aeb10ae",
    };
    const void *table;

    observe_table("00112233445566778899aabbccddeeff");
    OBSERVE("table of no UUID", cuGetExportTable(&table, NULL));
    if (!need_gpu("the real tables")) return;
    for (size_t i = 0; i < ARRAY_SIZE(uuids); i++) observe_table(uuids[i]);
}

static void test_forwarding(void)
{
    uint64_t (*weigh)(uint64_t, ...), expected = 0, a[12];
    CUresult (*primary_context)(CUcontext *, CUdevice) =
        get_table((CUuuid)TABLE_RUNTIME)[RUNTIME_PRIMARY_CONTEXT];
    CUcontext primary = NULL;
    void *const *table;

    CHECK(primary_context(&primary, 0));
    ok(primary == context, "got context %p\n", primary);

    if (!need_mock_driver("a slot with twelve arguments")) return;
    table = get_table((CUuuid)TABLE_MOCK_DRIVER);
    weigh = table[1];
    for (size_t i = 0; i < ARRAY_SIZE(a); i++) expected += (i + 1) * (a[i] = 0x8123456789abcdef * (i + 3));
    ok(weigh(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11]) == expected,
       "an argument or the result changed\n");
    ok(!table[2] && table[3] == (void *)TEST_TABLE_NUMBER, "a word that is no function changed\n");
}

static struct
{
    int count;
    uintptr_t thread;
    CUcontext context;
    void *key;
    CUmodule module;
    CUresult unload;
} destroyed;

static void destroy_value(CUcontext owner, void *key, void *value)
{
    ok(value == &destroyed, "got value %p\n", value);
    destroyed.count++;
    destroyed.thread = current_thread();
    destroyed.context = owner;
    destroyed.key = key;
    destroyed.unload = cuModuleUnload(destroyed.module); /* as the runtime does */
}

static void test_storage(const char *what, CUcontext owner)
{
    const struct context_storage_table *storage = (const void *)get_table((CUuuid)TABLE_CONTEXT_STORAGE);
    static char kept, removed;
    void *value = NULL;

    destroyed.count = 0;
    CHECK(cuModuleLoadData(&destroyed.module, kernels_ptx.data));
    CHECK(storage->put(owner, &kept, &destroyed, destroy_value));
    CHECK(storage->put(owner, &removed, &kept, NULL));
    CHECK(storage->get(&value, NULL, &kept));
    ok(value == &destroyed, "got value %p\n", value);
    CHECK(storage->remove(owner, &removed));
    observe("%s, a removed value = %d", what, storage->get(&value, owner, &removed));

    CHECK(owner == context ? cuDevicePrimaryCtxReset_v2(0) : cuCtxDestroy_v2(owner));
    ok(destroyed.count == 1 && destroyed.context == owner && destroyed.key == &kept,
       "%s: %d destructor calls\n", what, destroyed.count);
    observe("%s, the destructor = on the caller's thread %d, unload %d", what,
            destroyed.thread == current_thread(), destroyed.unload);
}

/* On Linux this holds the reference to the driver, and on Windows it holds us to the reference. */
static void test_handshake(void)
{
    uint8_t answer[HANDSHAKE_SIZE], expected[HANDSHAKE_SIZE];
    CUresult (*handshake)(uint32_t, uint64_t, void *);
    uint64_t words[2];

    if (!need_version(11080, "the handshake")) return;
    handshake = get_table((CUuuid)TABLE_HANDSHAKE)[HANDSHAKE_ANSWER];
    for (uint32_t version = 11082; version <= 12092; version += 1010)
    {
        CHECK(handshake(version, 0x165432109, answer));
        reference_handshake(version, 0x165432109, expected);
        ok(!memcmp(answer, expected, sizeof(answer)), "wrong answer for version %u\n", version);
    }
    reference_hmac("the same with both libraries", 28, (uint8_t *)words);
    observe("HMAC-MD2 = %016llx%016llx", (unsigned long long)words[0], (unsigned long long)words[1]);
    for (uint32_t version = 12090; version <= 12091; version++)
    {
        CHECK(handshake(version, 0, words));
        observe("handshake %u = %016llx%016llx", version, (unsigned long long)words[0],
                (unsigned long long)words[1]);
    }
}

static void visit_function(void *thread, UNUSED CUmodule module, CUfunction function)
{
    if (function) *(uintptr_t *)thread = current_thread();
}

static void test_module_iterator(void)
{
    CUresult (*visit)(CUcontext, CUmodule, void *, void *) =
        get_table((CUuuid)TABLE_MODULES)[MODULES_VISIT_FUNCTIONS];
    CUmodule module = NULL;
    uintptr_t thread = 0;

    if (!need_mock_driver("the module iterator, whose arguments are not public")) return;
    CHECK(cuModuleLoadData(&module, kernels_ptx.data));
    CHECK(visit(context, module, visit_function, &thread));
    ok(thread == current_thread(), "not visited on this thread\n");
}

static char logged[512];

static void keep_message(UNUSED void *data, UNUSED CUlogLevel level, char *message, UNUSED size_t length)
{
    snprintf(logged + strlen(logged), sizeof(logged) - strlen(logged), "%s", message);
}

static void log_as_runtime(const char *format, ...)
{
    void (*log_message)(const char *, CUlogLevel, const char *, va_list) =
        get_table((CUuuid)TABLE_LOG)[LOG_MESSAGE];
    va_list args;

    va_start(args, format);
    log_message("test", CU_LOG_LEVEL_ERROR, format, args);
    va_end(args);
}

static void test_runtime_log(void)
{
    CUlogsCallbackHandle handle = NULL;

    if (!need_version(12090, "the runtime's log")) return;
    CHECK(cuLogsRegisterCallback(keep_message, NULL, &handle));
    log_as_runtime("%s %d (%u,%u,%u) %.1f %llx %d %d", "text", -1, 2, 3, 4, 5.5, 0x600000000ull, 7, 8);
    CHECK(cuLogsUnregisterCallback(handle));
    ok(strstr(logged, "text -1 (2,3,4) 5.5 600000000 7 8") != NULL, "logged \"%s\"\n", logged);
}

#ifdef _WIN32
static void note_thread(UNUSED unsigned int reason, void *thread)
{
    *(uintptr_t *)thread = current_thread();
}

static void note_own_thread(void *thread)
{
    note_thread(0, thread);
}

static void test_thread_exit(void)
{
    const struct thread_exit_table *table = (const void *)get_table((CUuuid)TABLE_THREAD_EXIT);
    uintptr_t noticed[2] = {0}, ended = 0;
    void *handles[2], *data = NULL;

    CHECK(table->add(&handles[0], note_thread, &noticed[0]));
    CHECK(table->add(&handles[1], note_thread, &noticed[1]));
    join_thread(start_thread(note_own_thread, &ended));
    ok(noticed[0] == ended && noticed[1] == ended, "a notice did not come on the ending thread\n");
    CHECK(table->remove(handles[0], &data));
    ok(data == &noticed[0], "got data %p\n", data);
    EXPECT(CUDA_ERROR_INVALID_VALUE, table->remove(handles[0], NULL));
    noticed[0] = 0;
    join_thread(start_thread(note_own_thread, &ended));
    ok(!noticed[0] && noticed[1] == ended, "the wrong notices came\n");
    CHECK(table->remove(handles[1], NULL));
}
#endif

START_TEST(table)
{
    CUcontext own = NULL;

    if (!start_cuda()) return;
    test_known_tables();
    test_forwarding();
    test_handshake();
    test_module_iterator();
    test_runtime_log();
#ifdef _WIN32
    test_thread_exit();
#endif
    CHECK(cuCtxCreate_v2(&own, 0, 0));
    test_storage("a destroyed context", own);
    if (need_version(11000, "cuDevicePrimaryCtxReset_v2")) test_storage("a reset context", context);
}
