/* Marks the calls that an aid makes, of which the program should hear nothing. */

#include "inspect.h"

static DWORD slot = TLS_OUT_OF_INDEXES; /* counts the brackets that a thread is in */

void own_calls_attach(void)
{
    slot = TlsAlloc();
}

void begin_calls_of_aid(void)
{
    TlsSetValue(slot, (char *)TlsGetValue(slot) + 1);
}

void end_calls_of_aid(void)
{
    TlsSetValue(slot, (char *)TlsGetValue(slot) - 1);
}

bool is_in_call_of_aid(void)
{
    return slot != TLS_OUT_OF_INDEXES && TlsGetValue(slot);
}
