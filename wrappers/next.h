/* Finds the MPI functions that the application would have called without us. */
#pragma once

/* The next definition of `symbol`, even in a library loaded with local scope; null if none. */
void *next_find(const char *symbol);

/* The same for a call that must be forwarded: without a definition, a function that fails. */
void *next_target(const char *symbol);
