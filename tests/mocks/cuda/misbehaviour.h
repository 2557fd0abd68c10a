/* What the mock driver does when cuCtxSetLimit is given one of these in place of a limit. */

#ifndef MOCK_DRIVER_MISBEHAVIOUR_H
#define MOCK_DRIVER_MISBEHAVIOUR_H

enum misbehaviour
{
    USE_STACK = 0x100, /* the value is a number of bytes */
    LEAP_DOWN_STACK,   /* the same, without touching the bytes between */
    WRITE_TO,          /* an address, with the driver's lock held */
    BREAK,
    ABORT,
    DIVIDE_BY_ZERO,
    DIVIDE_REAL_BY_ZERO, /* a signal only if the program has unmasked it */
    RUN_BAD_INSTRUCTION,
    GET_CTRL_C,
    TAKE_TIME,        /* milliseconds */
    STALL_THE_EXIT,   /* milliseconds, in which the exiting thread handles no signal */
    TELL_X87_CONTROL, /* where to write the control word */
    /* For the following, the value is the address of an atomic_int, the stage, which the mock sets to 1. */
    KEEP_LOCK,             /* for ever */
    FAULT_WITH_LOCK,       /* once the stage is 2 */
    WAIT_FOR_STAGE,        /* until it is 2 */
    ON_OWN_THREAD = 0x1000 /* a flag */
};

#endif
