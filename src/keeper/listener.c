#include "keeper/listener.h"

#include "keeper/address.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIRST_PASSED_DESCRIPTOR = 3 };

static bool is_activated()
{
    const char *heir = getenv("LISTEN_PID");
    return heir && atoi(heir) == getpid();
}

static int adopt(struct error *error)
{
    int type;
    socklen_t size = sizeof type;
    if (getsockopt(FIRST_PASSED_DESCRIPTOR, SOL_SOCKET, SO_TYPE, &type, &size) < 0 ||
        type != SOCK_SEQPACKET || fcntl(FIRST_PASSED_DESCRIPTOR, F_SETFL, O_NONBLOCK) < 0)
        return error_set(error, "the keeper's socket unit must use ListenSequentialPacket");
    return FIRST_PASSED_DESCRIPTOR;
}

int listener_open(const char *sysroot, struct error *error)
{
    if (is_activated())
        return adopt(error);
    const struct sockaddr_un address = service_address(sysroot);
    const struct sockaddr *name = (const struct sockaddr *)&address;
    if (!address.sun_path[0])
        return error_set(error, "%s is too long a path for a socket", sysroot);
    int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener >= 0 && connect(listener, name, sizeof address) < 0 && errno == ECONNREFUSED)
        unlink(address.sun_path); /* A killed keeper left it. */
    mode_t before = umask(0111);
    int bound = listener < 0 ? -1 : bind(listener, name, sizeof address);
    umask(before);
    if (bound == 0 && listen(listener, SOMAXCONN) == 0)
        return listener;
    error_errno(error, "cannot listen on %s", address.sun_path);
    if (listener >= 0)
        close(listener);
    return -1;
}

void listener_close(int listener, const char *sysroot)
{
    if (!is_activated())
        unlink(service_address(sysroot).sun_path);
    close(listener);
}
