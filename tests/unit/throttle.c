/* A cap that reads back but does nothing. */
#include "support/unit.h"

#include "runtime/throttle.h"

TEST(a_socket_that_keeps_drawing_its_found_cap_ends_the_capping)
{
    static struct job job = {.topology.socket_count = 1, .settings.sysroot = {"."}};
    static struct throttle throttle;
    struct error error;
    put_file("sys/devices/platform/amd_hsmp/socket0/power_limit", "150000\n");
    assert_int_equal(throttle_open(&throttle, &job, 0), 0);
    throttle.leased = true;
    throttle.found_w = 200;

    assert_int_equal(throttle_verify(&throttle, 199, 10, &error), 0);
    assert_int_equal(throttle_verify(&throttle, 150, 60, &error), 0);
    assert_int_equal(throttle_verify(&throttle, 199, 10, &error), 0);
    assert_int_equal(throttle_verify(&throttle, 199, 10, &error), -1);
    assert_contains(error.text, "the cap has no effect");
    throttle_close(&throttle);
}

int main()
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_socket_that_keeps_drawing_its_found_cap_ends_the_capping),
    };
    return cmocka_run_group_tests_name("throttle", tests, nullptr, nullptr);
}
