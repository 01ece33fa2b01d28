#include "support/unit.h"

#include "base/common.h"
#include "base/random.h"
#include "table/table.h"
#include "table/writer.h"

#include <stdlib.h>
#include <string.h>

static struct table *table;
static struct error error;

static struct table *parse(const char *text)
{
    table_destroy(table);
    put_file("t.csv", text);
    return table = table_read("t.csv", &error);
}

static void accept(const char *text)
{
    if (!parse(text))
        fail_msg("%s, in:\n%s", error.text, text);
}

static const double *numbers(const char *name)
{
    int column = table_require(table, name, &error);
    return column < 0 ? nullptr : table_numbers(table, column, &error);
}

static double number(const char *name, int row)
{
    const double *values = numbers(name);
    if (!values)
        fail_msg("%s", error.text);
    return values ? values[row] : NAN;
}

static const char *text(const char *name, int row)
{
    const struct labels *labels = table_labels(table, table_find(table, name), &error);
    return labels->names[labels->of_row[row]];
}

TEST(every_spelling_gives_the_same_table)
{
    static const char *const spellings[] = {
        "app,power_w,calls\nlu,-1.5,1200\nft,0.25,7\n",
        "app,power_w,calls\nlu,-15e-1,1.2e+03\nft,.25,+7",
        "\ufeffapp,power_w,calls\r\nlu,-1.5,1200\r\nft,0.25,7\r\n",
        "app,power_w,calls\rlu,-1.5,1200\rft,0.25,7\r",
        "App;Power W;CALLS\nlu;-1,5;1.200\nft;0,25;7\n",
        "app\tpower_w\tcalls\nlu\t-1,5\t1\u202f200\nft\t0,25\t7\n",
        "app | power_w | calls\nlu | \u22121.5 | 1200\nft | 0.25 | 7\n",
        "\"app\",\"power_w\",\"calls\"\n\"lu\",\"-1.5\",\"1,200\"\n \"ft\" ,\"0.25\",\"7\"\n",
        "app,power_w,calls\nlu,\"-1,5\",1200\nft,\"0,25\",7\n",
        "Node 3, March, 2027, night shift\n\napp,power_w,calls\nlu,-1.5,1200\n\nft,0.25,7\n\n",
        "Sweep;;\nRows;2;\n;;\napp;power_w;calls\nlu;-1.5;1200\n;;\nft;0.25;7\n",
        "sep=;\napp;power_w;calls;;\nlu;-1.5;1200;;\nft;0.25;7\n",
        ",app,power_w,calls\n0,lu,-1.5,1200\n1,ft,0.25,7\n",
        "# app,power_w,calls\nlu,-1.5,1200,\n# a remark\nft,0.25,7,\n",
        "app,power_w,calls\nlu,-1.5,1200\n\ufeffapp,power_w,calls\nft,0.25,7\n",
        "app,power_w,calls\nlu,-1.5,1200\nft,0.25,7\nTotal,-1.25,1207\n,,\n",
    };
    for (int i = 0; i < COUNT_OF(spellings); i++) {
        accept(spellings[i]);
        assert_int_equal(table_rows(table), 2);
        assert_near(number("power_w", 0), -1.5, 0);
        assert_near(number("power_w", 1), 0.25, 0);
        assert_near(number("calls", 0), 1200, 0);
        assert_near(number("calls", 1), 7, 0);
        assert_string_equal(text("app", 0), "lu");
        assert_string_equal(text("app", 1), "ft");
    }
}

TEST(narrow_and_wordy_tables_keep_their_header)
{
    accept("x\n1,5\n2,5\n");
    assert_near(number("x", 1), 2.5, 0);
    accept("My data\nx\n1\n2\n3\n");
    assert_near(number("x", 2), 3, 0);
    accept("power, W;time, s\n1,5;2,5\n");
    assert_near(number("time, s", 0), 2.5, 0);
    accept("a,b\nx,y\nz,w\n");
    assert_int_equal(table_rows(table), 2);
    accept("0,1,y\n5,6,7\n");
    assert_near(number("1", 0), 6, 0);
    accept("app,100,150\nlu,1.25,1.125\nft,1.5,1\n");
    assert_near(number("150", 0), 1.125, 0);
    accept("a,b,note\n1,2,x;y;z;w;v\n3,4,u\n5,6,t\n");
    assert_near(number("b", 2), 6, 0);
}

TEST(what_cannot_be_read_is_named)
{
    static const char *const cases[][2] = {
        {"", "t.csv: it is empty"},
        {"a,b\n", "no rows under the header on line 1"},
        {"1,2\n3,4\n", "line 1 holds numbers, but no row above it names"},
        {"lu,1.5\nft,2.5\n", "line 1 holds numbers"},
        {"1,2,3\n4,5,6\n7,x,9\n1,2,3\n", "line 1 holds numbers"},
        {"a,b,c\n1,2,3\n4,5,6\n7,8", "line 4 has 2 cells, but the header on line 1 has 3"},
        {"a,b\n1,2\n3,4,5\n6,7\n", "line 3 has 3 cells"},
        {"a,b,c\n1,2\n3,4\n", "line 2 has 2 cells"},
        {"a,b\nx,1,5\ny,2,5\nz,3,5\n", "line 2 has 3 cells"},
        {"a,b\n1,2\n3,\"4\n5,6\n", "line 3 has a quote that is not closed"},
        {"a,a\n1,2\n", "two columns 'a'"},
        {"a;b\n1;2\n1.234;5\n", "line 3: '1.234' may have a decimal mark or a thousands"},
        {"a,b\n\"1,234\",5\n", "line 2: '1,234' may have"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        if (parse(cases[i][0]))
            fail_msg("accepted:\n%s", cases[i][0]);
        assert_contains(error.text, cases[i][1]);
    }
    assert_int_equal(file_replace("t.csv",
                                  "\xff\xfe"
                                  "a\0,\0b\0",
                                  8, &error),
                     0);
    assert_null(table_read("t.csv", &error));
    assert_contains(error.text, "UTF-16");
}

TEST(a_column_meant_as_numbers_is_never_taken_for_text)
{
    accept("a,b,c,d,e,f\n1,\"two\nlines\",,5 W,505.lbm_t,0.5\n2,x,NA,6 W,y,1.5\noops,y,nan,7 "
           "W,z,\"2,5\"\n");
    static const enum column_kind kinds[] = {COLUMN_NUMBERS, COLUMN_TEXT, COLUMN_EMPTY,
                                             COLUMN_NUMBERS, COLUMN_TEXT};
    for (int i = 0; i < COUNT_OF(kinds); i++)
        assert_int_equal(table_kind(table, i), kinds[i]);
    assert_true(isnan(number("c", 1)));
    assert_null(numbers("a"));
    assert_contains(error.text, "t.csv: line 5: 'oops' in column 'a' is not a number");
    assert_null(numbers("d"));
    assert_contains(error.text, "has a unit");
    assert_null(numbers("f"));
    assert_contains(error.text, "'2,5' in column 'f' is at odds with the decimal mark");
}

TEST(a_quoted_comma_makes_no_thousands_of_other_cells)
{
    accept("x,cores\n1.234,\"0,1\"\n");
    assert_null(numbers("x"));
    assert_contains(error.text, "'1.234' in column 'x' is at odds");
}

TEST(a_missing_column_gets_a_suggestion_or_a_list)
{
    accept("power_w,x,X\n1,2,3\n");
    assert_near(number("X", 0), 3, 0);
    assert_null(numbers("powr_w"));
    assert_contains(error.text, "did you mean 'power_w'?");
    assert_null(numbers("energy"));
    assert_contains(error.text, "line 1 has no column 'energy'; it has 'power_w', 'x', 'X'");
}

TEST(numbers_are_those_of_strtod)
{
    enum { COUNT = 80000 };
    static char file[COUNT * 64] = "x\n";
    static double expected[COUNT];
    struct random random = {1};
    char *at = file + strlen(file);
    for (int i = 0; i < COUNT; i++) {
        double value = random_normal(&random) * pow(10, random_between(&random, -25, 25));
        int digits = (int)random_below(&random, 21);
        int length =
            i % 2 ? sprintf(at, "%.*g\n", digits, value) : sprintf(at, "%.*f\n", digits, value);
        expected[i] = strtod(at, nullptr);
        at += length;
    }
    accept(file);
    assert_memory_equal(numbers("x"), expected, sizeof expected);
}

TEST(what_is_written_reads_back_and_runs_no_formula)
{
    static const char *const names[] = {"plain", "a,b",  "say \"hi\"", "two\nlines",
                                        "#1",    "=1+1", "@x"};
    char *file;
    size_t size;
    struct table_writer writer = {.out = open_memstream(&file, &size)};
    fputs("name,x\n", writer.out);
    for (int i = 0; i < COUNT_OF(names); i++) {
        table_write_text(&writer, names[i]);
        table_write_number(&writer, i ? -0.5 * i : NAN);
        table_end_row(&writer);
    }
    fclose(writer.out);
    accept(file);
    free(file);
    for (int i = 0; i < 5; i++)
        assert_string_equal(text("name", i), names[i]);
    assert_string_equal(text("name", 5), "'=1+1");
    assert_string_equal(text("name", 6), "'@x");
    assert_true(isnan(number("x", 0)));
    assert_near(number("x", 6), -3, 0);
}

TEST(limits_are_refused)
{
    static char file[1200000];
    for (int i = 0; i < 5000; i++)
        sprintf(file + 6 * i, "c%04d,", i);
    assert_null(parse(file));
    assert_contains(error.text, "more than 4096 cells");
    memset(stpcpy(file, "a,b\n1,2\n3,4\n5,"), 'x', 1100000);
    assert_null(parse(file));
    assert_contains(error.text, "line 4 is longer than 1 MB");
}

TEST(any_text_is_a_table_or_an_error)
{
    static const char alphabet[] = "ab1120,,,;;\n\n\n\r\t\"\" .-e#";
    struct random random = {2};
    for (int round = 0; round < 3000; round++) {
        char file[64] = "";
        for (int i = (int)random_below(&random, sizeof file - 1); i >= 0; i--)
            file[i] = alphabet[random_below(&random, sizeof alphabet - 1)];
        if (!parse(file)) {
            assert_contains(error.text, "t.csv: ");
            continue;
        }
        assert_true(table_rows(table) > 0);
        for (int column = 0; column < table_columns(table); column++)
            assert_in_range(table_labels(table, column, &error)->count, 1, table_rows(table));
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(every_spelling_gives_the_same_table),
        IN_SCRATCH(narrow_and_wordy_tables_keep_their_header),
        IN_SCRATCH(what_cannot_be_read_is_named),
        IN_SCRATCH(a_column_meant_as_numbers_is_never_taken_for_text),
        IN_SCRATCH(a_quoted_comma_makes_no_thousands_of_other_cells),
        IN_SCRATCH(a_missing_column_gets_a_suggestion_or_a_list),
        IN_SCRATCH(numbers_are_those_of_strtod),
        IN_SCRATCH(what_is_written_reads_back_and_runs_no_formula),
        IN_SCRATCH(limits_are_refused),
        IN_SCRATCH(any_text_is_a_table_or_an_error),
    };
    return cmocka_run_group_tests_name("table", tests, nullptr, nullptr);
}
