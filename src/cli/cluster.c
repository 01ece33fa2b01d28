#include "cli/learning.h"

#include "learn/dbscan.h"
#include "table/writer.h"

#include <stdlib.h>

enum { OPTION_RADIUS = 256, OPTION_MIN_POINTS, OPTION_ROWS };

struct request {
    struct learning learning;
    double radius;
    int least_points;
    bool by_row;
};

static const struct argp_child children[] = {{.argp = &data_parser}, {.argp = &group_parser}, {}};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct request *request = state->input;
    if (key == ARGP_KEY_INIT)
        learning_share(state, children, &request->learning);
    else if (key == OPTION_RADIUS)
        request->radius = command_number(state, "--eps", value, 1e-6, 1e6);
    else if (key == OPTION_MIN_POINTS)
        request->least_points = (int)command_integer(state, "--min-points", value, 1, INT_MAX);
    else if (key == OPTION_ROWS)
        request->by_row = true;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

struct member {
    int group, cluster;
};

static int in_order(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    return a->group != b->group ? a->group - b->group : a->cluster - b->cluster;
}

static void print_line(const struct learning *learning, struct member member, int number)
{
    const struct groups *groups = &learning->groups;
    struct table_writer writer = {.out = stdout};
    table_write_text(&writer, groups->count ? groups->names[member.group] : "all");
    table_write_number(&writer, member.cluster);
    table_write_number(&writer, number);
    table_write_text(&writer, learning->dataset->info.simulated ? "simulated" : "measured");
    table_end_row(&writer);
}

static void print_table(const struct request *request, struct member *members)
{
    const struct learning *learning = &request->learning;
    const struct dataset *dataset = learning->dataset;
    if (request->by_row) {
        puts("application,cluster,line,origin");
        for (int row = 0; row < dataset->rows; row++)
            print_line(learning, members[row],
                       table_line(learning->table, dataset->table_rows[row]));
        return;
    }
    puts("application,cluster,rows,origin");
    qsort(members, dataset->rows, sizeof *members, in_order);
    for (int first = 0, end = 0; first < dataset->rows; first = end) {
        while (end < dataset->rows && in_order(&members[first], &members[end]) == 0)
            end++;
        print_line(learning, members[first], end - first);
    }
}

static int cluster(struct request *request, struct error *error)
{
    struct learning *learning = &request->learning;
    if (learning_load(learning, error) < 0)
        return -1;
    int rows = learning->dataset->rows, noise = 0, *clusters = calloc(rows, sizeof *clusters);
    struct member *members = calloc(rows, sizeof *members);
    int count = -1;
    if (clusters && members)
        count = dbscan(learning->dataset, request->radius, request->least_points,
                       learning->means.threads, clusters, error);
    else
        error_errno(error, "cannot cluster the rows");
    if (count >= 0) {
        for (int row = 0; row < rows; row++) {
            members[row] = (struct member){
                learning->groups.count ? learning->groups.of_row[row] : 0, clusters[row]};
            noise += clusters[row] == NOISE;
        }
        print_table(request, members);
        say("%d cluster%s; %d of %d %srows are noise", count, count == 1 ? "" : "s", noise, rows,
            learning->dataset->info.simulated ? "simulated " : "");
    }
    free(clusters);
    free(members);
    return count;
}

static int run(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"eps", OPTION_RADIUS, "X", .doc = "The radius, in standard deviations (default: 1.5)"},
        {"min-points", OPTION_MIN_POINTS, "N",
         .doc = "Rows within it that make a row a core, itself included (default: 5)"},
        {"rows", OPTION_ROWS, .doc = "Print each row's cluster, and its line in the table"},
        {},
    };
    static const struct argp parser = {
        options, parse_option, "DATA.csv",
        "Standardise the features, cluster the rows with DBSCAN, and print as CSV how many rows of "
        "each application are in each cluster. Cluster -1 is noise.",
        .children = children};
    struct request request = {.learning = learning_defaults(), .radius = 1.5, .least_points = 5};
    struct error error;
    argp_parse(&parser, argc, argv, 0, nullptr, &request);
    return learning_finish(&request.learning, cluster(&request, &error), &error);
}

const struct command cluster_command = {"cluster", "find which applications look alike", run};
