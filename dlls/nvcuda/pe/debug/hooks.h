/* The debug options that look into CUDA's memory and images. */

#pragma once

#include "images/images.h"

/* hooks.c */
void attach_debug_hooks(void);

/* hidden_calls.c: these bracket the calls that a debug option makes into the driver */
void hidden_calls_attach(void);
void begin_hidden_calls(void);
void end_hidden_calls(void);
bool is_in_hidden_call(void);

/* allocations.c */
enum block_kind
{
    DEVICE_BLOCK,
    PINNED_BLOCK
};

#define FREED_HISTORY 4096

struct freed_block
{
    struct block block; /* the tag is its kind */
    uint64_t time_ms;
    DWORD thread;
    bool with_context;
};

struct allocations
{
    CRITICAL_SECTION lock;
    struct map live;   /* of blocks */
    uint64_t bytes[2]; /* by kind */
    uint64_t freed_count;
    struct freed_block freed[FREED_HISTORY]; /* a ring */
};

extern struct allocations allocations;
/* track_allocations() takes only calls with a parameter in one of these roles. */
#define BLOCK_ROLES                                                                                          \
    (ROLE_BIT(ARG_NEW_BLOCK) | ROLE_BIT(ARG_TO_MAP) | ROLE_BIT(ARG_TO_FREE) | ROLE_BIT(ARG_NEW_PINNED) |     \
     ROLE_BIT(ARG_TO_PIN) | ROLE_BIT(ARG_TO_UNPIN))
CUresult track_allocations(struct call *call);
void forget_vanished_allocations(bool (*exists)(uint64_t address));

/* pointer_check.c */
void explain_pointers(const struct call *call);

/* image_loads.c */
/* Returns whether NVCUDA_SAVE_TEMPS or NVCUDA_JIT is on. */
bool image_loads_attach(void);
bool handles_image(const struct call *call);
CUresult debug_image_call(struct call *call);

/* libraries.c */
/* If the call failed because a lazily loaded library has a bad image, logs what is wrong with the image. */
void explain_lazy_load(const struct call *call, CUresult result);
