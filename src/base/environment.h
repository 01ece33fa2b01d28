/* Reads a copy of the environment: getenv is unsafe while the application may call setenv. */
#pragma once

/* The variable's value; null if it is unset or empty. */
const char *environment_get(char *const environment[], const char *name);

/* A deep copy in one block, to be freed with free(). */
char **environment_copy(char *const environment[]);
