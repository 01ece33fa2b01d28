/* Starts a thread of ours inside an application. */
#pragma once

#include <pthread.h>

/* It gets none of the application's signals, and a stack that no ulimit decides. Sets errno. */
int thread_start(pthread_t *thread, void *(*work)(void *), void *argument);
