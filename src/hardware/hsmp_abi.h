/* The amd_hsmp driver's ioctl, declared here since kernel headers before 5.18 lack it. */
#pragma once

#include <stdint.h>
#include <sys/ioctl.h>

struct hsmp_request {
    uint32_t message;
    uint16_t argument_count; /* The driver wants both counts exact. */
    uint16_t response_count;
    uint32_t words[8]; /* arguments in, responses out */
    uint16_t socket;
};

#define HSMP_REQUEST _IOWR(0xF8, 0, struct hsmp_request)

/* Power is in milliwatts. */
enum hsmp_message_id {
    HSMP_MESSAGE_TEST = 0x01,
    HSMP_MESSAGE_GET_POWER = 0x04,
    HSMP_MESSAGE_SET_LIMIT = 0x05,
    HSMP_MESSAGE_GET_LIMIT = 0x06,
};
