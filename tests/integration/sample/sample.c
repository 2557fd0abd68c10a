/* Arguments that the policy has converted, in a library that has no hand-written Windows code. */

#include "wine/test.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "plain/api.h"
#include "system.h"

#define PLAIN(name) ((__typeof__(name) *)library_symbol(open_library("plain.dll"), #name))

static const plain_shape given = {3,   0x7ffffff0,        {{-5, 6}, {-0x3fffffff, -8}}, 1, 21, 0xabcdef,
                                  {9}, {{1, -2}, {3, -4}}};
static const plain_shape doubled = {6,    0xffffffe0,        {{-10, 12}, {-0x7ffffffe, -16}}, 1, 42, 0xabcdef,
                                    {18}, {{2, -4}, {6, -8}}};

static bool is_doubled(const plain_shape *shape)
{
    for (int i = 0; i < 2; i++)
        if (shape->planes[i].offset != doubled.planes[i].offset ||
            shape->planes[i].step != doubled.planes[i].step)
            return false;
    return shape->tag == doubled.tag && shape->width == doubled.width && shape->is_set &&
           shape->level == doubled.level && shape->rest == doubled.rest && shape->number == doubled.number &&
           !memcmp(shape->grid, doubled.grid, sizeof(shape->grid));
}

START_TEST(longs)
{
    plain_shape shapes[2] = {given, given};
    long numbers[2] = {-7, 1};

    ok(!PLAIN(plain_double)(shapes) && is_doubled(shapes), "wrong through a pointer\n");
    ok(shapes[1].tag == given.tag && shapes[1].width == given.width, "the next struct changed\n");
    shapes[1] = PLAIN(plain_doubled)(given);
    ok(is_doubled(shapes + 1), "wrong by value\n");
    ok(PLAIN(plain_double)(NULL) == SAMPLE_WRONG, "NULL did not arrive\n");
    ok(PLAIN(plain_sum)((plain_shape *)&given) == 0x7ffffff0 - 0x3fffffff + 21 - 4,
       "wrong from read-only memory\n");

    ok(!PLAIN(plain_double)(shapes) && shapes->width == ULONG_MAX, "a large value became %lu\n",
       shapes->width);
    ok(shapes->planes[1].offset == LONG_MIN, "a small value became %ld\n", shapes->planes[1].offset);
    ok(!PLAIN(plain_add)(numbers, 2) && numbers[0] == -5 && numbers[1] == 1, "got %ld, %ld\n", numbers[0],
       numbers[1]);
    ok(!PLAIN(plain_add)(numbers, 1ll << 40) && numbers[0] == LONG_MAX, "got %ld\n", numbers[0]);
}

START_TEST(paths)
{
    __typeof__(plain_same_file) *same_file = PLAIN(plain_same_file);

    ok(!same_file("C:\\windows\\system32", "c:/WINDOWS/system32/../System32"), "two spellings differ\n");
    ok(same_file("C:\\windows\\system32", "C:\\windows") == SAMPLE_WRONG, "two folders are the same\n");
}

static uintptr_t caller;

static int on_this_thread(int value)
{
    return current_thread() == caller ? value + 1 : 0;
}

static int on_another_thread(int value)
{
    long number = value;

    return current_thread() != caller && !PLAIN(plain_add)(&number, 10) ? number : 0;
}

START_TEST(callbacks)
{
    int result;

    caller = current_thread();
    result = PLAIN(plain_call)(on_this_thread, 100, on_another_thread);
    ok(result == 111, "got %d\n", result);
}

/* With a budget of 1 MiB. */
START_TEST(pinning)
{
    static char blocks[2][3 << 18];

    ok(!PLAIN(plain_pin)(blocks[0], sizeof(*blocks)), "the first block was refused\n");
    ok(PLAIN(plain_pin)(blocks[1], sizeof(*blocks)) == SAMPLE_NO_MEMORY,
       "the second block was not refused\n");
    ok(!PLAIN(plain_unpin)(blocks[0]) && !PLAIN(plain_pin)(blocks[1], sizeof(*blocks)),
       "the budget was not returned\n");
}

START_TEST(numbers)
{
    void *dll = open_library("numbered.dll"), *(*find)(unsigned int) = library_symbol(dll, "find_function");

    ok(find(2) && find(7), "a function is missing\n");
    ok(!find(0) && !find(3) && !find(8) && !find(UINT_MAX), "a number with no function has one\n");
    ok(!library_symbol(dll, "numbered_first"), "a function is exported by name\n");
}

const struct test winetest_testlist[] = {{"longs", func_longs},         {"paths", func_paths},
                                         {"callbacks", func_callbacks}, {"pinning", func_pinning},
                                         {"numbers", func_numbers},     {NULL, NULL}};
