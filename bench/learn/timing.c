/*
 * Times what a whole command would hide, for compare.py.
 *
 * timing read DATA.csv           CPU seconds to read a table, its text columns included
 * timing predict MODEL DATA.csv  CPU seconds for one prediction, and the bytes that the model holds
 */
#include "base/clock.h"
#include "base/file.h"
#include "learn/dataset.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static constexpr double least_duration_s = 0.3;

static struct error error;

static void require(bool holds)
{
    if (holds)
        return;
    say("%s", error.text);
    exit(1);
}

static long resident_bytes()
{
    char text[128], *second;
    file_read_text("/proc/self/statm", text, sizeof text);
    strtol(text, &second, 10);
    return strtol(second, nullptr, 10) * sysconf(_SC_PAGESIZE);
}

static void time_reading(const char *path)
{
    double started_s = clock_thread_cpu();
    struct table *table = table_read(path, &error);
    require(table);
    for (int column = 0; column < table_columns(table); column++)
        if (table_kind(table, column) == COLUMN_TEXT)
            require(table_labels(table, column, &error));
    printf("%g\n", clock_thread_cpu() - started_s);
    table_destroy(table);
}

static void time_predictions(const char *model_path, const char *path)
{
    long before = resident_bytes();
    struct model *model = model_load(model_path, &error);
    require(model);
    long held = resident_bytes() - before, count = 0;
    struct table *table = table_read(path, &error);
    require(table);
    struct dataset *dataset = dataset_for_model(table, model, &error);
    require(dataset);
    double started_s = clock_thread_cpu();
    for (; clock_thread_cpu() < started_s + least_duration_s; count += dataset->rows)
        for (int row = 0; row < dataset->rows; row++)
            model_predict(model, dataset_row(dataset, row));
    printf("%g %ld\n", (clock_thread_cpu() - started_s) / (double)count, held);
    dataset_destroy(dataset);
    table_destroy(table);
    model_destroy(model);
}

int main(int argc, char **argv)
{
    error_set(&error, "usage: timing read DATA.csv | predict MODEL DATA.csv");
    if (argc == 3 && strcmp(argv[1], "read") == 0)
        time_reading(argv[2]);
    else if (argc == 4 && strcmp(argv[1], "predict") == 0)
        time_predictions(argv[2], argv[3]);
    else
        require(false);
    return 0;
}
