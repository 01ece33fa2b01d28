/* Caps and power through /dev/hsmp, on EPYC from Milan on. */
#include "hardware/caps.h"
#include "hardware/hsmp_abi.h"
#include "hardware/meter.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Opening for each message holds no descriptor in the application, and costs next to nothing. */
static int send_message(const struct device *device, int socket, enum hsmp_message_id message,
                        uint32_t *word, struct error *error)
{
    const char *path = device->zones[0].text;
    const bool sets = message == HSMP_MESSAGE_SET_LIMIT;
    int file = file_open(path, sets ? O_WRONLY : O_RDONLY);
    if (file < 0)
        return error_errno(error, "cannot open %s", path);

    struct hsmp_request request;
    int result, attempt = 0;
    do {
        request = (struct hsmp_request){
            .message = message,
            .argument_count = sets || message == HSMP_MESSAGE_TEST,
            .response_count = !sets,
            .words = {*word},
            .socket = socket,
        };
        result = ioctl(file, HSMP_REQUEST, &request);
    } while (result < 0 && device_retry(&attempt));
    close(file);
    if (result < 0)
        return error_errno(error, "%s refuses HSMP message %d for socket %d", path, message,
                           socket);
    *word = request.words[0];
    return 0;
}

static int locate(struct device *device, const char *sysroot, struct error *error)
{
    device->zones[device->zone_count++] = path_format("%s/dev/hsmp", sysroot);
    const char *path = device->zones[0].text;
    return access(path, F_OK) < 0 ? error_errno(error, "cannot open %s", path) : 0;
}

/* The driver does not promise that its indices are package ids, so ask for the plain case. */
static int check_numbering(const struct device *device, const struct topology *topology,
                           struct error *error)
{
    const int count = topology->socket_count;
    uint32_t word = 0;
    bool has_last = send_message(device, count - 1, HSMP_MESSAGE_TEST, &word, error) == 0;
    if (!has_last && errno != ENODEV)
        return -1;
    bool has_more = send_message(device, count, HSMP_MESSAGE_TEST, &word, error) == 0;
    if (has_last && !has_more && topology->sockets[count - 1].package == count - 1)
        return 0;
    return error_set(error, "the sockets of %s do not match the node's %d package%s",
                     device->zones[0].text, count, count == 1 ? "" : "s");
}

static int check_writable(const struct device *device, struct error *error)
{
    return device_check_writable(device->zones[0].text, error);
}

static int read_cap(const struct device *device, struct cap_state *state, struct error *error)
{
    uint32_t milliwatts = 0;
    if (send_message(device, device->package, HSMP_MESSAGE_GET_LIMIT, &milliwatts, error) < 0)
        return -1;
    state->zones[0].limit_uw = milliwatts * UINT64_C(1000);
    state->zones[0].enabled = true;
    return 0;
}

static int write_cap(const struct device *device, const struct cap_state *state,
                     struct error *error)
{
    uint32_t milliwatts = (uint32_t)(state->zones[0].limit_uw / 1000);
    return send_message(device, device->package, HSMP_MESSAGE_SET_LIMIT, &milliwatts, error);
}

static int read_power(const struct device *device, double *watts, struct error *error)
{
    uint32_t milliwatts = 0;
    if (send_message(device, device->package, HSMP_MESSAGE_GET_POWER, &milliwatts, error) < 0)
        return -1;
    *watts = milliwatts / 1e3;
    return 0;
}

const struct cap_backend hsmp_caps = {"hsmp",         locate,   check_numbering,
                                      check_writable, read_cap, write_cap};

const struct meter_backend hsmp_meter = {"hsmp", locate, .read_power = read_power};
