#include "report/outline.h"

#include "base/bytes.h"
#include "base/common.h"
#include "report/report.h"

#include <stdlib.h>
#include <string.h>

void outline_add(json_t *part)
{
    static const char *const lists[] = {"features", "timeline", "reasons", "phases", "history"};
    json_t *node = json_element(part, "nodes", 0), *sockets = json_array(), *socket;
    size_t s;
    json_array_foreach (json_object_get(node, "sockets"), s, socket) {
        json_t *bare = json_copy(socket);
        for (int i = 0; i < COUNT_OF(lists); i++)
            json_object_del(bare, lists[i]);
        json_array_append_new(sockets, bare);
    }
    json_t *outline = json_copy(node);
    json_object_del(outline, "by_rank");
    json_object_set_new(outline, "sockets", sockets);
    json_object_set_new(part, OUTLINE_KEY, outline);
}

/* Reads the layout of report_text. */
static json_t *parse(const char *text)
{
    static const char before_outline[] = "\n \"" OUTLINE_KEY "\": ", before_node[] = "\n  ";
    const char *outline = strstr(text, before_outline), *node = strstr(text, before_node);
    const char *end = node ? strchr(node + 1, '\n') : nullptr;
    if (!outline || !end || strcmp(end, "\n ]\n}\n") != 0)
        return nullptr;
    node += strlen(before_node);
    json_t *parsed = json_loads(outline + strlen(before_outline), JSON_DISABLE_EOF_CHECK, nullptr);
    if (json_object_set_new(parsed, VERBATIM_KEY, json_stringn_nocheck(node, end - node)) == 0)
        return json_pack("{s[o]}", "nodes", parsed);
    json_decref(parsed);
    return nullptr;
}

json_t *outline_load(const char *path, struct error *error)
{
    struct bytes bytes;
    if (report_read_bytes(path, &bytes, error) < 0)
        return nullptr;
    json_t *part = parse(bytes.data);
    free(bytes.data);
    if (!part)
        error_set(error, "%s is not a whole part of a report", path);
    return part;
}
