#include "support/unit.h"

#include "base/settings.h"

#include <math.h>

static struct settings settings;
static struct error error;

#define LOAD(...)                                                                                  \
    settings_load(&settings, (char *[]){"PCAP_MPI_SYSROOT=.", __VA_ARGS__, nullptr}, &error)

TEST(defaults_apply_without_a_file)
{
    assert_int_equal(LOAD("HOME=/"), 0);
    assert_near(settings.interval_s, 1, 0);
    assert_near(settings.floor_percent, 50, 0);
    assert_near(settings.characterise_s, 10, 0);
    assert_near(settings.hold_s, 15, 0);
    assert_true(isnan(settings.cap_w));
}

TEST(the_environment_overrides_the_file)
{
    put_file("etc/pcap-mpi.conf", "policy = fixed\ncap = 150\n");
    assert_int_equal(LOAD("PCAP_MPI_CAP=120"), 0);
    assert_int_equal(settings.policy, POLICY_FIXED);
    assert_near(settings.cap_w, 120, 0);
}

TEST(a_file_is_read_as_people_type_it)
{
    put_file("etc/pcap-mpi.conf", "\xef\xbb\xbf# site\r\n[Site]\r\n\r\nPolicy: \"Fixed\"\r\n"
                                  "  PCAP_MPI_CAP = 150 W  # quiet\r\n"
                                  "\tallowed_caps = 100, 150;200\r\n");
    assert_int_equal(LOAD("HOME=/"), 0);
    assert_int_equal(settings.policy, POLICY_FIXED);
    assert_near(settings.cap_w, 150, 0);
    assert_int_equal(settings.allowed_caps_w.count, 3);
    assert_near(settings.allowed_caps_w.values[2], 200, 0);
}

TEST(a_bound_survives_old_line_ends_and_pasted_blanks)
{
    put_file("etc/pcap-mpi.conf",
             "# site\rrollout\xc2\xa0=\xc2\xa0monitor\rreport = '/a #1' # b\r");
    assert_int_equal(LOAD("HOME=/"), 0);
    assert_int_equal(settings.site.rollout, ROLLOUT_MONITOR);
    assert_string_equal(settings.report.text, "/a #1");
}

TEST(long_lines_are_read_whole)
{
    put_file("etc/pcap-mpi.conf", path_format("# %0300d\nreport = %0300d\n", 0, 0).text);
    assert_int_equal(LOAD("HOME=/"), 0);
    assert_string_equal(settings.report.text, path_format("%0300d", 0).text);
}

TEST(an_unfinished_line_lifts_no_bound)
{
    put_file("etc/pcap-mpi.conf", "model =\nreport_directory =\nrollout =\n");
    assert_int_equal(LOAD("HOME=/"), -1);
    assert_contains(error.text, "line 3: rollout has no value");
    put_file("etc/pcap-mpi.conf", "cap = 150\n\frollout\n");
    assert_int_equal(LOAD("HOME=/"), -1);
    assert_contains(error.text, "line 2: expected NAME = VALUE");
}

TEST(a_bad_value_is_named_and_the_rest_still_loads)
{
    assert_int_equal(LOAD("PCAP_MPI_INTERVAL=0,5", "PCAP_MPI_REPORT=out.json"), -1);
    assert_contains(error.text, "PCAP_MPI_INTERVAL=0,5");
    assert_near(settings.interval_s, 1, 0);
    assert_string_equal(settings.report.text, "out.json");

    assert_int_equal(LOAD("PCAP_MPI_CAP=nan"), -1);
    assert_int_equal(LOAD("PCAP_MPI_CAP=160000"), -1);
    assert_int_equal(LOAD("PCAP_MPI_POLICY=fast"), -1);
    assert_contains(error.text, "monitor, fixed");
    assert_int_equal(LOAD("PCAP_MPI_POLICY=fixed"), -1);
    assert_contains(error.text, "PCAP_MPI_CAP");
}

TEST(a_misspelt_name_gets_a_suggestion)
{
    assert_int_equal(LOAD("PCAP_MPI_POLCIY=fixed"), -1);
    assert_contains(error.text, "did you mean PCAP_MPI_POLICY?");
    put_file("etc/pcap-mpi.conf", "cap = 150\nintervall = 2\n");
    assert_int_equal(LOAD("HOME=/"), -1);
    assert_contains(error.text, "line 2: intervall is not a setting; did you mean INTERVAL?");
}

TEST(the_sites_bounds_come_after_the_environment)
{
    put_file("etc/pcap-mpi.conf", "min_floor = 60\nmax_slowdown = 8\n");
    assert_int_equal(LOAD("PCAP_MPI_FLOOR=20", "PCAP_MPI_SLOWDOWN=50"), 0);
    assert_near(settings.floor_percent, 60, 0);
    assert_near(settings.slowdown_percent, 8, 0);
    assert_int_equal(LOAD("PCAP_MPI_MIN_FLOOR=10", "PCAP_MPI_FLOOR=20"), -1);
    assert_contains(error.text, "PCAP_MPI_MIN_FLOOR can be set only in /etc/pcap-mpi.conf");
    assert_near(settings.floor_percent, 60, 0);

    put_file("etc/pcap-mpi.conf", "rollout = monitor\n");
    assert_int_equal(LOAD("PCAP_MPI_POLICY=auto"), 0);
    assert_int_equal(settings.policy, POLICY_MONITOR);
    assert_int_equal(LOAD("PCAP_MPI_POLICY=off"), 0);
    assert_int_equal(settings.policy, POLICY_OFF);
    put_file("etc/pcap-mpi.conf", "rollout = off\n");
    assert_int_equal(LOAD("PCAP_MPI_POLICY=auto"), 0);
    assert_int_equal(settings.policy, POLICY_OFF);
}

TEST(a_package_managers_variables_are_no_mistake)
{
    assert_int_equal(LOAD("PCAP_MPI_ROOT=/opt/x", "PCAP_MPI_VERSION=1"), 0);
}

int main()
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(defaults_apply_without_a_file),
        IN_SCRATCH(the_environment_overrides_the_file),
        IN_SCRATCH(a_file_is_read_as_people_type_it),
        IN_SCRATCH(a_bound_survives_old_line_ends_and_pasted_blanks),
        IN_SCRATCH(long_lines_are_read_whole),
        IN_SCRATCH(an_unfinished_line_lifts_no_bound),
        IN_SCRATCH(a_bad_value_is_named_and_the_rest_still_loads),
        IN_SCRATCH(a_misspelt_name_gets_a_suggestion),
        IN_SCRATCH(the_sites_bounds_come_after_the_environment),
        IN_SCRATCH(a_package_managers_variables_are_no_mistake),
    };
    return cmocka_run_group_tests_name("settings", tests, nullptr, nullptr);
}
