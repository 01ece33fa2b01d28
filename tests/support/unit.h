/* What every unit test needs: cmocka, and files of its own. */
#pragma once

#include "base/file.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name([[maybe_unused]] void **state)

/* Runs the test in a new, empty working directory, which is removed afterwards. */
#define IN_SCRATCH(test) cmocka_unit_test_setup_teardown(test, scratch_enter, scratch_leave)

int scratch_enter(void **state);
int scratch_leave(void **state);

/* Writes a file, and the directories above it. */
void put_file(const char *path, const char *text);

void assert_contains(const char *text, const char *part);
void assert_near(double value, double expected, double tolerance);
