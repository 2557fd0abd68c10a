/* Marks the driver calls that a debug option makes, so that the program's log callback does not see them. */

#include "hooks.h"

static DWORD slot = TLS_OUT_OF_INDEXES; /* each thread's depth of begin_hidden_calls() */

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
