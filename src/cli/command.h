/* A subcommand of pcap-mpi is one file that ends in a struct command, listed in commands.def. */
#pragma once

#include "base/error.h"

#include <argp.h>

/* The exit status after a failure, and after a mistake on the command line. */
enum { STATUS_FAILED = 1, STATUS_USAGE = 2 };

struct command {
    const char *name;
    const char *summary;
    /* argv[0] is "pcap-mpi NAME". Returns the exit status. */
    int (*run)(int argc, char **argv);
};

/* Says what went wrong, and returns STATUS_FAILED. */
int command_fail(const struct error *error);

/* The value of an option; anything outside low..high ends the program with a usage error. */
double command_number(const struct argp_state *state, const char *option, const char *text,
                      double low, double high);
long command_integer(const struct argp_state *state, const char *option, const char *text, long low,
                     long high);

/* The index of an option's value among two words; anything else is a usage error. */
int command_either(const struct argp_state *state, const char *option, const char *text,
                   const char *first, const char *second);

/* Fails if writing the output would destroy the input. */
int command_protect(const char *input, const char *output, struct error *error);
