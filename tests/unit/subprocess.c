#include "support/unit.h"

#include "base/clock.h"
#include "base/interrupts.h"
#include "base/subprocess.h"

#include <math.h>
#include <signal.h>
#include <unistd.h>

static struct subprocess process;
static struct error error;

static int refuse_if_told(const void *refusal, struct error *why)
{
    return refusal ? error_set(why, "%s", (const char *)refusal) : 0;
}

static void start(enum subprocess_scope scope, const char *script, const char *refusal)
{
    char *const words[] = {"sh", "-c", (char *)script, nullptr};
    const struct subprocess_plan plan = {words, scope, "log", refuse_if_told, refusal};
    assert_int_equal(subprocess_start(&process, &plan, &error), 0);
}

static void start_until_ready(enum subprocess_scope scope, const char *script)
{
    start(scope, script, nullptr);
    while (access("ready", F_OK) < 0) {
        assert_false(subprocess_has_ended(&process));
        clock_sleep(0.005);
    }
    unlink("ready");
}

static int finish()
{
    while (!subprocess_has_ended(&process))
        interrupts_wait(INFINITY);
    subprocess_end(&process, INFINITY);
    return process.status;
}

static const char *logged()
{
    static char text[128];
    assert_int_equal(file_read_text("log", text, sizeof text), 0);
    return text;
}

TEST(each_scope_gives_the_status_and_the_output)
{
    for (int scope = SUBPROCESS_ATTACHED; scope <= SUBPROCESS_SESSION; scope++) {
        start(scope, "printf a; printf b >&2; exit 3", nullptr);
        assert_int_equal(finish(), 3);
        assert_int_equal(process.signal, 0);
        start(scope, "kill -TERM $$", nullptr);
        assert_int_equal(finish(), 128 + SIGTERM);
        assert_int_equal(process.signal, SIGTERM);
    }
    assert_string_equal(logged(), "ababab");
}

TEST(a_failed_preparation_is_told_and_runs_nothing)
{
    start(SUBPROCESS_SESSION, "exit 0", "not today");
    assert_int_equal(finish(), 127);
    assert_contains(logged(), "not today");
}

TEST(a_command_that_will_not_end_is_killed)
{
    for (int scope = SUBPROCESS_ATTACHED; scope <= SUBPROCESS_SESSION; scope++) {
        start_until_ready(scope, "trap '' TERM; : >ready; exec sleep 600");
        assert_false(subprocess_wait(&process, 0));
        subprocess_end(&process, 0.01);
        while (!process.ended && !subprocess_has_ended(&process))
            interrupts_wait(INFINITY);
        assert_int_equal(process.signal, SIGKILL);
    }
}

TEST(a_group_is_waited_for_beyond_its_leader)
{
    start_until_ready(SUBPROCESS_GROUP, "(trap 'sleep 0.1; echo tidied; exit' TERM; : >ready; "
                                        "while :; do sleep 0.01; done) & wait");
    subprocess_end(&process, INFINITY);
    assert_contains(logged(), "tidied");
}

TEST(an_ignored_signal_is_no_interrupt)
{
    raise(SIGHUP);
    assert_int_equal(interrupts_noted().count, 0);
}

TEST(an_interrupt_is_passed_to_an_attached_command)
{
    start_until_ready(SUBPROCESS_ATTACHED, ": >ready; exec sleep 600");
    raise(SIGTERM);
    assert_int_equal(finish(), 128 + SIGTERM);
    assert_int_equal(interrupts_noted().last, SIGTERM);
}

int main()
{
    signal(SIGHUP, SIG_IGN);
    if (interrupts_catch(&error) < 0)
        return 1;
    /* An interrupt stays noted, so its test comes last. */
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(each_scope_gives_the_status_and_the_output),
        IN_SCRATCH(a_failed_preparation_is_told_and_runs_nothing),
        IN_SCRATCH(a_command_that_will_not_end_is_killed),
        IN_SCRATCH(a_group_is_waited_for_beyond_its_leader),
        IN_SCRATCH(an_ignored_signal_is_no_interrupt),
        IN_SCRATCH(an_interrupt_is_passed_to_an_attached_command),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
