/*
 * keeper_client SYSROOT STEP...: talks to a keeper as a job would, or as a faulty one. A step is:
 *
 *   acquire:SOCKET:FLOOR_SHARE   set:SOCKET:WATTS   measure:SOCKET   release:SOCKET
 *   sleep:SECONDS                garble:BYTES       deaf:REQUESTS (whose replies it never reads)
 *   hold                         until the file `go` exists, or the keeper ends the session
 *
 * It prints each result on a line of its own.
 */
#include "base/clock.h"
#include "base/companion.h"
#include "keeper/client.h"
#include "keeper/protocol.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int hold(struct keeper *keeper, struct error *error)
{
    struct pollfd news = {.fd = keeper_descriptor(keeper), .events = POLLIN};
    while (access("go", F_OK) < 0) {
        if (poll(&news, 1, 20) > 0) {
            const char *farewell = keeper_farewell(keeper);
            return error_set(error, "%s", farewell ? farewell : "the keeper died");
        }
        keeper_renew(keeper);
    }
    return 0;
}

static int take_step(struct keeper *keeper, const char *step, double *watts, struct error *error)
{
    static struct cap cap = {.backend = &hsmp_caps};
    static char noise[4096];
    const struct keeper_request recovery = {KEEPER_PROTOCOL, .verb = KEEPER_RECOVER};
    int socket, count;
    double number;
    if (sscanf(step, "acquire:%d:%lf", &cap.device.package, &number) == 2)
        return keeper_acquire(keeper, &cap, number, watts, error);
    if (sscanf(step, "set:%d:%lf", &socket, &number) == 2)
        return keeper_set(keeper, socket, number, watts, error);
    if (sscanf(step, "measure:%d", &socket) == 1)
        return keeper_measure(keeper, socket, watts, error);
    if (sscanf(step, "release:%d", &socket) == 1)
        return keeper_release(keeper, socket, error);
    if (sscanf(step, "sleep:%lf", &number) == 1)
        clock_sleep(number);
    else if (sscanf(step, "garble:%d", &count) == 1 && count <= (int)sizeof noise)
        companion_send(keeper_descriptor(keeper), memset(noise, 0xa5, count), count);
    else if (sscanf(step, "deaf:%d", &count) == 1)
        while (count-- > 0)
            companion_send(keeper_descriptor(keeper), &recovery, sizeof recovery);
    else
        return strcmp(step, "hold") == 0 ? hold(keeper, error) : error_set(error, "no such step");
    return 0;
}

int main(int argc, char **argv)
{
    struct error error = {"no sysroot"};
    struct keeper *keeper = argc > 1 ? keeper_create(argv[1], environ, &error) : nullptr;
    if (!keeper) {
        puts(error.text);
        return 1;
    }
    int status = 0;
    for (int i = 2; i < argc; i++) {
        double watts = 0;
        if (take_step(keeper, argv[i], &watts, &error) < 0)
            status = puts(error.text) != EOF;
        else if (watts != 0)
            printf("%g\n", watts);
        fflush(stdout);
    }
    keeper_destroy(keeper);
    return status;
}
