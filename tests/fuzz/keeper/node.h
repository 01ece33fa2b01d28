/* A node of plain files for the fuzzers: two sockets, and HSMP in sysfs. */
#pragma once

#include "base/file.h"

#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

static char sysroot[] = "/dev/shm/pcap-mpi-fuzz-XXXXXX";

static inline void node_put(const char *name, const void *bytes, size_t size)
{
    struct error error;
    const int directory = (int)(strrchr(name, '/') - name);
    REQUIRE(file_make_directories(path_format("%s%.*s", sysroot, directory, name).text, &error) ==
            0);
    REQUIRE(file_replace(path_format("%s%s", sysroot, name).text, bytes, size, &error) == 0);
}

static inline void node_put_text(const char *name, const char *text)
{
    node_put(name, text, strlen(text));
}

static inline struct path limit_name(int socket)
{
    return path_format("/sys/devices/platform/amd_hsmp/socket%d/power_limit", socket);
}

static inline uint64_t limit_mw(int socket)
{
    uint64_t limit = 0;
    REQUIRE(file_read_number(path_format("%s%s", sysroot, limit_name(socket).text).text, &limit) ==
            0);
    return limit;
}

static inline void node_remove()
{
    file_remove_tree(sysroot);
}

static inline void node_create()
{
    REQUIRE(mkdtemp(sysroot) && atexit(node_remove) == 0);
    for (int socket = 0; socket < 2; socket++)
        node_put_text(limit_name(socket).text, "200000\n");
}
