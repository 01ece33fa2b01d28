#include "cli/command.h"

#include <stdlib.h>

int command_fail(const struct error *error)
{
    say("%s", error->text);
    return STATUS_FAILED;
}

double command_number(const struct argp_state *state, const char *option, const char *text,
                      double low, double high)
{
    char *end;
    double number = strtod(text, &end);
    if (end == text || *end || !(number >= low && number <= high))
        argp_error(state, "%s takes a number from %g to %g, not '%s'", option, low, high, text);
    return number;
}

long command_integer(const struct argp_state *state, const char *option, const char *text, long low,
                     long high)
{
    char *end;
    long number = strtol(text, &end, 10);
    if (end == text || *end || number < low || number > high)
        argp_error(state, "%s takes a whole number from %ld to %ld, not '%s'", option, low, high,
                   text);
    return number;
}
