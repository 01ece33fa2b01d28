#include "sampler/protocol.h"

#include <math.h>
#include <string.h>

void sampler_reading_clear(struct sampler_reading *reading)
{
    memset(reading, 0, sizeof *reading);
    for (int socket = 0; socket < MAX_SOCKETS; socket++)
        for (int counter = 0; counter < COUNTER_COUNT; counter++)
            reading->rates[socket][counter] = NAN;
}
