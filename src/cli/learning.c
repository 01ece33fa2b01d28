#include "cli/learning.h"

int learning_load(struct learning *learning, struct error *error)
{
    if (!(learning->table = table_read(learning->path, error)) ||
        !(learning->dataset = dataset_create(learning->table, &learning->selection, error)))
        return -1;
    if (!learning->takes_group)
        return 0;
    return groups_find(&learning->groups, learning->table, learning->dataset,
                       learning->selection.group, error);
}

int learning_resume(struct learning *learning, const char *output, const void *options, size_t size,
                    struct error *error)
{
    uint32_t fingerprint =
        bytes_crc(recipe_fingerprint(&learning->recipe, learning->dataset), options, size);
    if (learning->groups.count)
        fingerprint =
            bytes_crc(fingerprint, learning->groups.of_row, learning->dataset->rows * sizeof(int));
    struct checkpoint *checkpoint = &learning->means.checkpoint;
    if (command_protect(learning->path, output, error) < 0 ||
        checkpoint_open(checkpoint, output, fingerprint, error) < 0)
        return -1;
    if (checkpoint_has_work(checkpoint) && learning->crew.rank == 0)
        say("resuming from %s", checkpoint->directory.text);
    return 0;
}

int learning_train(const struct learning *learning, const char *output, struct error *error)
{
    struct progress progress;
    struct means means = learning->means;
    progress_start(means.progress = &progress, "training", 1);
    struct model *model = recipe_train(&learning->recipe, learning->dataset, &means, error);
    progress_end(&progress);
    int result = model ? model_save(model, output, error) : -1;
    model_destroy(model);
    return result;
}

int learning_finish(struct learning *learning, int result, const struct error *error)
{
    const struct checkpoint *checkpoint = &learning->means.checkpoint;
    /* After a failure it is kept for a later run, and for a crew to learn of the failure. */
    bool is_wanted = result < 0 && (learning->crew.size > 1 || checkpoint_has_work(checkpoint));
    if (learning->crew.rank == 0 && !is_wanted)
        checkpoint_remove(checkpoint);
    groups_free(&learning->groups);
    dataset_destroy(learning->dataset);
    table_destroy(learning->table);
    return result < 0 ? command_fail(error) : 0;
}
