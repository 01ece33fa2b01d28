#include "cli/doctor.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

static bool faulty;

void finding(enum verdict verdict, const char *subject, const char *fix, const char *format, ...)
{
    static const char *const words[] = {"ok", "limit", "FAULT"};
    const int cause = errno; /* for a %m in the format */
    printf("%-6s%-10s", words[verdict], subject);
    va_list arguments;
    va_start(arguments, format);
    errno = cause;
    vprintf(format, arguments);
    va_end(arguments);
    printf(fix ? "\n%16sfix: %s\n" : "\n", "", fix);
    fflush(stdout);
    faulty |= verdict == FAULT;
}

bool findings_have_fault()
{
    return faulty;
}
