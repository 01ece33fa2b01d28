/* pcap-mpi doctor --calibrate: what a socket's measurements mean, and the settings that follow. */
#include "cli/doctor.h"

#include "base/settings.h"
#include "calibration/calibration.h"

#include <math.h>

/* An interval should see mostly its own cap, and the firmware's mailbox has other users. */
static constexpr double settlings_an_interval = 5;
static constexpr double mailbox_share = 0.1;

static bool check_numbering(const struct topology *topology, int s, const struct response *response)
{
    static const char fix[] = "do not cap this node: set 'rollout = monitor'";
    const int package = topology->sockets[s].package;
    if (response->metered_on < 0)
        finding(FAULT, "numbering", "stop all other work on the node, and try again",
                "socket %d: no meter shows a load on its CPUs", package);
    else if (response->metered_on != s)
        finding(FAULT, "numbering", fix, "socket %d: a load on its CPUs shows on socket %d's meter",
                package, topology->sockets[response->metered_on].package);
    else if (!response->obeys)
        finding(FAULT, "numbering", fix,
                "socket %d: its cap does not lower its power, so it is ignored or another's",
                package);
    else
        finding(FINE, "numbering", nullptr,
                "socket %d: its CPUs, meter and cap agree (%.0f W idle, %.0f W loaded)", package,
                response->idle_w, response->loaded_w);
    return response->metered_on == s && response->obeys;
}

static void print_response(int package, const struct response *response)
{
    finding(FINE, "latency", nullptr, "socket %d: %.2f ms to read a cap, %.2f ms to change one",
            package, 1e3 * response->read_s, 1e3 * response->change_s);
    finding(FINE, "settling", nullptr, "socket %d: the meter follows a new cap in %.0f ms", package,
            1e3 * response->settling_s);
    finding(FINE, "floor", nullptr, "socket %d: %.0f W of %g W; a cap of %g W reads back as %g W",
            package, response->floor_w, response->found_w, response->lowest_asked_w,
            response->lowest_held_w);
}

/* From the defaults, each setting moves only towards caution. */
static void accommodate(struct settings *settings, const struct response *response)
{
    struct site *site = &settings->site;
    site->min_floor_percent =
        fmax(site->min_floor_percent, fmin(100, ceil(100 * response->floor_w / response->found_w)));
    site->max_rate = fmin(site->max_rate, fmax(1, floor(mailbox_share / response->change_s)));
    settings->interval_s =
        fmax(settings->interval_s, fmin(60, ceil(settlings_an_interval * response->settling_s)));
}

void doctor_calibrate(const char *sysroot, const struct topology *topology, double step_s)
{
    static struct settings advice;
    struct error error;
    struct calibration *calibration = calibration_create(sysroot, topology, step_s, &error);
    if (!calibration) {
        finding(FAULT, "calibrate", "run it as root on an idle node where 'pcap-mpi doctor' passes",
                "%s", error.text);
        return;
    }
    settings_default(&advice);
    for (int s = 0; s < topology->socket_count; s++) {
        struct response response;
        if (calibration_measure(calibration, s, &response, &error) < 0) {
            finding(FAULT, "calibrate", nullptr, "%s", error.text);
            break;
        }
        if (check_numbering(topology, s, &response)) {
            print_response(topology->sockets[s].package, &response);
            accommodate(&advice, &response);
        }
    }
    if (calibration_finish(calibration, &error) < 0)
        finding(FAULT, "calibrate", "pcap-mpi restore", "%s", error.text);
    if (!findings_have_fault())
        printf(
            "\n# For /etc/pcap-mpi.conf%s\ninterval = %g s\nmin_floor = %g %%\nmax_rate = %g Hz\n",
            topology->simulated ? ", from a simulated node" : "", advice.interval_s,
            advice.site.min_floor_percent, advice.site.max_rate);
}
