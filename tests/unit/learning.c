#include "support/unit.h"

#include "learn/crew.h"
#include "learn/folds.h"
#include "learn/recipe.h"

#include <stdlib.h>
#include <unistd.h>

enum { ROWS = 200 };

static struct error error;
static float features[ROWS][2], targets[ROWS];
static int table_rows_of[ROWS];
static const struct dataset dataset = {
    {nullptr, "y", "", false, 2, (const char *[]){"a", "b"}},
    ROWS,
    features[0],
    targets,
    table_rows_of,
};

static int make_data(void **)
{
    struct random random = {1};
    for (int row = 0; row < ROWS; row++) {
        features[row][0] = (float)random_normal(&random);
        features[row][1] = (float)random_normal(&random);
        targets[row] = features[row][0] * features[row][1];
    }
    return 0;
}

/* The model's error stands for the model. `done` is the share of the work that was not skipped. */
static double train(const struct recipe *recipe, const struct checkpoint *checkpoint, double done)
{
    struct progress progress;
    progress_start(&progress, nullptr, 1);
    struct means means = {.threads = 2, .progress = &progress};
    if (checkpoint)
        means.checkpoint = *checkpoint;
    struct model *model = recipe_train(recipe, &dataset, &means, &error);
    assert_non_null(model);
    assert_near(progress.done + progress.skipped, 1, 1e-9);
    if (!isnan(done))
        assert_near(progress.done, done, 1e-9);
    double mean_error = dataset_error(&dataset, model);
    model_destroy(model);
    return mean_error;
}

TEST(a_forest_grows_only_the_trees_that_are_missing_or_damaged)
{
    struct checkpoint checkpoint;
    struct recipe recipe = {.seed = 1, .forest = {10, 8, true}};
    assert_int_equal(checkpoint_open(&checkpoint, "m", 1, &error), 0);
    assert_false(checkpoint_has_work(&checkpoint));
    double whole = train(&recipe, &checkpoint, 1);
    checkpoint_drop(&checkpoint, "tree", 3);
    assert_int_equal(truncate(path_format("%s/tree-7", checkpoint.directory.text).text, 20), 0);
    assert_near(train(&recipe, &checkpoint, 0.2), whole, 0);
    checkpoint_remove(&checkpoint);
    assert_int_equal(access("m.resume", F_OK), -1);
}

TEST(a_network_goes_on_exactly_where_it_stood)
{
    struct checkpoint checkpoint;
    struct recipe recipe = {KIND_MLP, 1, .network = {2, {9, 5}, false, 0.01F, 7, 3, 50}};
    assert_int_equal(checkpoint_open(&checkpoint, "m", 1, &error), 0);
    double early = train(&recipe, &checkpoint, 1);
    recipe.network.epochs = 12;
    double late = train(&recipe, &checkpoint, 0.75);
    assert_near(late, train(&recipe, nullptr, 1), 0);
    assert_true(late < early);
}

TEST(a_network_that_has_stopped_improving_is_not_trained_on)
{
    struct recipe recipe = {KIND_MLP, 1, .network = {1, {16}, false, 0.05F, 16, 300, 3}};
    double stopped = train(&recipe, nullptr, NAN);
    recipe.network.epochs = MAX_EPOCHS;
    assert_near(train(&recipe, nullptr, NAN), stopped, 0);
}

TEST(folds_keep_applications_whole_and_are_even)
{
    int of_row[] = {0, 1, 2, 3, 0, 1, 0, 0}, sizes[2] = {};
    struct folds folds;
    assert_int_equal(folds_grouped(&folds, 8, &(struct groups){4, nullptr, of_row}, 2, &error), 0);
    for (int row = 0; row < 8; row++) {
        assert_int_equal(folds.of_row[row], folds.of_row[of_row[row]]);
        sizes[folds.of_row[row]]++;
    }
    assert_int_equal(sizes[0], sizes[1]);
    free(folds.of_row);
}

TEST(a_batch_script_is_no_crew_but_a_step_is)
{
    struct crew crew =
        crew_from_environment((char *[]){"SLURM_PROCID=0", "SLURM_NTASKS=8", nullptr}, nullptr);
    assert_int_equal(crew.size, 1);
    crew = crew_from_environment((char *[]){"SLURM_PROCID=2", "SLURM_STEP_NUM_TASKS=3", nullptr},
                                 nullptr);
    assert_int_equal(crew.rank, 2);
    assert_int_equal(crew_share(&crew, 8), 2);
}

TEST(a_crew_that_shares_no_directory_or_gives_up_does_not_wait_for_ever)
{
    struct checkpoint here, there;
    assert_int_equal(checkpoint_open(&here, "a", 1, &error), 0);
    assert_int_equal(checkpoint_open(&there, "b", 1, &error), 0);
    assert_int_equal(crew_assemble(&(struct crew){1, 2, &there}, 0.01, &error), -1);
    assert_contains(error.text, "rank 0 of 2 has not shown up");
    assert_int_equal(crew_assemble(&(struct crew){0, 2, &here}, 0.01, &error), -1);
    assert_contains(error.text, "a file system that they share");
    crew_give_up(&(struct crew){1, 2, &here}, &(struct error){"the disk is full"});
    assert_int_equal(crew_disband(&(struct crew){0, 2, &here}, &error), -1);
    assert_string_equal(error.text, "the disk is full");
}

int main()
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_forest_grows_only_the_trees_that_are_missing_or_damaged),
        IN_SCRATCH(a_network_goes_on_exactly_where_it_stood),
        IN_SCRATCH(a_network_that_has_stopped_improving_is_not_trained_on),
        IN_SCRATCH(folds_keep_applications_whole_and_are_even),
        IN_SCRATCH(a_batch_script_is_no_crew_but_a_step_is),
        IN_SCRATCH(a_crew_that_shares_no_directory_or_gives_up_does_not_wait_for_ever),
    };
    return cmocka_run_group_tests_name("learning", tests, make_data, nullptr);
}
