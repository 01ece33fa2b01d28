/* The one declaration of each setting, shared by the code that parses and the code that lists. */
#pragma once

#include <stddef.h>

#define SETTING_PREFIX "PCAP_MPI_"

enum setting_type { SETTING_CHOICE, SETTING_NUMBER, SETTING_NUMBERS, SETTING_PATH };

struct setting {
    const char *name;
    enum setting_type type;
    size_t offset;              /* in struct settings */
    const char *initial;        /* parsed like a user's value; null leaves it unset */
    const char *if_unset;       /* what happens then, in words */
    const char *const *choices; /* in the order of their enum, ending in null */
    double low, high;
    const char *unit; /* which a user may type after a number */
    const char *meaning;
};

/* Ends with an entry that has no name. */
extern const struct setting settings_table[];

/* By its name with or without the prefix, in any letter case; null if there is none. */
const struct setting *setting_find(const char *name);

bool setting_is_site_only(const struct setting *setting);
