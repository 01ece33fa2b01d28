#include "calibration/calibration.h"

#include "base/clock.h"
#include "calibration/load.h"
#include "hardware/meter.h"
#include "hardware/neighbours.h"
#include "keeper/client.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_READINGS = 500, TIMED_READS = 20, RUNGS = 10 };
static constexpr double shortest_reading_s = 0.005;

/* Differences of power below this share of the found cap are noise. */
static constexpr double noise_share = 0.03;

struct calibration {
    const struct topology *topology;
    double step_s;
    struct keeper *keeper;
    int leased_count;
    struct cap caps[MAX_SOCKETS];
    struct meter meters[MAX_SOCKETS];
    double found_w[MAX_SOCKETS];
    double changing_s;
    int change_count;

    /* Of the last step. */
    int reading_count;
    double times_s[MAX_READINGS], readings_w[MAX_READINGS][MAX_SOCKETS];
};

static int check_idle(const struct topology *topology, struct error *error)
{
    struct neighbours *neighbours = neighbours_create_for(topology, geteuid());
    if (!neighbours)
        return error_errno(error, "cannot watch for other users");
    clock_sleep(neighbours_first_look(neighbours) - clock_now());
    const socket_set visited = neighbours_look(neighbours);
    neighbours_destroy(neighbours);
    return visited ? error_set(error, "another user's work runs on the node") : 0;
}

static int lease_all(struct calibration *calibration, const char *sysroot, struct error *error)
{
    const struct topology *topology = calibration->topology;
    /* The root keeper would hold us to the bounds that we are here to find. */
    calibration->keeper = keeper_create_own(sysroot, environ, error);
    for (int s = 0; calibration->keeper && s < topology->socket_count; s++) {
        const int package = topology->sockets[s].package;
        if (cap_find(&calibration->caps[s], sysroot, topology, package, error) < 0 ||
            meter_find(&calibration->meters[s], sysroot, package, clock_now(), error) < 0 ||
            keeper_acquire(calibration->keeper, &calibration->caps[s], 1.0 / RUNGS,
                           &calibration->found_w[s], error) < 0)
            return -1;
        calibration->leased_count++;
    }
    return calibration->keeper ? 0 : -1;
}

struct calibration *calibration_create(const char *sysroot, const struct topology *topology,
                                       double step_s, struct error *error)
{
    struct calibration *calibration = calloc(1, sizeof *calibration);
    if (!calibration) {
        error_errno(error, "cannot calibrate");
        return nullptr;
    }
    calibration->topology = topology;
    calibration->step_s = step_s;
    if (check_idle(topology, error) == 0 && lease_all(calibration, sysroot, error) == 0)
        return calibration;
    calibration_finish(calibration, &(struct error){""});
    return nullptr;
}

int calibration_finish(struct calibration *calibration, struct error *error)
{
    int result = 0;
    for (int s = 0; s < calibration->leased_count; s++)
        result |= keeper_release(calibration->keeper, calibration->caps[s].device.package, error);
    keeper_destroy(calibration->keeper);
    free(calibration);
    return result;
}

static void watch_step(struct calibration *calibration)
{
    const double began = clock_now();
    const int count = (int)fmin(MAX_READINGS, calibration->step_s / shortest_reading_s);
    for (int i = 0; i < count; i++) {
        clock_sleep(began + calibration->step_s * (i + 1) / count - clock_now());
        keeper_renew(calibration->keeper);
        calibration->times_s[i] = clock_now() - began;
        for (int s = 0; s < calibration->topology->socket_count; s++)
            calibration->readings_w[i][s] = meter_read(&calibration->meters[s], clock_now());
    }
    calibration->reading_count = count;
}

/* The mean over the last third of the step; NaN if the meter gave nothing. */
static double settled_power(const struct calibration *calibration, int socket)
{
    double sum = 0, count = 0;
    for (int i = calibration->reading_count * 2 / 3; i < calibration->reading_count; i++) {
        if (!isnan(calibration->readings_w[i][socket])) {
            sum += calibration->readings_w[i][socket];
            count++;
        }
    }
    return sum / count;
}

static int change_cap(struct calibration *calibration, int socket, double watts, double *held_w,
                      struct error *error)
{
    const double began = clock_now();
    int result = keeper_set(calibration->keeper, calibration->caps[socket].device.package, watts,
                            held_w, error);
    calibration->changing_s += clock_now() - began;
    calibration->change_count++;
    return result;
}

static void find_meter(const struct calibration *calibration, const double idle_w[], int socket,
                       struct response *response)
{
    double highest_rise_w = noise_share * response->found_w;
    for (int s = 0; s < calibration->topology->socket_count; s++) {
        if (settled_power(calibration, s) - idle_w[s] > highest_rise_w) {
            highest_rise_w = settled_power(calibration, s) - idle_w[s];
            response->metered_on = s;
        }
    }
    response->idle_w = idle_w[socket];
    response->floor_w = response->loaded_w = settled_power(calibration, socket);
}

static double settling_time(const struct calibration *calibration, int socket, double before_w)
{
    const double nearly_w = 0.1 * before_w + 0.9 * settled_power(calibration, socket);
    int i = 0;
    while (i < calibration->reading_count - 1 && !(calibration->readings_w[i][socket] <= nearly_w))
        i++;
    return calibration->times_s[i];
}

/* Down a ladder of caps, from a rung clearly below the load, until the power no longer follows. */
static int descend(struct calibration *calibration, int socket, struct response *response,
                   struct error *error)
{
    const double rung_w = response->found_w / RUNGS, noise_w = noise_share * response->found_w;
    for (int rung = (int)fmin(RUNGS, response->loaded_w / rung_w) - 1; rung > 0; rung--) {
        response->lowest_asked_w = rung * rung_w;
        if (change_cap(calibration, socket, rung * rung_w, &response->lowest_held_w, error) < 0)
            return -1;
        watch_step(calibration);
        const double power_w = settled_power(calibration, socket);
        if (!response->obeys && power_w < response->loaded_w - noise_w) {
            response->obeys = true;
            response->settling_s = settling_time(calibration, socket, response->loaded_w);
        }
        response->floor_w = fmin(response->floor_w, power_w);
        if (!(power_w <= rung * rung_w + noise_w))
            break;
    }
    double held_w;
    return change_cap(calibration, socket, response->found_w, &held_w, error);
}

static int time_reads(const struct cap *cap, double *seconds, struct error *error)
{
    const double began = clock_now();
    struct cap_state state;
    for (int i = 0; i < TIMED_READS; i++)
        if (cap_read(cap, &state, error) < 0)
            return -1;
    *seconds = (clock_now() - began) / TIMED_READS;
    return 0;
}

int calibration_measure(struct calibration *calibration, int socket, struct response *response,
                        struct error *error)
{
    *response = (struct response){.metered_on = -1, .found_w = calibration->found_w[socket]};
    calibration->changing_s = calibration->change_count = 0;
    if (time_reads(&calibration->caps[socket], &response->read_s, error) < 0)
        return -1;
    double idle_w[MAX_SOCKETS] = {};
    watch_step(calibration);
    for (int s = 0; s < calibration->topology->socket_count; s++)
        idle_w[s] = settled_power(calibration, s);

    struct load *load = load_create(&calibration->topology->sockets[socket].cpus, error);
    if (!load)
        return -1;
    watch_step(calibration);
    find_meter(calibration, idle_w, socket, response);
    int result = response->metered_on == socket ? descend(calibration, socket, response, error) : 0;
    load_destroy(load);
    response->change_s = calibration->changing_s / calibration->change_count;
    return result;
}
