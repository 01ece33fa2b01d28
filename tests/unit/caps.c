/* The sysfs back ends and the lease, on plain files. /dev/hsmp is tested in whole jobs. */
#include "support/unit.h"

#include "base/random.h"
#include "hardware/hsmp_abi.h"
#include "keeper/journal.h"
#include "keeper/lease.h"

#include <asm/amd_hsmp.h>
#include <unistd.h>

#define RAPL "sys/class/powercap/intel-rapl:"
#define ROME_LIMIT "sys/devices/platform/amd_hsmp/socket0/power_limit"

static struct error error;

static uint64_t number_in(const char *path)
{
    uint64_t number = 0;
    assert_int_equal(file_read_number(path, &number), 0);
    return number;
}

/* The long-term limit is the second constraint here, to show that it is found by name. */
static void put_zone(const char *zone, const char *name, const char *limit_uw, const char *enabled)
{
    put_file(path_format(RAPL "%s/name", zone).text, name);
    put_file(path_format(RAPL "%s/enabled", zone).text, enabled);
    put_file(path_format(RAPL "%s/constraint_0_name", zone).text, "short_term\n");
    put_file(path_format(RAPL "%s/constraint_0_power_limit_uw", zone).text, "300000000\n");
    put_file(path_format(RAPL "%s/constraint_1_name", zone).text, "long_term\n");
    put_file(path_format(RAPL "%s/constraint_1_power_limit_uw", zone).text, limit_uw);
}

static uint64_t limit_of(const char *zone)
{
    return number_in(path_format(RAPL "%s/constraint_1_power_limit_uw", zone).text);
}

static struct lease *acquire(const char *backend, int package)
{
    struct lease *lease = lease_acquire(".", backend, package, 0.5, &error);
    if (!lease)
        fail_msg("%s", error.text);
    return lease;
}

TEST(our_hsmp_message_is_the_kernels)
{
    assert_int_equal(HSMP_REQUEST, HSMP_IOCTL_CMD);
    assert_int_equal(offsetof(struct hsmp_request, socket),
                     offsetof(struct hsmp_message, sock_ind));
    assert_int_equal(offsetof(struct hsmp_request, words), offsetof(struct hsmp_message, args));
}

TEST(rapl_zones_are_matched_by_name_and_restored_exactly)
{
    put_zone("0", "package-1\n", "165000000\n", "0\n");
    put_zone("1", "package-0\n", "150000000\n", "1\n");
    put_zone("2", "psys\n", "900000000\n", "1\n");
    put_zone("3", "package-10\n", "150000000\n", "1\n");
    struct lease *lease = acquire("rapl", 1);
    assert_int_equal(lease_set(lease, 120, &error), 0);
    assert_int_equal(limit_of("0"), 120000000);
    assert_int_equal(number_in(RAPL "0/enabled"), 1);
    assert_int_equal(limit_of("1") + limit_of("3"), 300000000);
    assert_int_equal(number_in(RAPL "0/constraint_0_power_limit_uw"), 300000000);

    assert_int_equal(lease_restore(lease, &error), RESTORE_DONE);
    assert_int_equal(limit_of("0"), 165000000);
    assert_int_equal(number_in(RAPL "0/enabled"), 0);
    lease_destroy(lease);
}

TEST(the_dies_of_a_socket_share_its_cap)
{
    put_zone("0", "package-0-die-0\n", "200000000\n", "1\n");
    put_zone("1", "package-0-die-1\n", "150000000\n", "1\n");
    struct lease *lease = acquire("rapl", 0);
    assert_near(lease_found_watts(lease), 350, 0);
    assert_int_equal(lease_set(lease, 280, &error), 0);
    assert_int_equal(limit_of("0"), 160000000);
    assert_int_equal(limit_of("1"), 120000000);
    lease_destroy(lease);
}

TEST(amd_rapl_has_no_cap_and_rome_is_found_in_either_place)
{
    static const struct topology topology = {.socket_count = 1};
    static struct cap cap;
    put_file(RAPL "0/name", "package-0\n");
    assert_int_equal(cap_find(&cap, ".", &topology, 0, &error), -1);
    assert_contains(error.text, "no power-cap device");
    put_file("sys/devices/system/cpu/amd_hsmp/socket0/power_limit", "200000\n");
    assert_int_equal(cap_find(&cap, ".", &topology, 0, &error), 0);
    assert_string_equal(cap.backend->name, "hsmp_sysfs");
}

TEST(a_found_cap_of_zero_is_refused)
{
    put_file(ROME_LIMIT, "0\n");
    assert_null(lease_acquire(".", "hsmp_sysfs", 0, 0.5, &error));
    assert_contains(error.text, "no real limit");
}

TEST(no_cap_is_written_without_a_journal)
{
    put_file(ROME_LIMIT, "200000\n");
    struct lease *lease = acquire("hsmp_sysfs", 0);
    assert_int_equal(file_remove_tree("run"), 0);
    assert_int_equal(lease_set(lease, 150, &error), -1);
    assert_int_equal(number_in(ROME_LIMIT), 200000);
    lease_destroy(lease);
}

TEST(a_damaged_journal_is_kept_and_blocks_the_socket)
{
    put_file(ROME_LIMIT, "150000\n");
    put_file(journal_path(".", 0).text, "{\"format\": 1, \"backend\": \"hsmp_sy");
    assert_null(lease_acquire(".", "hsmp_sysfs", 0, 0.5, &error));
    assert_contains(error.text, "socket-0.json is damaged");
    assert_int_equal(access(journal_path(".", 0).text, F_OK), 0);
}

TEST(a_journal_of_format_1_restores)
{
    double found_w;
    put_file(ROME_LIMIT, "150000\n");
    put_file(journal_path(".", 0).text,
             "{\"format\": 1, \"backend\": \"hsmp_sysfs\", \"held\": [], "
             "\"found\": [{\"limit_uw\": 200000000, \"enabled\": true}]}");
    assert_int_equal(lease_recover(".", 0, &found_w, &error), RESTORE_DONE);
    assert_int_equal(number_in(ROME_LIMIT), 200000);
}

/* Keepers come, set any cap, and end cleanly or die; now and then someone else sets it. */
TEST(whatever_happens_the_cap_stays_in_bounds_and_comes_back)
{
    struct random random = {1};
    uint64_t rightful_mw = 200000;
    put_file(ROME_LIMIT, "200000\n");
    for (int round = 0; round < 300; round++) {
        struct lease *lease = acquire("hsmp_sysfs", 0);
        assert_null(lease_acquire(".", "hsmp_sysfs", 0, 0.5, &error));
        assert_int_equal(number_in(ROME_LIMIT), rightful_mw);
        for (uint32_t sets = random_below(&random, 4); sets > 0; sets--) {
            double watts = random_below(&random, 10) ? random_between(&random, -50, 400) : NAN;
            assert_int_equal(lease_set(lease, watts, &error), 0);
            assert_in_range(number_in(ROME_LIMIT), rightful_mw / 2, rightful_mw);
        }
        const uint64_t foreign_mw = 100001 + 2 * random_below(&random, 70000);
        if (random_below(&random, 5) == 0 && foreign_mw != number_in(ROME_LIMIT)) {
            assert_int_equal(file_write_number(ROME_LIMIT, rightful_mw = foreign_mw), 0);
            assert_int_equal(lease_set(lease, 150, &error), -1);
        }
        if (random_below(&random, 2)) {
            assert_int_not_equal(lease_restore(lease, &error), RESTORE_FAILED);
            assert_int_equal(number_in(ROME_LIMIT), rightful_mw);
        }
        lease_destroy(lease);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(our_hsmp_message_is_the_kernels),
        IN_SCRATCH(rapl_zones_are_matched_by_name_and_restored_exactly),
        IN_SCRATCH(the_dies_of_a_socket_share_its_cap),
        IN_SCRATCH(amd_rapl_has_no_cap_and_rome_is_found_in_either_place),
        IN_SCRATCH(a_found_cap_of_zero_is_refused),
        IN_SCRATCH(no_cap_is_written_without_a_journal),
        IN_SCRATCH(a_damaged_journal_is_kept_and_blocks_the_socket),
        IN_SCRATCH(a_journal_of_format_1_restores),
        IN_SCRATCH(whatever_happens_the_cap_stays_in_bounds_and_comes_back),
    };
    return cmocka_run_group_tests_name("caps", tests, nullptr, nullptr);
}
