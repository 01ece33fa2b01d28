#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void format_error(struct error *error, const char *format, va_list arguments)
{
    int cause = errno;
    struct error formatted;
    vsnprintf(formatted.text, sizeof formatted.text, format, arguments);
    *error = formatted;
    errno = cause;
}

int error_set(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    format_error(error, format, arguments);
    va_end(arguments);
    return -1;
}

int error_errno(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    format_error(error, format, arguments);
    va_end(arguments);
    return error_set(error, "%s: %m", error->text);
}

void say(const char *format, ...)
{
    char line[1024] = "pcap-mpi: ";
    size_t length = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + length, sizeof line - length, format, arguments);
    va_end(arguments);

    /* Quoted input must not break the line or steer the terminal. */
    for (; line[length]; length++)
        if ((unsigned char)line[length] < ' ')
            line[length] = '?';
    line[length++] = '\n';
    if (write(STDERR_FILENO, line, length) < 0)
        return; /* There is nowhere left to complain. */
}
