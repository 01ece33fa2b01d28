#include "learn/scores.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct scores {
    const struct crew *crew;
    int width;
    pthread_mutex_t lock;
    bool *known, failed;
    struct error failure;
    double values[];
};

struct scores *scores_create(const struct crew *crew, int jobs, int width, struct error *error)
{
    size_t count = (size_t)jobs * width;
    struct scores *scores = calloc(1, sizeof *scores + count * sizeof(double) + jobs);
    if (!scores) {
        error_errno(error, "cannot keep the scores");
        return nullptr;
    }
    *scores = (struct scores){crew, width, PTHREAD_MUTEX_INITIALIZER,
                              .known = (bool *)(scores->values + count)};
    return scores;
}

void scores_destroy(struct scores *scores)
{
    free(scores);
}

int scores_put(struct scores *scores, int job, const double *values, struct error *error)
{
    size_t size = scores->width * sizeof *values;
    pthread_mutex_lock(&scores->lock);
    memcpy(scores->values + (size_t)job * scores->width, values, size);
    scores->known[job] = true;
    pthread_mutex_unlock(&scores->lock);
    return checkpoint_put(scores->crew->checkpoint, "score", job, values, size, error);
}

const double *scores_peek(struct scores *scores, int job)
{
    double *values = scores->values + (size_t)job * scores->width;
    pthread_mutex_lock(&scores->lock);
    bool known = scores->known[job] =
        scores->known[job] || checkpoint_get_into(scores->crew->checkpoint, "score", job, values,
                                                  scores->width * sizeof *values);
    pthread_mutex_unlock(&scores->lock);
    return known ? values : nullptr;
}

const double *scores_await(struct scores *scores, int job, struct error *error)
{
    const double *values;
    for (double pause_s = 0; !(values = scores_peek(scores, job));) {
        pthread_mutex_lock(&scores->lock);
        bool failed = scores->failed;
        *error = scores->failure;
        pthread_mutex_unlock(&scores->lock);
        if (failed || crew_pause(scores->crew, &pause_s, error) < 0)
            return nullptr;
    }
    return values;
}

int scores_give_up(struct scores *scores, const struct error *why)
{
    pthread_mutex_lock(&scores->lock);
    scores->failed = true;
    scores->failure = *why;
    pthread_mutex_unlock(&scores->lock);
    crew_give_up(scores->crew, why);
    return -1;
}
