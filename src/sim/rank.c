#include "sim/rank.h"

#include "base/clock.h"
#include "base/file.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A stop has a cost of its own, so debts add up to this first. None is longer than the other. */
static constexpr double shortest_stop_s = 0.0015;
static constexpr double longest_stop_s = 0.02;

void rank_check_busy(struct rank *rank, double now)
{
    char text[128];
    double running_ns, queued_ns;
    if (file_read_text(path_format("/proc/%d/schedstat", rank->pid).text, text, sizeof text) < 0 ||
        sscanf(text, "%lf %lf", &running_ns, &queued_ns) != 2)
        running_ns = queued_ns = 0;
    /* Waiting for a core counts, since the simulated chip has one for every rank. */
    const double wanted_s = (running_ns + queued_ns) / 1e9, cpu_s = clock_process_cpu(rank->pid);
    const double free_s =
        now - rank->last_check.at - (rank->stopped_s - rank->last_check.stopped_s);
    if (rank->last_check.at > 0 && free_s > 0) {
        double used_s = fmax(wanted_s - rank->last_check.wanted_s, cpu_s - rank->last_check.cpu_s);
        /* The host's accounting is coarse, so nearly all of the time is all of it. */
        rank->busy = isnan(cpu_s) ? 0 : fmin(1, used_s / free_s / 0.85);
    }
    rank->last_check.at = now;
    rank->last_check.stopped_s = rank->stopped_s;
    rank->last_check.wanted_s = wanted_s;
    rank->last_check.cpu_s = cpu_s;
}

void rank_forget_pages(const struct rank *rank)
{
    file_write_number(path_format("/proc/%d/clear_refs", rank->pid).text, 1);
}

double rank_touched_bytes(const struct rank *rank)
{
    char text[2048];
    if (file_read_text(path_format("/proc/%d/smaps_rollup", rank->pid).text, text, sizeof text) < 0)
        return NAN;
    const char *line = strstr(text, "Referenced:");
    return line ? 1024 * strtod(line + strlen("Referenced:"), nullptr) : NAN;
}

/* A rank that is waiting in one long call pays when it computes again. */
static bool can_pay(const struct rank *rank)
{
    return rank->owed_s > shortest_stop_s / 8 && rank->mpi_share < 1;
}

static int by_debt(const void *a, const void *b)
{
    double difference = (*(struct rank *const *)a)->owed_s - (*(struct rank *const *)b)->owed_s;
    return (difference > 0) - (difference < 0);
}

void ranks_collect_debts(struct rank *const *ranks, int count)
{
    static void *debtors[MAX_NODE_RANKS];
    int debtor_count = 0;
    bool due = false;
    for (int r = 0; r < count && debtor_count < MAX_NODE_RANKS; r++) {
        if (can_pay(ranks[r])) {
            debtors[debtor_count++] = ranks[r];
            due |= ranks[r]->owed_s >= shortest_stop_s;
        }
    }
    if (!due)
        return;

    /* Stops that overlap delay ranks that wait for each other by the longest, as a cap would. */
    qsort(debtors, debtor_count, sizeof *debtors, by_debt);
    const double began = clock_now();
    for (int d = 0; d < debtor_count; d++)
        kill(((struct rank *)debtors[d])->pid, SIGSTOP);
    for (int d = 0; d < debtor_count; d++) {
        struct rank *rank = debtors[d];
        clock_poll_until(nullptr, 0, began + fmin(rank->owed_s, longest_stop_s));
        const double stopped_s = clock_now() - began;
        kill(rank->pid, SIGCONT);
        rank->owed_s -= stopped_s;
        rank->stopped_s += stopped_s;
    }
}
