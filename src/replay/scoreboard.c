#include "replay/scoreboard.h"

static const char *const names[CONTESTANT_COUNT] = {"best fixed", "predict", "golden", "auto",
                                                    "oracle"};

/* A share of a smaller saving than this, in percent, would be noise. */
static constexpr double least_saving = 0.1;

static int first_shown(const struct rules *rules)
{
    return rules->rivals ? 0 : AUTO;
}

void scoreboard_print_head(FILE *out, int width, const struct rules *rules)
{
    fprintf(out, "| %-*s | budget | no cap |", width, "workload");
    for (int who = first_shown(rules); who < CONTESTANT_COUNT; who++)
        fprintf(out, " %12s |", names[who]);
    fputs(" share |  over | covered |\n|", out);
    for (int i = 0; i < width + 2; i++)
        fputc('-', out);
    fputs("|-------:|-------:|", out);
    for (int who = first_shown(rules); who < CONTESTANT_COUNT; who++)
        fputs("-------------:|", out);
    fputs("------:|------:|--------:|\n", out);
}

static void print_share(FILE *out, int width, int decimals, double part, double whole, bool known)
{
    if (known)
        fprintf(out, " %*.*f%% |", width - 1, decimals, 100 * part / whole);
    else
        fprintf(out, " %*s |", width, "-");
}

void scoreboard_print_row(FILE *out, int width, const struct rules *rules, const char *name,
                          const char *budget, const struct score *score)
{
    double runs = score->runs;
    fprintf(out, "| %-*s | %6s | %4.0f W |", width, name, budget, score->uncapped_w / runs);
    for (int who = first_shown(rules); who < CONTESTANT_COUNT; who++)
        fprintf(out, " %5.2f / %4.1f |", score->saving[who] / runs, score->slowdown[who] / runs);
    print_share(out, 5, 0, score->saving[AUTO], score->saving[ORACLE],
                score->saving[ORACLE] / runs >= least_saving);
    print_share(out, 5, 1, score->overshoots, runs, true);
    print_share(out, 7, 0, score->covering, score->intervals, score->intervals > 0);
    fputc('\n', out);
    fflush(out);
}

void scoreboard_print_key(FILE *out, const struct rules *rules)
{
    fprintf(out,
            "\nReplayed in virtual time, not run on hardware. Each policy: the mean saving of %s\n"
            "energy / the mean slowdown, in percent. no cap: a socket's power. Of auto: its share\n"
            "of the oracle's saving, its runs more than half a point over the budget, and how\n"
            "often its 95%% intervals covered the true value.\n",
            rules->sockets_only ? "socket" : "node");
}
