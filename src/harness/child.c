#include "harness/child.h"

#include "base/file.h"
#include "base/interrupts.h"
#include "base/subprocess.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* What a launcher gets to end its ranks on other nodes, which we cannot reach. */
static constexpr double grace_s = 40;

static int settle_in(const void *context, struct error *error)
{
    const char *directory = context;
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    if (*directory && chdir(directory) < 0)
        return error_errno(error, "cannot enter %s", directory);
    return 0;
}

static enum ending run_words(const struct child *child, char *const words[], struct error *why)
{
    const struct subprocess_plan plan = {words, SUBPROCESS_SESSION, child->output, settle_in,
                                         child->directory};
    struct subprocess process;
    if (subprocess_start(&process, &plan, why) < 0)
        return ENDED_BADLY;
    const bool in_time = subprocess_wait(&process, child->timeout_s);
    subprocess_end(&process, grace_s);

    if (interrupts_noted().count) {
        error_set(why, "interrupted");
        return ENDED_BY_INTERRUPT;
    }
    if (!in_time) {
        error_set(why, "no end after %g s", child->timeout_s);
        return ENDED_BY_TIMEOUT;
    }
    if (process.signal)
        error_set(why, "ended by signal %d", process.signal);
    else
        error_set(why, "exit status %d", process.status);
    return process.status == 0 ? ENDED_WELL : ENDED_BADLY;
}

enum ending child_run(const struct child *child, struct error *why)
{
    const size_t count = json_array_size(child->words);
    char **words = count ? calloc(count + 1, sizeof *words) : nullptr;
    if (!words) {
        error_set(why, "%s", count ? "out of memory" : "the command is empty");
        return ENDED_BADLY;
    }
    for (size_t i = 0; i < count; i++)
        words[i] = (char *)json_string_value(json_array_get(child->words, i));
    const enum ending ending = run_words(child, words, why);
    free(words);
    return ending;
}

static bool is_program(const char *directory, const char *path)
{
    const struct path file = *path == '/' || !*directory ? path_format("%s", path)
                                                         : path_format("%s/%s", directory, path);
    struct stat status;
    return stat(file.text, &status) == 0 && S_ISREG(status.st_mode) && access(file.text, X_OK) == 0;
}

bool child_can_start(const char *program, const char *directory)
{
    const char *places = getenv("PATH");
    if (strchr(program, '/'))
        return is_program(directory, program);
    for (places = places ? places : "/bin:/usr/bin"; *places; places += *places == ':') {
        const int length = (int)strcspn(places, ":");
        if (is_program(directory, path_format("%.*s/%s", length, places, program).text))
            return true;
        places += length;
    }
    return false;
}
