#include "base/installation.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char companions[] = "libexec/pcap-mpi";

static struct path own_file()
{
    Dl_info symbol;
    struct link_map *object;
    struct path directory;
    /* The loader's origin stays right after a chdir; a relative name would not. */
    if (dladdr1(companions, &symbol, (void **)&object, RTLD_DL_LINKMAP) && object->l_name[0] &&
        dlinfo(object, RTLD_DI_ORIGIN, directory.text) == 0)
        return path_format("%s/%s", directory.text, basename(object->l_name));
    return path_format("/proc/self/exe");
}

struct path installation_path(const char *relative)
{
    struct path prefix;
    if (!realpath(own_file().text, prefix.text))
        prefix.text[0] = '\0';
    for (char *slash; (slash = strrchr(prefix.text, '/'));) {
        *slash = '\0';
        if (access(path_format("%s/%s", prefix.text, companions).text, F_OK) == 0)
            break;
    }
    return path_format("%s/%s", prefix.text, relative);
}

struct path installation_companion(const char *name)
{
    return installation_path(path_format("%s/%s", companions, name).text);
}

struct path installation_data(const char *name)
{
    return installation_path(path_format("share/pcap-mpi/%s", name).text);
}
