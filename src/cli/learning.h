/* The options and the first steps that the learning commands share. */
#pragma once

#include "cli/command.h"
#include "learn/crew.h"
#include "learn/folds.h"
#include "learn/recipe.h"

/* Start one with learning_defaults(). */
struct learning {
    const char *path;
    struct selection selection;
    struct recipe recipe;
    struct means means;
    const char *forest_option, *network_option; /* the last one given for each kind */
    struct table *table;
    struct dataset *dataset;
    bool takes_group; /* whether the command has group_parser, and so gets the groups */
    struct groups groups;
    struct crew crew;
};

struct learning learning_defaults();

/* Children of a command's parser, whose input is a struct learning. */
extern const struct argp data_parser;       /* DATA.csv, --features, --threads */
extern const struct argp group_parser;      /* --group */
extern const struct argp target_parser;     /* --target, --kind, --seed */
extern const struct argp provenance_parser; /* --cpu, --origin */
extern const struct argp recipe_parser;     /* the options of each kind */

/* For ARGP_KEY_INIT: gives each of the command's children its input. */
void learning_share(struct argp_state *state, const struct argp_child *children,
                    struct learning *learning);

/* For ARGP_KEY_END: there must be a target, and no option of the other kind of model. */
void learning_check(const struct argp_state *state, const struct learning *learning);

/* Reads the table and the data set. */
int learning_load(struct learning *learning, struct error *error);

/* Protects the input, and opens the output's checkpoint for the data, recipe and other options. */
int learning_resume(struct learning *learning, const char *output, const void *options, size_t size,
                    struct error *error);

/* Trains the recipe on the data set, and writes the model. */
int learning_train(const struct learning *learning, const char *output, struct error *error);

/* Frees what was loaded, and after a success the checkpoint. Returns the exit status. */
int learning_finish(struct learning *learning, int result, const struct error *error);

/* Reads an option's list of whole numbers from 1 to `high`, and returns how many it has. */
int learning_list(const struct argp_state *state, const char *option, char *text, int high,
                  int *numbers, int room);

const char *learning_option_name(const struct argp_option *options, int key);

/* A recipe as the start of a command line for train. */
struct path learning_describe(const struct recipe *recipe);
