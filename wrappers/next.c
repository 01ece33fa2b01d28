#include "next.h"

#include "base/error.h"
#include "base/file.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>

struct walk {
    int wanted; /* counted from the object after ours */
    int position;
    bool past_us;
    struct path name;
};

static int name_object(struct dl_phdr_info *object, [[maybe_unused]] size_t size, void *argument)
{
    struct walk *walk = argument;
    if (!walk->past_us) {
        for (int i = 0; i < object->dlpi_phnum; i++)
            walk->past_us |=
                object->dlpi_addr + object->dlpi_phdr[i].p_vaddr == (uintptr_t)_DYNAMIC;
        return 0;
    }
    if (walk->position++ < walk->wanted)
        return 0;
    walk->name = path_format("%s", object->dlpi_name);
    return 1;
}

/* An object that is linked with -lpcap_mpi leads back to the wrapper that is asking. */
static bool is_ours(const void *function)
{
    Dl_info found, ours;
    return dladdr(function, &found) && dladdr(_DYNAMIC, &ours) && found.dli_fbase == ours.dli_fbase;
}

/* Python loads MPI with local scope, where RTLD_NEXT does not look. */
static void *find_in_local_scopes(const char *symbol)
{
    /* One walk for each object, since dlopen must not be called from inside a walk. */
    for (int wanted = 0;; wanted++) {
        struct walk walk = {.wanted = wanted};
        if (!dl_iterate_phdr(name_object, &walk))
            return nullptr;
        void *object = dlopen(walk.name.text, RTLD_LAZY | RTLD_NOLOAD);
        void *function = object ? dlsym(object, symbol) : nullptr;
        if (function && !is_ours(function))
            return function; /* The handle stays open, so that the function stays loaded. */
        if (object)
            dlclose(object);
    }
}

void *next_find(const char *symbol)
{
    int cause = errno;
    void *function = dlsym(RTLD_NEXT, symbol);
    if (!function) {
        function = find_in_local_scopes(symbol);
        dlerror();
    }
    errno = cause;
    return function;
}

static int fail()
{
    return 1; /* Any MPI takes this for an error. */
}

void *next_target(const char *symbol)
{
    void *function = next_find(symbol);
    if (!function)
        say("the program called %s, which its MPI library lacks", symbol);
    return function ? function : (void *)fail;
}
