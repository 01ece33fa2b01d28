/* Where the root keeper listens. */
#pragma once

#include "keeper/state.h"

#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>

/* Its path is empty if the sysroot is too long for one. */
static inline struct sockaddr_un service_address(const char *sysroot)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (snprintf(address.sun_path, sizeof address.sun_path, "%s" SERVICE_SOCKET, sysroot) >=
        (int)sizeof address.sun_path)
        address = (struct sockaddr_un){.sun_family = AF_UNIX};
    return address;
}
