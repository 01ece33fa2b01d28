#include "page/page.h"

#include "base/bytes.h"
#include "base/draft.h"
#include "base/installation.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_ASSET_SIZE = 1 << 20 };

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
    "img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<title>pcap-mpi</title>\n";

static int copy_assets(const char *pattern, FILE *out, struct error *error)
{
    const struct path directory = installation_data("page");
    glob_t files;
    file_list(directory.text, pattern, &files);
    int result =
        files.gl_pathc ? 0 : error_set(error, "cannot find %s/%s", directory.text, pattern);
    for (size_t i = 0; i < files.gl_pathc && result == 0; i++) {
        struct bytes asset;
        if (bytes_read_file(files.gl_pathv[i], MAX_ASSET_SIZE, &asset) < 0) {
            result = error_errno(error, "cannot read %s", files.gl_pathv[i]);
        } else {
            fwrite(asset.data, 1, asset.size, out);
            free(asset.data);
        }
    }
    globfree(&files);
    return result;
}

/* In JSON a < stands only inside strings. Without any, no name can end the element. */
static int write_data(const char *bytes, size_t size, void *out)
{
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '<')
            fputs("\\u003c", out);
        else
            putc_unlocked(bytes[i], out);
    }
    return 0;
}

static int print(const json_t *results, FILE *out, struct error *error)
{
    fprintf(out, "%s<style>\n", head);
    if (copy_assets("*.css", out, error) < 0)
        return -1;
    fputs("</style>\n<body>\n<noscript>This page draws with JavaScript. "
          "'pcap-mpi report' prints the same results as text.</noscript>\n"
          "<script id=\"results\" type=\"application/json\">",
          out);
    if (json_dump_callback(results, write_data, out, JSON_COMPACT | JSON_REAL_PRECISION(5)) < 0)
        return error_set(error, "out of memory");
    fputs("</script>\n<script>\n'use strict';\n", out);
    if (copy_assets("*.js", out, error) < 0)
        return -1;
    fputs("showPage();\n</script>\n</html>\n", out);
    return 0;
}

int page_save(const json_t *results, const char *path, struct error *error)
{
    struct draft draft;
    if (draft_open(&draft, error) < 0)
        return -1;
    const int result = print(results, draft.out, error);
    return draft_close(&draft, result == 0 ? path : nullptr, error) < 0 ? -1 : result;
}
