/* M's memory test: four testers pin host memory in turn until CUDA refuses, and are then killed.
 * Arguments: the size of a block and the safety stop, in bytes. */

#include "common/runtime.h"
#include "monitor.h"
#include "worker.h"

#define TESTER_COUNT 4

/* M has no stop, and takes all the machine's memory if nothing refuses. No argument lifts this one. */
static uint64_t safety_stop(uint64_t requested)
{
    uint64_t ceiling = physical_memory() / 5 * 3;

    return requested < ceiling ? requested : ceiling;
}

/* Returns whether CUDA refused before the stop. */
static bool pin_until_refused(struct worker *testers, uint64_t block_size, uint64_t stop)
{
    struct pin_result result = {0};
    uint64_t pinned = 0;

    for (int turn = 0; !result.status && pinned + BLOCKS_PER_REQUEST * block_size <= stop; turn++)
    {
        result = pin_in_worker(&testers[turn % TESTER_COUNT], block_size);
        require(result.status || result.blocks == BLOCKS_PER_REQUEST, "%d blocks and no error\n",
                result.blocks);
        pinned += result.blocks * block_size;
    }
    if (result.status) expect_status(result.status, cudaErrorMemoryAllocation);
    observe("ended by = %s", result.status ? "allocation error" : "safety stop");
    observe("pinned = %llu", (unsigned long long)pinned);
    return result.status;
}

START_TEST(memory_test)
{
    static const char *const names[TESTER_COUNT] = {"tester 0", "tester 1", "tester 2", "tester 3"};
    uint64_t block_size = number_argument(0), stop = safety_stop(number_argument(1));
    struct worker worker, testers[TESTER_COUNT];
    struct pin_result result;
    bool refused;

    require(block_size && block_size <= stop / BLOCKS_PER_REQUEST, "no request fits under the stop\n");
    load_cudart();
    start_monitor();
    start_worker(&worker, "the worker");
    for (int i = 0; i < TESTER_COUNT; i++) start_worker(&testers[i], names[i]);
    ping_worker(&worker);
    for (int i = 0; i < TESTER_COUNT; i++) ping_worker(&testers[i]);

    refused = pin_until_refused(testers, block_size, stop);
    ping_worker(&worker);
    for (int i = 0; i < TESTER_COUNT; i++) ping_worker(&testers[i]);
    /* The worker holds nothing yet, so only a shared budget refuses it. */
    if (refused) expect_status(pin_in_worker(&worker, block_size).status, cudaErrorMemoryAllocation);

    for (int i = 0; i < TESTER_COUNT; i++) kill_worker(&testers[i]);
    result = pin_in_worker(&worker, block_size);
    ok(!result.status && result.blocks == BLOCKS_PER_REQUEST,
       "with the testers dead, the worker got %d blocks and status %d\n", result.blocks, result.status);
    dismiss_worker(&worker);
    stop_monitor();
}
