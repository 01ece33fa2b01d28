#include "cli/command.h"

#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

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

int command_either(const struct argp_state *state, const char *option, const char *text,
                   const char *first, const char *second)
{
    if (strcasecmp(text, first) != 0 && strcasecmp(text, second) != 0)
        argp_error(state, "%s takes %s or %s, not '%s'", option, first, second, text);
    return strcasecmp(text, second) == 0;
}

int command_protect(const char *input, const char *output, struct error *error)
{
    struct stat from, to;
    if (stat(input, &from) == 0 && stat(output, &to) == 0 && S_ISREG(to.st_mode) &&
        from.st_dev == to.st_dev && from.st_ino == to.st_ino)
        return error_set(error, "the output %s would overwrite the input", output);
    return 0;
}
