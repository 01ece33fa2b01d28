#include "harness/words.h"

#include <ctype.h>
#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>

#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

/* Within one word. It ends variables that name each other, in a ring or ever more widely. */
enum { MAX_LOOKUPS = 100 };

struct expansion {
    const json_t *variables;
    int lookups;
    struct error *error;
};

static int expand(struct expansion *expansion, const char *text, struct path *out);

static int append(struct expansion *expansion, const char *text, size_t length, struct path *out)
{
    const size_t used = strlen(out->text);
    if (used + length >= sizeof out->text)
        return error_set(expansion->error, "a word is longer than %zu bytes", sizeof out->text - 1);
    memcpy(out->text + used, text, length);
    out->text[used + length] = '\0';
    return 0;
}

static int append_variable(struct expansion *expansion, char *name, struct path *out)
{
    for (char *letter = name; *letter; letter++)
        *letter = (char)tolower(*letter);
    const json_t *variable = json_object_get(expansion->variables, name);
    const char *value = json_text_at(variable, "value");
    if (!variable)
        return error_set(expansion->error, "there is no variable {%.80s}", name);
    if (!*value)
        return error_set(expansion->error, "{%s} has no value; give it with --set %s=...", name,
                         name);
    if (++expansion->lookups > MAX_LOOKUPS)
        return error_set(expansion->error, "{%s} names itself, or too many other variables", name);
    if (json_is_true(json_object_get(variable, "literal")))
        return append(expansion, value, strlen(value), out);
    return expand(expansion, value, out);
}

static int append_product(struct expansion *expansion, char *names, struct path *out)
{
    long product = 1;
    for (char *name; (name = strsep(&names, "*"));) {
        struct path factor = {""};
        char *end;
        if (append_variable(expansion, name, &factor) < 0)
            return -1;
        if (ckd_mul(&product, product, strtol(factor.text, &end, 10)) || *end)
            return error_set(expansion->error, "cannot multiply by {%s}, which is '%.80s'", name,
                             factor.text);
    }
    const struct path digits = path_format("%ld", product);
    return append(expansion, digits.text, strlen(digits.text), out);
}

static int expand(struct expansion *expansion, const char *text, struct path *out)
{
    for (const char *at = text; *at; at++) {
        /* A pattern's {2} and a script's ${NAME} are not ours. */
        const bool opens =
            *at == '{' && isalpha((unsigned char)at[1]) && (at == text || at[-1] != '$');
        const size_t length = opens ? strspn(at + 1, ALPHANUMERIC "_-*") : 0;
        if (!opens || at[1 + length] != '}') {
            if (append(expansion, at, 1, out) < 0)
                return -1;
            continue;
        }
        struct path name = path_format("%.*s", (int)length, at + 1);
        if ((strchr(name.text, '*') ? append_product : append_variable)(expansion, name.text, out))
            return -1;
        at += length + 1;
    }
    return 0;
}

int words_expand(const char *text, const json_t *variables, struct path *expanded,
                 struct error *error)
{
    expanded->text[0] = '\0';
    return expand(&(struct expansion){variables, 0, error}, text, expanded);
}

/* Passed on as plain text, these would silently do something else than their writer meant. */
static int refuse_shell_syntax(const char *piece, char quote, struct error *error)
{
    const char *found =
        *piece == '~' && !quote ? piece : strpbrk(piece, quote ? "$`" : "$`|&;<>\\");
    if (!found)
        return 0;
    return error_set(error,
                     "no shell reads this, so %c would be plain text; put it in single quotes, or "
                     "write sh -c '...'",
                     *found);
}

/* Returns the text after the word, or null. */
static const char *take_word(struct expansion *expansion, const char *text, struct path *word)
{
    while (*text && !isblank(*text)) {
        const char quote = *text == '"' || *text == '\'' ? *text++ : '\0';
        const size_t length = strcspn(text, quote ? (char[]){quote, '\0'} : " \t\"'");
        if (quote && !text[length]) {
            error_set(expansion->error, "a %c is never closed", quote);
            return nullptr;
        }
        const struct path piece = path_format("%.*s", (int)length, text);
        if (quote == '\'' ? append(expansion, text, length, word) < 0
                          : refuse_shell_syntax(piece.text, quote, expansion->error) < 0 ||
                                expand(expansion, piece.text, word) < 0)
            return nullptr;
        text += length + !!quote;
    }
    return text;
}

json_t *words_split(const char *text, const json_t *variables, struct error *error)
{
    json_t *words = json_array();
    while (text && *(text += strspn(text, " \t"))) {
        struct path word = {""};
        text = take_word(&(struct expansion){variables, 0, error}, text, &word);
        json_array_append_new(words, json_string(word.text));
    }
    if (text && json_array_size(words) > 0)
        return words;
    if (text)
        error_set(error, "the value is empty");
    json_decref(words);
    return nullptr;
}

void words_print(const json_t *words, FILE *out)
{
    const json_t *word;
    size_t i;
    json_array_foreach (words, i, word) {
        const char *text = json_string_value(word);
        const char *quote = *text && !text[strspn(text, ALPHANUMERIC "_-+=:,./%@")] ? "" : "'";
        fprintf(out, "%s%s", i ? " " : "", quote);
        for (; *text; text++)
            fputs(*text == '\'' ? "'\\''" : (char[]){*text, '\0'}, out);
        fputs(quote, out);
    }
    putc('\n', out);
}
