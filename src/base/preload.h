/* For tools that launch jobs. */
#pragma once

/*
 * Adds our library to this process's LD_PRELOAD, for `command` to inherit. If that variable or the
 * command names it already, only makes sure that the loader finds it by its bare name.
 */
void preload_library(char *const command[]);
