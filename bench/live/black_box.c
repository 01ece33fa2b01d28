/*
 * black_box KIND SEED SECONDS DEVICES: two ranks whose work takes longer under the caps of the
 * emulated HSMP device in DEVICES, by curves drawn from the seed. Since it knows those curves, it
 * prints the run's true slowdown and saving, and the most that a budget of 5% would allow.
 */
#include "base/clock.h"
#include "base/file.h"
#include "base/random.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SOCKETS = 2, PHASES = 2 };

static constexpr double floor_w = 100;
static constexpr double rest_of_node_w = 2 * 200.0 / 3;
static constexpr double budget = 0.05;

struct phase {
    double step_s[SOCKETS];
    double demand_w;
    double sensitivity, bend; /* time = 1 + sensitivity x (the share of power withheld)^bend */
    double steps;             /* of work done, drift included */
};

static struct phase phases[PHASES];

static struct phase draw_phase(struct random *random, double least, double most)
{
    const double step_s = random_between(random, 0.004, 0.025);
    return (struct phase){{step_s, step_s},
                          random_between(random, 175, 200),
                          random_between(random, least, most),
                          random_between(random, 1.3, 2.5),
                          0};
}

static double stretch(const struct phase *phase, double cap_w)
{
    return 1 + phase->sensitivity * pow(fmax(0, 1 - cap_w / phase->demand_w), phase->bend);
}

/* The sockets' least power at which a step takes no longer than `seconds`. */
static double power_for(const struct phase *phase, double seconds)
{
    double total_w = 0;
    for (int s = 0; s < SOCKETS; s++) {
        double withheld =
            pow((seconds / phase->step_s[s] - 1) / phase->sensitivity, 1 / phase->bend);
        total_w += fmax(floor_w, phase->demand_w * (1 - withheld));
    }
    return total_w;
}

/* The sockets' saving when the node's energy is least, with hindsight. */
static double best_saving()
{
    double least_node_j = INFINITY, best_j = 0, uncapped_s = 0, uncapped_j = 0;
    for (int choice = 0; choice < 400 * 400; choice++) {
        double seconds = 0, joules = 0;
        for (int p = 0; p < PHASES; p++) {
            double step_s = phases[p].step_s[0] * (1 + 0.0005 * (p ? choice % 400 : choice / 400));
            seconds += phases[p].steps * step_s;
            joules += phases[p].steps * step_s * power_for(&phases[p], step_s);
        }
        if (choice == 0) {
            uncapped_s = seconds;
            for (int p = 0; p < PHASES; p++)
                uncapped_j += phases[p].steps * phases[p].step_s[0] * SOCKETS * phases[p].demand_w;
        }
        if (seconds <= (1 + budget) * uncapped_s &&
            joules + rest_of_node_w * seconds < least_node_j) {
            least_node_j = joules + rest_of_node_w * seconds;
            best_j = joules;
        }
    }
    return 1 - best_j / uncapped_j;
}

struct tally {
    double seconds, joules, uncapped_s, uncapped_j;
};

/* Sleeping stands in for work. The time that the machine itself loses counts on both sides. */
static void step(struct phase *phase, double work, int rank, const char *devices,
                 struct tally *tally)
{
    const double began = clock_now();
    uint64_t cap_mw = 0;
    file_read_number(path_format("%s/limit%d", devices, rank).text, &cap_mw);
    const double cap_w = (double)cap_mw / 1000, own_s = work * phase->step_s[rank];
    double mine[] = {own_s, own_s * stretch(phase, cap_w), fmin(cap_w, phase->demand_w)};
    double all[SOCKETS][3];
    clock_sleep(mine[1]);
    MPI_Allgather(mine, 3, MPI_DOUBLE, all, 3, MPI_DOUBLE, MPI_COMM_WORLD);

    const double seconds = clock_now() - began;
    const double delay_s = fmax(all[0][1], all[1][1]) - fmax(all[0][0], all[1][0]);
    phase->steps += work;
    tally->seconds += seconds;
    tally->joules += seconds * (all[0][2] + all[1][2]);
    tally->uncapped_s += seconds - delay_s;
    tally->uncapped_j += (seconds - delay_s) * SOCKETS * phase->demand_w;
}

int main(int argc, char **argv)
{
    if (argc != 5)
        return 2;
    const char *kind = argv[1], *devices = argv[4];
    const bool phased = strcmp(kind, "phased") == 0, drifting = strcmp(kind, "drifting") == 0;
    struct random random = {atol(argv[2])};
    phases[0] =
        strcmp(kind, "sensitive") == 0 ? draw_phase(&random, 1.5, 4) : draw_phase(&random, 0.1, 1);
    phases[1] = draw_phase(&random, 1.5, 4);
    if (strcmp(kind, "imbalanced") == 0)
        phases[0].step_s[1] *= random_between(&random, 0.6, 0.9);
    const double phase_s = random_between(&random, 3, 7), length_s = atof(argv[3]);

    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    struct tally tally = {};
    for (double done_s = 0; done_s < length_s;) {
        struct phase *phase = &phases[phased && (int)(done_s / phase_s) % 2];
        double work =
            (1 + 0.02 * random_normal(&random)) * (1 + drifting * 0.3 * done_s / length_s);
        file_write_number(path_format("%s/demand%d", devices, rank).text,
                          (uint64_t)(1000 * phase->demand_w));
        step(phase, work, rank, devices, &tally);
        done_s += work * phase->step_s[0];
    }
    if (rank == 0)
        printf("%.2f %.2f %.2f\n", 100 * (tally.seconds / tally.uncapped_s - 1),
               100 * (1 - tally.joules / tally.uncapped_j), 100 * best_saving());
    MPI_Finalize();
    return 0;
}
