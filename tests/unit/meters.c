#include "support/unit.h"

#include "hardware/meter.h"
#include "hardware/node_meter.h"

#include <math.h>
#include <unistd.h>

#define ZONE "sys/class/powercap/intel-rapl:0/"
#define HWMON "sys/class/hwmon/hwmon3/"

static struct meter meter;
static struct error error;

static void open_rapl(const char *energy_uj)
{
    put_file(ZONE "name", "package-0\n");
    put_file(ZONE "max_energy_range_uj", "65532610987\n");
    put_file(ZONE "energy_uj", energy_uj);
    put_file("sys/class/powercap/intel-rapl:0:0/name", "core\n");
    put_file("sys/class/powercap/intel-rapl-mmio:0/name", "package-0\n");
    assert_int_equal(meter_find(&meter, ".", 0, 10, &error), 0);
}

TEST(rapl_energy_wraps_around)
{
    open_rapl("65432610987\n");
    put_file(ZONE "energy_uj", "300000000\n");
    assert_near(meter_read(&meter, 12), 200, 1e-6);
}

TEST(a_reset_counter_is_a_gap_and_the_meter_goes_on)
{
    open_rapl("1000000000\n");
    put_file(ZONE "energy_uj", "5\n");
    assert_true(isnan(meter_read(&meter, 11)));
    put_file(ZONE "energy_uj", "150000005\n");
    assert_near(meter_read(&meter, 12), 150, 1e-6);
}

TEST(a_counter_that_stands_still_is_missing_not_zero)
{
    open_rapl("1000\n");
    assert_true(isnan(meter_read(&meter, 11)));
    put_file(ZONE "energy_uj", "200001000\n");
    assert_near(meter_read(&meter, 12), 100, 1e-6);
}

static void lay_dies(int count, const char *energy_uj)
{
    for (int die = 0; die < count; die++) {
        const struct path zone = path_format("sys/class/powercap/intel-rapl:%x", die);
        put_file(path_format("%s/name", zone.text).text,
                 path_format("package-0-die-%d\n", die).text);
        put_file(path_format("%s/max_energy_range_uj", zone.text).text, "65532610987\n");
        put_file(path_format("%s/energy_uj", zone.text).text, energy_uj);
    }
}

TEST(intels_dies_add_up_and_amds_repeat_their_socket)
{
    lay_dies(2, "0\n");
    put_file(ZONE "constraint_0_name", "long_term\n");
    assert_int_equal(meter_find(&meter, ".", 0, 0, &error), 0);
    lay_dies(2, "100000000\n");
    assert_near(meter_read(&meter, 1), 200, 1e-6);

    unlink(ZONE "constraint_0_name");
    for (int dies = 2; dies <= 12; dies += 10) {
        lay_dies(dies, "0\n");
        assert_int_equal(meter_find(&meter, ".", 0, 0, &error), 0);
        lay_dies(dies, "100000000\n");
        assert_near(meter_read(&meter, 1), 100, 1e-6);
    }
}

TEST(amd_energy_is_read_by_label)
{
    put_file("sys/class/hwmon/hwmon0/name", "k10temp\n");
    put_file(HWMON "name", "amd_energy\n");
    put_file(HWMON "energy1_label", "Ecore000\n");
    put_file(HWMON "energy129_label", "Esocket0\n");
    put_file(HWMON "energy130_label", "Esocket1\n");
    put_file(HWMON "energy130_input", "90000000000000\n");
    assert_int_equal(meter_find(&meter, ".", 1, 0, &error), 0);
    put_file(HWMON "energy130_input", "90000090000000\n");
    assert_near(meter_read(&meter, 0.5), 180, 1e-6);
}

TEST(an_energy_counter_that_cannot_be_read_gives_way_to_hsmp)
{
    open_rapl("0\n");
    unlink(ZONE "energy_uj");
    put_file("sys/devices/platform/amd_hsmp/socket0/power_limit", "200000\n");
    put_file("sys/devices/platform/amd_hsmp/socket0/power", "123456\n");
    assert_int_equal(meter_find(&meter, ".", 0, 0, &error), 0);
    assert_near(meter_read(&meter, 1), 123.456, 1e-9);
}

TEST(the_node_meter_is_crays_else_acpis)
{
    struct node_meter node;
    put_file("sys/class/hwmon/hwmon0/name", "amdgpu\n");
    put_file("sys/class/hwmon/hwmon0/power1_average", "50000000\n");
    node_meter_find(&node, ".");
    assert_null(node.name);

    put_file(HWMON "device/name", "power_meter\n");
    put_file(HWMON "device/power1_average", "512000000\n");
    node_meter_find(&node, ".");
    assert_near(node_meter_read(&node), 512, 1e-9);
    put_file(HWMON "device/power1_average", "4294967295000\n");
    assert_true(isnan(node_meter_read(&node)));

    put_file("sys/cray/pm_counters/power", "604 W 1700000000000000 us\n");
    node_meter_find(&node, ".");
    assert_near(node_meter_read(&node), 604, 0);
}

TEST(a_display_controller_is_no_gpu)
{
    put_file("dev/dri/card0", "");
    assert_false(node_has_gpus("."));
    put_file("dev/nvidia0", "");
    assert_true(node_has_gpus("."));
}

int main()
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(rapl_energy_wraps_around),
        IN_SCRATCH(a_reset_counter_is_a_gap_and_the_meter_goes_on),
        IN_SCRATCH(a_counter_that_stands_still_is_missing_not_zero),
        IN_SCRATCH(amd_energy_is_read_by_label),
        IN_SCRATCH(an_energy_counter_that_cannot_be_read_gives_way_to_hsmp),
        IN_SCRATCH(the_node_meter_is_crays_else_acpis),
        IN_SCRATCH(a_display_controller_is_no_gpu),
        IN_SCRATCH(intels_dies_add_up_and_amds_repeat_their_socket),
    };
    return cmocka_run_group_tests_name("meters", tests, nullptr, nullptr);
}
