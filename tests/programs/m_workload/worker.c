/* Both ends of a worker's pipes; see worker.h. */

#include <math.h>
#include <stdatomic.h>

#include "common/runtime.h"
#include "worker.h"

/* M's workers end themselves after this long without a heartbeat. */
#define HEARTBEAT_DEADLINE 5.0

enum action
{
    ACTION_PING,
    ACTION_PIN,
    ACTION_DIE,
    ACTION_EXIT,
};

struct command
{
    uint64_t action, block_size;
};

static atomic_bool exiting;

static void beat(void *argument)
{
    const struct pipes *parent = argument;

    while (!atomic_load(&exiting) && write_pipe(parent->heartbeat, "", 1)) sleep_ms(100);
}

/* Like M, ignores what cudaMallocHost returns and looks at the last error afterwards. */
static struct pin_result pin_blocks(uint64_t block_size)
{
    struct pin_result result = {0};

    for (int i = 0; i < BLOCKS_PER_REQUEST; i++)
    {
        void *block = NULL;

        cudart.cudaMallocHost(&block, block_size);
        result.blocks += block != NULL;
    }
    must(cudart.cudaDeviceSynchronize());
    result.status = cudart.cudaPeekAtLastError();
    cudart.cudaGetLastError();
    return result;
}

START_TEST(worker)
{
    struct thread *heart;
    struct command command;
    struct pipes parent;
    int count;

    require(pipes_to_parent(&parent), "only memory_test starts a worker\n");
    heart = start_thread(beat, &parent);
    load_cudart();
    must(cudart.cudaGetDeviceCount(&count));
    must(cudart.cudaSetDevice(0));
    while (read_pipe(parent.commands, &command, sizeof(command)) && command.action != ACTION_EXIT)
    {
        struct pin_result result = {0};
        size_t free_bytes, total;

        must(cudart.cudaMemGetInfo(&free_bytes, &total));
        if (command.action == ACTION_DIE) kill_self();
        if (command.action == ACTION_PIN) result = pin_blocks(command.block_size);
        if (!write_pipe(parent.replies, &result, sizeof(result))) break;
    }
    atomic_store(&exiting, true);
    join_thread(heart);
}

static void listen_to_heartbeat(void *argument)
{
    struct worker *worker = argument;
    char byte;

    while (read_pipe(worker->child.pipes.heartbeat, &byte, 1))
    {
        double now = seconds_now();

        worker->longest_silence = fmax(worker->longest_silence, now - worker->last_beat);
        worker->last_beat = now;
    }
}

void start_worker(struct worker *worker, const char *name)
{
    char byte;

    start_child(&worker->child, "worker");
    require(read_pipe(worker->child.pipes.heartbeat, &byte, 1), "%s died with status %d\n", name,
            wait_for_process(worker->child.process));
    worker->name = name;
    worker->last_beat = seconds_now();
    worker->longest_silence = 0;
    worker->listener = start_thread(listen_to_heartbeat, worker);
}

static void send_command(struct worker *worker, enum action action, uint64_t block_size)
{
    struct command command = {action, block_size};

    require(write_pipe(worker->child.pipes.commands, &command, sizeof(command)), "%s died with status %d\n",
            worker->name, wait_for_process(worker->child.process));
}

static struct pin_result ask(struct worker *worker, enum action action, uint64_t block_size)
{
    struct pin_result result;

    send_command(worker, action, block_size);
    require(read_pipe(worker->child.pipes.replies, &result, sizeof(result)), "%s died with status %d\n",
            worker->name, wait_for_process(worker->child.process));
    return result;
}

void ping_worker(struct worker *worker)
{
    ask(worker, ACTION_PING, 0);
}

struct pin_result pin_in_worker(struct worker *worker, uint64_t block_size)
{
    return ask(worker, ACTION_PIN, block_size);
}

static int end_worker(struct worker *worker, enum action action)
{
    double silence = seconds_now() - worker->last_beat;
    int status;

    send_command(worker, action, 0);
    status = wait_for_process(worker->child.process);
    join_thread(worker->listener);
    silence = fmax(silence, worker->longest_silence);
    ok(silence < HEARTBEAT_DEADLINE, "%s had no heartbeat for %.1f s\n", worker->name, silence);
    return status;
}

void kill_worker(struct worker *worker)
{
    int status = end_worker(worker, ACTION_DIE);

    ok(status < 0, "%s ended by itself, with status %d\n", worker->name, status);
}

void dismiss_worker(struct worker *worker)
{
    int status = end_worker(worker, ACTION_EXIT);

    ok(!status, "%s ended with status %d\n", worker->name, status);
}
