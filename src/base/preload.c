#include "base/preload.h"

#include "base/installation.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LIBRARY "libpcap_mpi.so"

static void append_to_list(const char *variable, const char *entry)
{
    const char *before = getenv(variable);
    char *after;
    if (!before || !*before) {
        setenv(variable, entry, true);
    } else if (asprintf(&after, "%s:%s", before, entry) >= 0) {
        setenv(variable, after, true);
        free(after);
    }
}

void preload_library(char *const command[])
{
    const char *preloaded = getenv("LD_PRELOAD");
    bool named = preloaded && strstr(preloaded, LIBRARY);
    for (; *command; command++)
        named = named || strstr(*command, LIBRARY);
    if (named)
        append_to_list("LD_LIBRARY_PATH", installation_path("lib").text);
    else
        append_to_list("LD_PRELOAD", installation_path("lib/" LIBRARY).text);
}
