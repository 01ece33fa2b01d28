/*
 * The loader looks for a function in the application's libraries before ours, and some have other
 * functions of these names: json-c, which libfabric loads, and UCX. Linked into runtime.so alone,
 * these hidden stand-ins reach the libraries that it was built with.
 */
#include <dlfcn.h>
#include <ini.h>
#include <jansson.h>

static typeof(ini_parse_stream) *parse_stream;
static typeof(json_object_get) *object_get;
static typeof(json_object_iter_next) *object_iter_next;

/* In an object that was opened with local scope, RTLD_NEXT searches only its own dependencies. */
[[gnu::constructor]] static void find_originals()
{
    parse_stream = dlsym(RTLD_NEXT, "ini_parse_stream");
    object_get = dlsym(RTLD_NEXT, "json_object_get");
    object_iter_next = dlsym(RTLD_NEXT, "json_object_iter_next");
}

int ini_parse_stream(ini_reader reader, void *stream, ini_handler handler, void *user)
{
    return parse_stream(reader, stream, handler, user);
}

json_t *json_object_get(const json_t *object, const char *key)
{
    return object_get(object, key);
}

void *json_object_iter_next(json_t *object, void *iter)
{
    return object_iter_next(object, iter);
}

/* Newer releases of inih declare their functions exported. */
__asm__(".hidden ini_parse_stream");
