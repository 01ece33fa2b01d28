#include "keeper/ledger.h"

#include "keeper/journal.h"
#include "keeper/state.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

struct metric {
    const char *name, *help;
};

enum { LEASED, STRANDED, CAP, FOUND_CAP, LEASES, CHANGES, SOCKET_METRIC_COUNT };

static const struct metric socket_metrics[SOCKET_METRIC_COUNT] = {
    [LEASED] = {"socket_leased", "Whether a job holds the socket."},
    [STRANDED] = {"socket_stranded", "Whether a cap that no job holds has yet to be put back."},
    [CAP] = {"socket_cap_watts", "The cap in force on a leased socket."},
    [FOUND_CAP] = {"socket_found_cap_watts", "The cap that a leased socket will get back."},
    [LEASES] = {"socket_leases_total", "Leases granted."},
    [CHANGES] = {"socket_cap_changes_total", "Caps set for jobs."},
};

struct ledger *ledger_create(const char *sysroot)
{
    struct ledger *ledger =
        mmap(nullptr, sizeof *ledger, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (ledger == MAP_FAILED)
        return nullptr;
    ledger->sysroot = sysroot;
    return ledger;
}

void ledger_settle(struct ledger *ledger, pid_t holder)
{
    for (int s = 0; s < MAX_SOCKETS; s++)
        if (ledger->accounts[s].holder == holder)
            ledger->accounts[s].holder = 0;
}

static void print_heading(FILE *out, struct metric metric)
{
    fprintf(out, "# HELP pcap_mpi_%s %s\n# TYPE pcap_mpi_%s %s\n", metric.name, metric.help,
            metric.name, strstr(metric.name, "_total") ? "counter" : "gauge");
}

static void print_sockets(FILE *out, const struct ledger *ledger)
{
    const struct topology *topology = &ledger->topology;
    double values[MAX_SOCKETS][SOCKET_METRIC_COUNT];
    for (int s = 0; s < topology->socket_count; s++) {
        const struct account *account = &ledger->accounts[s];
        const bool leased = account->holder;
        values[s][LEASED] = leased;
        values[s][STRANDED] =
            !leased && journal_exists(ledger->sysroot, topology->sockets[s].package);
        values[s][CAP] = leased ? account->cap_w : NAN;
        values[s][FOUND_CAP] = leased ? account->found_w : NAN;
        values[s][LEASES] = (double)account->leases;
        values[s][CHANGES] = (double)account->changes;
    }
    for (int m = 0; m < SOCKET_METRIC_COUNT; m++) {
        print_heading(out, socket_metrics[m]);
        for (int s = 0; s < topology->socket_count; s++)
            if (!isnan(values[s][m]))
                fprintf(out, "pcap_mpi_%s{socket=\"%d\"} %.15g\n", socket_metrics[m].name,
                        topology->sockets[s].package, values[s][m]);
    }
}

static void print_count(FILE *out, const char *name, const char *help, uint64_t count)
{
    print_heading(out, (struct metric){name, help});
    fprintf(out, "pcap_mpi_%s %llu\n", name, (unsigned long long)count);
}

int ledger_publish(const struct ledger *ledger, struct error *error)
{
    const struct path path = path_format("%s" STATE_DIRECTORY "/metrics.prom", ledger->sysroot);
    char text[8192];
    FILE *out = fmemopen(text, sizeof text, "w");
    if (!out)
        return error_errno(error, "cannot write %s", path.text);
    print_sockets(out, ledger);
    print_count(out, "refusals_total", "Requests that were refused or failed.", ledger->refusals);
    print_count(out, "revocations_total", "Sessions that the keeper ended.", ledger->revocations);
    print_count(out, "recoveries_total", "Caps put back from a dead keeper's journal.",
                ledger->recoveries);
    fclose(out);
    return state_replace(path.text, text, strlen(text), STATE_PUBLIC_MODE, error);
}
