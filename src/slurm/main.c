/* pcap-mpi-slurm prolog|epilog|task-prolog: the work behind the scripts in slurm/. */
#include "base/clock.h"
#include "base/environment.h"
#include "base/installation.h"
#include "board/check_in.h"
#include "hardware/allocation.h"
#include "keeper/session.h"
#include "keeper/tenant.h"
#include "slurm/injection.h"

#include <stdlib.h>
#include <string.h>
#include <syslog.h>
#include <unistd.h>

/* The one status on which the scripts let Slurm drain the node. */
enum { STATUS_USAGE = 2, STATUS_DRAIN = 75 };

enum { RESTORE_ATTEMPTS = 3 };
static constexpr double restore_pause_s = 0.3;

static struct settings settings;

static const char *get_variable(void *, const char *name)
{
    return environment_get(environ, name);
}

/* Slurm reads a task prolog's output line by line. */
static void export_variable(void *, const char *name, const char *value)
{
    if (!strchr(value, '\n'))
        printf("export %s=%s\n", name, value);
}

static unsigned long number_in(const char *name)
{
    const char *text = environment_get(environ, name);
    return text ? strtoul(text, nullptr, 10) : 0;
}

/* Slurm discards what a prolog prints. */
static void complain(const struct error *error)
{
    say("%s", error->text);
    syslog(LOG_DAEMON | LOG_ERR, "job %lu: %s", number_in("SLURM_JOB_ID"), error->text);
}

/* The job's keeper may be restoring, or dying, at this very moment. */
static int restore(bool job_has_ended)
{
    const struct keeper_request request = {KEEPER_PROTOCOL, KEEPER_RECOVER,
                                           .patience_ms = job_has_ended ? 200 : 0};
    struct session session = {.sysroot = settings.sysroot.text};
    struct keeper_reply reply = session_answer(&session, request);
    for (int attempt = 1; reply.failure.text[0] && attempt < RESTORE_ATTEMPTS; attempt++) {
        clock_sleep(restore_pause_s);
        reply = session_answer(&session, request);
    }
    if (!reply.failure.text[0])
        return 0;
    complain(&reply.failure);
    return settings.site.drain == CONSENT_YES ? STATUS_DRAIN : EXIT_FAILURE;
}

static int prolog()
{
    const struct tenant tenant = {
        number_in("SLURM_JOB_ID"), number_in("SLURM_JOB_UID"),
        allocation_least_count(environment_get(environ, "SLURM_JOB_CPUS_PER_NODE"))};
    struct error error;
    if (tenant_move_in(settings.sysroot.text, &tenant, &error) < 0)
        complain(&error);
    return restore(false);
}

static int epilog()
{
    struct error error;
    if (tenant_move_out(settings.sysroot.text, number_in("SLURM_JOB_ID"), &error) < 0)
        complain(&error);
    const int status = restore(true);
    /* Ranks killed inside MPI_Init leave their board. Its owner can remove it without risk. */
    if (setuid(number_in("SLURM_JOB_UID")) == 0)
        check_in_sweep();
    return status;
}

int main(int argc, char **argv)
{
    const char *hook = argc == 2 ? argv[1] : "";
    const char *sysroot = environment_get(environ, "PCAP_MPI_SYSROOT");
    struct error fault; /* The library tells each job of it. */
    const bool sound = settings_load_site(&settings, sysroot ? sysroot : "", &fault) == 0;
    if (strcmp(hook, "prolog") == 0 && !sound)
        complain(&fault);
    if (strcmp(hook, "prolog") == 0)
        return prolog();
    if (strcmp(hook, "epilog") == 0)
        return epilog();
    if (strcmp(hook, "task-prolog") != 0) {
        say("usage: pcap-mpi-slurm prolog|epilog|task-prolog");
        return STATUS_USAGE;
    }
    injection_apply(&(struct task){get_variable, export_variable, nullptr}, &settings,
                    installation_path("lib/libpcap_mpi.so").text);
    return 0;
}
