/* Marks the calls that a debug option makes, of which the program should hear nothing. */

#include "hooks.h"

static DWORD slot = TLS_OUT_OF_INDEXES; /* counts the brackets that a thread is in */

void hidden_calls_attach(void)
{
    slot = TlsAlloc();
}

void begin_hidden_calls(void)
{
    TlsSetValue(slot, (char *)TlsGetValue(slot) + 1);
}

void end_hidden_calls(void)
{
    TlsSetValue(slot, (char *)TlsGetValue(slot) - 1);
}

bool is_in_hidden_call(void)
{
    return slot != TLS_OUT_OF_INDEXES && TlsGetValue(slot);
}
