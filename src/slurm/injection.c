#include "slurm/injection.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A step inherits what its batch script was given. */
static bool is_preloaded(const struct task *task, const char *library)
{
    const char *preload = task->get(task->handle, "LD_PRELOAD");
    return preload && strstr(preload, basename(library));
}

/* Last, since a sanitizer's runtime or an allocator may have to be first. */
static void preload(const struct task *task, const char *library)
{
    const char *before = task->get(task->handle, "LD_PRELOAD");
    char *after;
    if (asprintf(&after, "%s%s%s", before ? before : "", before ? ":" : "", library) < 0)
        return;
    task->set(task->handle, "LD_PRELOAD", after);
    free(after);
}

/* Those who asked for nothing find no file of ours in their directory. */
static void direct_report(const struct task *task, const struct settings *site, bool asked)
{
    const char *directory = site->site.report_directory.text;
    if (task->get(task->handle, "PCAP_MPI_REPORT"))
        return;
    if (directory[0])
        task->set(task->handle, "PCAP_MPI_REPORT", path_format("%s/", directory).text);
    else if (!asked && !site->report.text[0])
        task->set(task->handle, "PCAP_MPI_REPORT", "none");
}

void injection_apply(const struct task *task, const struct settings *site, const char *library)
{
    const char *policy = task->get(task->handle, "PCAP_MPI_POLICY");
    if (site->site.rollout == ROLLOUT_OFF || (policy && strcasecmp(policy, "off") == 0))
        return;
    const bool asked = policy || task->get(task->handle, "PCAP_MPI_SLOWDOWN");
    if ((asked || site->site.inject == CONSENT_YES) && !is_preloaded(task, library)) {
        preload(task, library);
        direct_report(task, site, asked);
    }
}
