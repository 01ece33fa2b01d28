#include "cli/command.h"

#include "base/settings.h"

enum { OPTION_MARKDOWN = 256 };

static error_t parse_option(int key, char *, struct argp_state *state)
{
    if (key != OPTION_MARKDOWN)
        return ARGP_ERR_UNKNOWN;
    *(bool *)state->input = true;
    return 0;
}

static int run(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"markdown", OPTION_MARKDOWN, .doc = "Print the manual's table"},
        {},
    };
    static const struct argp parser = {options, parse_option,
                                       .doc = "List the settings of a job, with their defaults."};
    bool markdown = false;
    argp_parse(&parser, argc, argv, 0, nullptr, &markdown);
    (markdown ? settings_print_manual : settings_print_help)(stdout);
    return 0;
}

const struct command settings_command = {"settings", "list the settings of a job", run};
