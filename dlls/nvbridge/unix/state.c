/* The variables that the files of the unix library share. */

#include "callers.h"
#include "queue.h"

__thread struct thread_state this_thread;
struct caller *_Atomic callers;
struct queue callback_queue;
struct shared_state *shared;
