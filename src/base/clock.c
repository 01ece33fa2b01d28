#include "base/clock.h"

#include <errno.h>
#include <math.h>
#include <time.h>

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    return clock_gettime(clock, &now) < 0 ? NAN : (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double clock_now()
{
    return seconds_on(CLOCK_MONOTONIC);
}

double clock_wall()
{
    return seconds_on(CLOCK_REALTIME);
}

double clock_thread_cpu()
{
    return seconds_on(CLOCK_THREAD_CPUTIME_ID);
}

double clock_process_cpu(pid_t process)
{
    clockid_t clock;
    return clock_getcpuclockid(process, &clock) ? NAN : seconds_on(clock);
}

void clock_sleep(double seconds)
{
    clock_poll_until(nullptr, 0, clock_now() + seconds);
}

int clock_poll_until(struct pollfd *descriptors, int count, double deadline)
{
    int ready;
    do {
        double whole;
        double fraction = modf(fmin(fmax(deadline - clock_now(), 0), 1e9), &whole);
        struct timespec left = {(time_t)whole, (long)(fraction * 1e9)};
        ready = ppoll(descriptors, count, &left, nullptr);
    } while (ready < 0 && errno == EINTR);
    return ready;
}
