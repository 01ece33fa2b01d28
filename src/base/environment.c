#include "base/environment.h"

#include <stdlib.h>
#include <string.h>

const char *environment_get(char *const environment[], const char *name)
{
    size_t length = strlen(name);
    for (; environment && *environment; environment++)
        if (strncmp(*environment, name, length) == 0 && (*environment)[length] == '=')
            return (*environment)[length + 1] ? *environment + length + 1 : nullptr;
    return nullptr;
}

char **environment_copy(char *const environment[])
{
    size_t count = 0, text_size = 0;
    for (; environment && environment[count]; count++)
        text_size += strlen(environment[count]) + 1;
    char **copy = malloc((count + 1) * sizeof *copy + text_size);
    if (!copy)
        return nullptr;
    char *text = (char *)(copy + count + 1);
    for (size_t i = 0; i < count; i++) {
        copy[i] = text;
        text = stpcpy(text, environment[i]) + 1;
    }
    copy[count] = nullptr;
    return copy;
}
