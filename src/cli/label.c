#include "cli/command.h"

#include "base/draft.h"
#include "campaign/labelling.h"

#include <math.h>

enum { OPTION_SLOWDOWN = 256, OPTION_CURVES, OPTION_DRIFT };

struct request {
    struct labelling labelling;
    const char *output;
    char **inputs;
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct request *request = state->input;
    struct labelling *labelling = &request->labelling;
    switch (key) {
    case 'o':
        request->output = value;
        return 0;
    case OPTION_SLOWDOWN:
        labelling->budget = command_number(state, "--slowdown", value, 0, 100) / 100;
        return 0;
    case OPTION_CURVES:
        labelling->curves = true;
        return 0;
    case OPTION_DRIFT:
        labelling->most_drift = command_number(state, "--drift", value, 0, INFINITY) / 100;
        return 0;
    case ARGP_KEY_ARGS:
        request->inputs = state->argv + state->next;
        return 0;
    case ARGP_KEY_END:
        if (!request->inputs)
            argp_error(state, "name the table of trials, or - for standard input");
        if (labelling->curves && !isnan(labelling->budget))
            argp_error(state, "--curves serves every budget, so it takes no --slowdown");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static int label(const struct request *request, struct trials *trials, struct error *error)
{
    for (char **input = request->inputs; *input; input++)
        if ((request->output && command_protect(*input, request->output, error) < 0) ||
            trials_read(trials, *input, error) < 0)
            return -1;
    if (!request->output)
        return labelling_write(&request->labelling, trials, stdout, error);
    struct draft draft;
    if (draft_open(&draft, error) < 0)
        return -1;
    const int result = labelling_write(&request->labelling, trials, draft.out, error);
    return draft_close(&draft, result < 0 ? nullptr : request->output, error) < 0 ? -1 : result;
}

static int run(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"output", 'o', "FILE", .doc = "The table to write (default: standard output)"},
        {"slowdown", OPTION_SLOWDOWN, "PERCENT",
         .doc = "Make label_cap_w the cap with least energy within this budget, instead of the "
                "one with most instructions a watt"},
        {"curves", OPTION_CURVES,
         .doc = "Write a row for each cap, with label_time and label_power. A model of label_time "
                "serves every budget"},
        {"drift", OPTION_DRIFT, "PERCENT",
         .doc = "Leave out a trial if the uncapped pace around it was further than this from its "
                "usual value (default: 10)"},
        {},
    };
    static const struct argp parser = {
        options, parse_option, "TRIALS.csv...",
        .doc = "Turn the trials of 'pcap-mpi collect' into rows to train on."};
    struct request request = {.labelling = {.budget = NAN, .most_drift = 0.1}};
    argp_parse(&parser, argc, argv, 0, nullptr, &request);
    struct trials trials = {};
    struct error error;
    const int result = label(&request, &trials, &error);
    trials_free(&trials);
    return result < 0 ? command_fail(&error) : 0;
}

const struct command label_command = {"label", "turn trials into rows to train on", run};
