/* What Slurm adds to a task's environment, by the plug-in and by the task prolog alike. */
#pragma once

#include "base/settings.h"

/* The task's environment. `get` gives null for a variable that is unset or empty. */
struct task {
    const char *(*get)(void *handle, const char *name);
    void (*set)(void *handle, const char *name, const char *value);
    void *handle;
};

/*
 * Loads `library` into a task that asks for it, by naming a policy or a slowdown, or into any task
 * that does not opt out if the site says so. `site` is from settings_load_site.
 */
void injection_apply(const struct task *task, const struct settings *site, const char *library);
