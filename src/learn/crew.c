#include "learn/crew.h"

#include "base/clock.h"
#include "base/common.h"
#include "base/environment.h"

#include <math.h>
#include <stdlib.h>

static constexpr double first_pause_s = 0.005;
static constexpr double longest_pause_s = 0.5;

struct crew crew_from_environment(char *const environment[], const struct checkpoint *checkpoint)
{
    /* SLURM_NTASKS would not do: a batch script has it too, and is one process. */
    static const char *const names[][2] = {
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
        {"PMI_RANK", "PMI_SIZE"},
        {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
    };
    for (int i = 0; i < COUNT_OF(names); i++) {
        const char *rank = environment_get(environment, names[i][0]);
        const char *size = environment_get(environment, names[i][1]);
        if (rank && size && atoi(rank) >= 0 && atoi(rank) < atoi(size))
            return (struct crew){atoi(rank), atoi(size), checkpoint};
    }
    return (struct crew){0, 1, checkpoint};
}

static void pause_longer(double *pause_s)
{
    *pause_s = fmin(fmax(*pause_s * 1.5, first_pause_s), longest_pause_s);
    clock_sleep(*pause_s);
}

static int fail_to_meet(const struct crew *crew, int other, struct error *error)
{
    return error_set(error,
                     "rank %d of %d has not shown up in %s; all must run the same command on "
                     "the same data, with -o on a file system that they share",
                     other, crew->size, crew->checkpoint->directory.text);
}

/* What an interrupted crew has left must not be taken for this one's. */
static int call_roll(const struct crew *crew, double deadline, struct error *error)
{
    checkpoint_drop(crew->checkpoint, ".failure", 0);
    for (int rank = 1; rank < crew->size; rank++) {
        checkpoint_drop(crew->checkpoint, ".here", rank);
        checkpoint_drop(crew->checkpoint, ".gone", rank);
    }
    for (int rank = 1; rank < crew->size; rank++) {
        double token, pause_s = 0;
        while (!checkpoint_get_into(crew->checkpoint, ".here", rank, &token, sizeof token)) {
            if (clock_now() > deadline)
                return fail_to_meet(crew, rank, error);
            pause_longer(&pause_s);
        }
        if (checkpoint_put(crew->checkpoint, ".welcome", rank, &token, sizeof token, error) < 0)
            return -1;
    }
    return 0;
}

static int answer_roll(const struct crew *crew, double deadline, struct error *error)
{
    double token = clock_wall(), echo = 0;
    for (double pause_s = 0; echo != token;) {
        if (clock_now() > deadline)
            return fail_to_meet(crew, 0, error);
        if (checkpoint_put(crew->checkpoint, ".here", crew->rank, &token, sizeof token, error) < 0)
            return -1;
        pause_longer(&pause_s);
        checkpoint_get_into(crew->checkpoint, ".welcome", crew->rank, &echo, sizeof echo);
    }
    return 0;
}

int crew_assemble(const struct crew *crew, double patience_s, struct error *error)
{
    if (crew->size > 1 && !*crew->checkpoint->directory.text)
        return error_set(error, "under a launcher, -o must name a file on a shared file system");
    return (crew->rank == 0 ? call_roll : answer_roll)(crew, clock_now() + patience_s, error);
}

int crew_share(const struct crew *crew, int count)
{
    return count / crew->size + (crew->rank < count % crew->size);
}

int crew_pause(const struct crew *crew, double *pause_s, struct error *error)
{
    if (checkpoint_get_into(crew->checkpoint, ".failure", 0, error, sizeof *error)) {
        error->text[sizeof error->text - 1] = '\0';
        return -1;
    }
    pause_longer(pause_s);
    return 0;
}

void crew_give_up(const struct crew *crew, const struct error *why)
{
    struct error note = {}, ignored;
    error_set(&note, "%s", why->text);
    if (crew->size > 1)
        checkpoint_put(crew->checkpoint, ".failure", 0, &note, sizeof note, &ignored);
}

int crew_disband(const struct crew *crew, struct error *error)
{
    char mark = 1;
    if (crew->rank > 0)
        return checkpoint_put(crew->checkpoint, ".gone", crew->rank, &mark, sizeof mark, error);
    for (int rank = 1; rank < crew->size; rank++)
        for (double pause_s = 0;
             !checkpoint_get_into(crew->checkpoint, ".gone", rank, &mark, sizeof mark);)
            if (crew_pause(crew, &pause_s, error) < 0)
                return -1;
    return 0;
}
