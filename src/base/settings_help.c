#include "base/settings.h"

#include "base/settings_table.h"

static void print_meaning(FILE *out, const struct setting *setting)
{
    fprintf(out, "%s%s", setting_is_site_only(setting) ? "in the site's file only: " : "",
            setting->meaning);
    for (int i = 0; setting->choices && setting->choices[i]; i++)
        fprintf(out, "%s%s", i ? ", " : ": ", setting->choices[i]);
    if (setting->unit)
        fprintf(out, "; %g to %g%s%s", setting->low, setting->high, *setting->unit ? " " : "",
                setting->unit);
}

static const char *prefix_of(const struct setting *setting)
{
    return setting_is_site_only(setting) ? "" : SETTING_PREFIX;
}

static const char *default_of(const struct setting *setting)
{
    return setting->initial ? setting->initial : setting->if_unset ? setting->if_unset : "none";
}

void settings_print_help(FILE *out)
{
    for (const struct setting *setting = settings_table; setting->name; setting++) {
        fprintf(out, "  %s%s (default: %s)\n      ", prefix_of(setting), setting->name,
                default_of(setting));
        print_meaning(out, setting);
        fputc('\n', out);
    }
}

void settings_print_manual(FILE *out)
{
    fputs("| Variable | Meaning | Default |\n|---|---|---|\n", out);
    for (const struct setting *setting = settings_table; setting->name; setting++) {
        fprintf(out, "| `%s%s` | ", prefix_of(setting), setting->name);
        print_meaning(out, setting);
        fprintf(out, " | %s |\n", default_of(setting));
    }
}
