#include "sampler/likwid_library.h"

#include "base/clock.h"
#include "sampler/serve.h"

#include <likwid.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct call_time {
    double entered, left;
};

static struct {
    pid_t process;
    bool inside; /* one of the calls that may end the process */
    bool initialised, programmed;
    int cpu_count, cpus[MAX_CPUS];
    int groups[MAX_EVENT_SETS], active_group;
    struct call_time stretch_began;
    double stretch_s; /* of the latest that has ended */
    char messages[16384];
} likwid;

static void forget_messages()
{
    if (ftruncate(STDERR_FILENO, 0) == 0)
        lseek(STDERR_FILENO, 0, SEEK_SET);
}

static char *messages()
{
    ssize_t length = pread(STDERR_FILENO, likwid.messages, sizeof likwid.messages - 1, 0);
    likwid.messages[length > 0 ? length : 0] = '\0';
    return likwid.messages;
}

static int fail(const char *what, struct error *error)
{
    const char *said = messages();
    const char *advice = strstr(said, "locked")
                             ? "LIKWID's lock file belongs to another user"
                             : "likwid-perfctr must work for this user: it needs the msr module "
                               "and a setuid likwid-accessD";
    return error_set(error, "%s (%s)%s%.220s", what, advice, *said ? ": " : "", said);
}

/* LIKWID's forked children call exit() too. */
static void explain_exit()
{
    struct error error;
    if (likwid.inside && getpid() == likwid.process) {
        fail("LIKWID ended the sampler", &error);
        serve_send_failure(&error);
    }
}

int likwid_load(struct processor *processor, struct error *error)
{
    /* The user may have set these for other tools. */
    unsetenv("LIKWID_FORCE");
    unsetenv("LIKWID_PERF_PID");
    int log = memfd_create("messages", MFD_CLOEXEC);
    if (log < 0 || dup2(log, STDERR_FILENO) < 0)
        return error_errno(error, "cannot collect LIKWID's messages");
    close(log);
    likwid.process = getpid();
    atexit(explain_exit);

    likwid.inside = true;
    int failed = topology_init();
    likwid.inside = false;
    const CpuInfo *info = get_cpuInfo();
    /* perfmon_init would carry on with an unknown processor. */
    if (failed || !info->short_name)
        return error_set(error,
                         "this LIKWID does not know the processor (family %u, model %u); "
                         "build pcap-mpi with a newer one",
                         info->family, info->model);
    *processor = (struct processor){.family = (int)info->family, .model = (int)info->model};
    snprintf(processor->vendor, sizeof processor->vendor, "%s",
             info->isIntel ? "GenuineIntel" : "AuthenticAMD");
    return 0;
}

void likwid_release()
{
    if (likwid.programmed)
        perfmon_stopCounters();
    if (likwid.initialised)
        perfmon_finalize();
    if (likwid.programmed)
        serve_allow_exit();
    likwid.initialised = likwid.programmed = false;
}

static int initialise(const struct cpus *cpus, struct error *error)
{
    likwid_release();
    forget_messages();
    likwid.cpu_count = 0;
    for (int cpu = 0; cpu < MAX_CPUS; cpu++)
        if (cpus_has(cpus, cpu))
            likwid.cpus[likwid.cpu_count++] = cpu;
    likwid.inside = true;
    likwid.initialised = perfmon_init(likwid.cpu_count, likwid.cpus) == 0;
    likwid.inside = false;
    return likwid.initialised ? 0 : fail("LIKWID cannot reach the counters", error);
}

static int add_group(const struct event_set *set)
{
    char list[MAX_SET_TERMS * EVENT_NAME_SIZE + 1] = "";
    char *end = list;
    for (int i = 0; i < set->term_count; i++)
        end = stpcpy(stpcpy(end, i ? "," : ""), set->terms[i].spellings[0]);
    return perfmon_addEventSet(list);
}

static int refuse_counters_in_use(struct error *error)
{
    char *said = messages();
    char *verdict = strstr(said, " is in use");
    if (!verdict)
        return 0;
    *verdict = '\0';
    const char *space = strrchr(said, ' ');
    return error_set(error,
                     "counter %.20s is in use, by another tool or job, or left so by one that was "
                     "killed ('likwid-perfctr -f' clears that)",
                     space ? space + 1 : said);
}

/*
 * LIKWID looks for counters in use only in the first set after perfmon_init, and overwrites those
 * of later sets unasked. So each set is tried as a first one.
 */
int likwid_try_set(struct event_set *set, int cpu, struct error *error)
{
    struct cpus alone = {};
    cpus_add(&alone, cpu);
    for (bool settled = false; !settled && set->term_count > 0;) {
        if (initialise(&alone, error) < 0)
            return -1;
        int group = add_group(set);
        if (refuse_counters_in_use(error) < 0)
            return -1;

        /* A rejection may take other terms with it, so the disabled ones are known by name. */
        const struct event_set tried = *set;
        settled = true;
        for (int i = 0; i < tried.term_count; i++) {
            if (group >= 0 && !isnan(perfmon_getResult(group, i, 0)))
                continue;
            settled = false;
            for (int term = set->term_count - 1; term >= 0; term--)
                if (strcmp(set->terms[term].spellings[0], tried.terms[i].spellings[0]) == 0) {
                    event_set_reject(set, term);
                    break;
                }
        }
    }
    return 0;
}

int likwid_take(const struct cpus *cpus, const struct events *events, struct error *error)
{
    if (initialise(cpus, error) < 0)
        return -1;
    for (int set = 0; set < events->set_count; set++) {
        likwid.groups[set] = add_group(&events->sets[set]);
        if (refuse_counters_in_use(error) < 0)
            return -1;
        if (likwid.groups[set] < 0)
            return fail("LIKWID refuses an event set", error);
    }
    return 0;
}

int likwid_start(int set, struct error *error)
{
    if (!likwid.programmed)
        serve_defer_exit();
    likwid.programmed = true;
    likwid.active_group = likwid.groups[set];
    int failed = perfmon_setupCounters(likwid.active_group);
    likwid.stretch_began.entered = clock_now();
    failed = failed || perfmon_startCounters();
    likwid.stretch_began.left = clock_now();
    return failed ? fail("LIKWID cannot start the counters", error) : 0;
}

int likwid_read(bool stop, struct error *error)
{
    struct call_time call = {.entered = clock_now()};
    if (stop ? perfmon_stopCounters() : perfmon_readCounters())
        return fail("LIKWID cannot read the counters", error);
    call.left = clock_now();

    /* LIKWID 5.5 takes its clock rate from CPUID even where that says 0, so ours bounds its time.
     */
    double least_s = call.entered - likwid.stretch_began.left;
    double most_s = call.left - likwid.stretch_began.entered;
    likwid.stretch_s = fmin(fmax(perfmon_getLastTimeOfGroup(likwid.active_group), least_s), most_s);
    likwid.stretch_began = call;
    return 0;
}

double likwid_rate(int term, const struct cpus *cpus)
{
    /* A disabled event has a last result of 0; only its total is NaN. */
    if (isnan(perfmon_getResult(likwid.active_group, term, 0)) || !(likwid.stretch_s > 0))
        return NAN;
    /* One CPU reports a shared counter, and the others 0. */
    double sum = 0;
    for (int i = 0; i < likwid.cpu_count; i++)
        if (cpus_has(cpus, likwid.cpus[i]))
            sum += perfmon_getLastResult(likwid.active_group, term, i);
    return sum / likwid.stretch_s;
}

enum scope likwid_scope(const struct term *term)
{
    const char *name = term->spellings[0];
    if (strstr(name, ":PMC") || strstr(name, ":FIXC"))
        return SCOPE_THREAD;
    return strstr(name, ":CPMC") ? SCOPE_L3 : SCOPE_SOCKET;
}
