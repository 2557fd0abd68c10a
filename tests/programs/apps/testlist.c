/* The tests of the program "apps". */

#include "wine/test.h"

/* clang-format off */
#define TESTS(X) \
    X(start) X(properties) X(reset) X(two_runtimes) X(large_allocation) X(pinned) X(managed) X(textures) \
    X(streams_and_events) X(host_functions) X(graphs) X(thread_exit) X(per_thread_streams) X(ipc) \
    X(paths) X(variables) X(entry_points) X(pointer_attributes) X(shareable_pool) X(user_object) X(nvcc_launch) \
    X(current_device) X(repeated_launches) \
    X(cufft) X(cublas) X(curand) X(nvrtc) X(nvjpeg) X(nvjpeg_start) X(cufft_speed) X(cublas_speed)
/* clang-format on */

#define DECLARE(name) START_TEST(name);
#define LIST(name) {#name, func_##name},

TESTS(DECLARE)

const struct test winetest_testlist[] = {TESTS(LIST){NULL, NULL}};
