#include "support/unit.h"

#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct path origin, scratch;

int scratch_enter(void **)
{
    scratch = path_format("/tmp/pcap-mpi-test-XXXXXX");
    if (!getcwd(origin.text, sizeof origin.text) || !mkdtemp(scratch.text))
        return -1;
    return chdir(scratch.text);
}

int scratch_leave(void **)
{
    return chdir(origin.text) < 0 ? -1 : file_remove_tree(scratch.text);
}

void put_file(const char *path, const char *text)
{
    struct error error;
    struct path parent = path_format("%s", path);
    if (file_make_directories(dirname(parent.text), &error) < 0 ||
        file_replace(path, text, strlen(text), &error) < 0)
        fail_msg("%s", error.text);
}

void assert_contains(const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        fail_msg("\"%s\" lacks \"%s\"", text ? text : "(null)", part);
}

void assert_near(double value, double expected, double tolerance)
{
    if (!(fabs(value - expected) <= tolerance))
        fail_msg("%g is not within %g of %g", value, tolerance, expected);
}
