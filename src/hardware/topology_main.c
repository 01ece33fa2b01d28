/* pcap-mpi-topology SYSROOT: sends a struct error, then, if that is empty, a struct topology. */
#include "base/companion.h"
#include "base/file.h"
#include "hardware/topology.h"

#include <hwloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int discover(hwloc_topology_t *machine, const char *sysroot, struct error *error)
{
    /* The plug-ins find GPUs and take longer to load than all the rest. */
    setenv("HWLOC_PLUGINS_PATH", "", true);
    /* A launcher's file may show only the job's cores, which would pass for whole sockets. */
    unsetenv("HWLOC_XMLFILE");
    if (hwloc_topology_init(machine) < 0)
        return error_errno(error, "hwloc cannot start");

    hwloc_topology_set_flags(*machine, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    hwloc_topology_set_all_types_filter(*machine, HWLOC_TYPE_FILTER_KEEP_NONE);
    static const hwloc_obj_type_t wanted[] = {HWLOC_OBJ_PACKAGE, HWLOC_OBJ_L3CACHE, HWLOC_OBJ_CORE};
    for (int i = 0; i < COUNT_OF(wanted); i++)
        hwloc_topology_set_type_filter(*machine, wanted[i], HWLOC_TYPE_FILTER_KEEP_ALL);
    /* This one would visit every CPU, and so interrupt every rank. */
    hwloc_topology_set_components(*machine, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");

    struct path recorded = path_format("%s" TOPOLOGY_FILE, sysroot);
    if (access(recorded.text, F_OK) == 0 && hwloc_topology_set_xml(*machine, recorded.text) < 0)
        return error_errno(error, "hwloc cannot read %s", recorded.text);
    return hwloc_topology_load(*machine) < 0 ? error_errno(error, "hwloc finds no topology") : 0;
}

static const char *info(hwloc_obj_t package, const char *name)
{
    for (hwloc_obj_t object = package; object; object = object->parent)
        if (hwloc_obj_get_info_by_name(object, name))
            return hwloc_obj_get_info_by_name(object, name);
    return "";
}

static struct processor processor_of(hwloc_obj_t package)
{
    struct processor processor = {
        .family = atoi(info(package, "CPUFamilyNumber")),
        .model = atoi(info(package, "CPUModelNumber")),
    };
    snprintf(processor.vendor, sizeof processor.vendor, "%s", info(package, "CPUVendor"));
    snprintf(processor.name, sizeof processor.name, "%s", info(package, "CPUModel"));
    for (size_t length = strlen(processor.name); length && processor.name[length - 1] == ' ';)
        processor.name[--length] = '\0';
    return processor;
}

static int16_t first_cpu_around(hwloc_topology_t machine, hwloc_obj_t cpu, hwloc_obj_type_t type,
                                hwloc_obj_t otherwise)
{
    hwloc_obj_t around = hwloc_get_ancestor_obj_by_type(machine, type, cpu);
    return (int16_t)hwloc_bitmap_first((around ? around : otherwise)->cpuset);
}

static int add_socket(hwloc_topology_t machine, hwloc_obj_t package, struct topology *topology,
                      struct error *error)
{
    if (topology->socket_count == MAX_SOCKETS || hwloc_bitmap_last(package->cpuset) >= MAX_CPUS)
        return error_set(error, "the node has more than %d sockets or %d CPUs", MAX_SOCKETS,
                         MAX_CPUS);
    if (package->os_index == HWLOC_UNKNOWN_INDEX)
        return error_set(error, "hwloc does not know the sockets' package ids");
    struct socket *socket = &topology->sockets[topology->socket_count++];
    socket->package = (int)package->os_index;
    hwloc_obj_t cpu = nullptr;
    while ((cpu = hwloc_get_next_obj_inside_cpuset_by_type(machine, package->cpuset, HWLOC_OBJ_PU,
                                                           cpu))) {
        cpus_add(&socket->cpus, (int)cpu->os_index);
        topology->core_of[cpu->os_index] = first_cpu_around(machine, cpu, HWLOC_OBJ_CORE, cpu);
        topology->l3_of[cpu->os_index] = first_cpu_around(machine, cpu, HWLOC_OBJ_L3CACHE, package);
    }
    return 0;
}

static int by_package(const void *a, const void *b)
{
    return ((const struct socket *)a)->package - ((const struct socket *)b)->package;
}

static int describe(hwloc_topology_t machine, struct topology *topology, struct error *error)
{
    memset(topology->core_of, -1, sizeof topology->core_of);
    memset(topology->l3_of, -1, sizeof topology->l3_of);
    hwloc_obj_t package = nullptr;
    while ((package = hwloc_get_next_obj_by_type(machine, HWLOC_OBJ_PACKAGE, package))) {
        if (add_socket(machine, package, topology, error) < 0)
            return -1;
        topology->processor = processor_of(package);
    }
    qsort(topology->sockets, topology->socket_count, sizeof *topology->sockets, by_package);
    return topology->socket_count ? 0 : error_set(error, "hwloc finds no sockets");
}

int main(int argc, char **argv)
{
    static struct topology topology;
    static hwloc_topology_t machine;
    static struct error error;
    const char *sysroot = argc > 1 ? argv[1] : "";
    topology.simulated = access(path_format("%s" SIMULATION_MARK, sysroot).text, F_OK) == 0;
    bool found =
        discover(&machine, sysroot, &error) == 0 && describe(machine, &topology, &error) == 0;
    companion_send(COMPANION_CONNECTION, &error, sizeof error);
    return found && companion_send(COMPANION_CONNECTION, &topology, sizeof topology) == 0 ? 0 : 1;
}
