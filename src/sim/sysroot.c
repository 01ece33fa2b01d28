#include "sim/sysroot.h"

#include "hardware/topology.h"

#include <fcntl.h>
#include <hwloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define HSMP "/sys/devices/platform/amd_hsmp/socket"
#define HWMON "/sys/class/hwmon/hwmon0"

static struct path under(const struct sysroot *sysroot, const char *path)
{
    return path_format("%s%s", sysroot->path.text, path);
}

static int put(const struct sysroot *sysroot, const char *name, const char *text,
               struct error *error)
{
    struct path path = under(sysroot, name);
    if (file_make_directories(path_parent(path.text).text, error) < 0)
        return -1;
    return file_replace(path.text, text, strlen(text), error);
}

static int put_open(const struct sysroot *sysroot, const char *name, int *file, struct error *error)
{
    if (put(sysroot, name, "0\n", error) < 0)
        return -1;
    *file = open(under(sysroot, name).text, O_WRONLY | O_CLOEXEC);
    return *file < 0 ? error_errno(error, "cannot open %s", name) : 0;
}

static int put_cap(const struct sysroot *sysroot, int chip, struct error *error)
{
    const struct path cap = path_format("%.0f\n", 1000 * CHIP_DEFAULT_CAP_W);
    if (put(sysroot, path_format(HSMP "%d/power_limit", chip).text, cap.text, error) < 0)
        return -1;
    return put(sysroot, path_format(HSMP "%d/power_limit_max", chip).text, cap.text, error);
}

static int put_meters(struct sysroot *sysroot, int chip, struct error *error)
{
    if (put(sysroot, HWMON "/name", "amd_energy\n", error) < 0 ||
        put(sysroot, path_format(HWMON "/energy%d_label", chip + 1).text,
            path_format("Esocket%d\n", chip).text, error) < 0 ||
        put_open(sysroot, path_format(HSMP "%d/power", chip).text, &sysroot->power_files[chip],
                 error) < 0)
        return -1;
    return put_open(sysroot, path_format(HWMON "/energy%d_input", chip + 1).text,
                    &sysroot->energy_files[chip], error);
}

/* Deals the host's cores to the chips in turn, so that two ranks bound to cores use both. */
static char *describe_layout(const struct topology *host)
{
    static int cpus[CHIP_COUNT][MAX_CPUS], chip_of[MAX_CPUS];
    int counts[CHIP_COUNT] = {}, cores = 0, unused = 0;
    for (int cpu = 0; cpu < MAX_CPUS; cpu++) {
        int core = host->core_of[cpu];
        if (core < 0)
            continue;
        int chip = chip_of[cpu] = core == cpu ? cores++ % CHIP_COUNT : chip_of[core];
        cpus[chip][counts[chip]++] = cpu;
        unused = cpu + 1;
    }

    /* hwloc wants equal packages, so the smaller gets CPUs that the host lacks. */
    const int width = counts[0] > counts[1] ? counts[0] : counts[1];
    char *text = nullptr;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return nullptr;
    fprintf(out, "pack:%d pu:%d(indexes=", CHIP_COUNT, width);
    for (int chip = 0; chip < CHIP_COUNT; chip++)
        for (int i = 0; i < width; i++)
            fprintf(out, "%s%d", chip || i ? "," : "", i < counts[chip] ? cpus[chip][i] : unused++);
    fputc(')', out);
    fclose(out);
    return text;
}

static int export_topology(const char *layout, const char *path)
{
    static const char *const identity[][2] = {{"CPUVendor", "AuthenticAMD"},
                                              {"CPUFamilyNumber", "23"},
                                              {"CPUModelNumber", "49"},
                                              {"CPUModel", CHIP_NAME}};
    hwloc_topology_t machine;
    if (hwloc_topology_init(&machine) < 0)
        return -1;
    int result = -1;
    if (hwloc_topology_set_synthetic(machine, layout) == 0 && hwloc_topology_load(machine) == 0) {
        for (int i = 0; i < COUNT_OF(identity); i++)
            hwloc_obj_add_info(hwloc_get_root_obj(machine), identity[i][0], identity[i][1]);
        result = hwloc_topology_export_xml(machine, path, 0);
    }
    hwloc_topology_destroy(machine);
    return result;
}

static int put_topology(const struct sysroot *sysroot, struct error *error)
{
    static struct topology host;
    if (topology_load(&host, "", environ, error) < 0)
        return -1;
    char *layout = describe_layout(&host);
    int result = layout ? export_topology(layout, under(sysroot, TOPOLOGY_FILE).text) : -1;
    free(layout);
    return result < 0 ? error_errno(error, "hwloc cannot describe the simulated node") : 0;
}

int sysroot_create(struct sysroot *sysroot, bool metered, struct error *error)
{
    const char *temporary = getenv("TMPDIR");
    *sysroot = (struct sysroot){.power_files = {-1, -1}, .energy_files = {-1, -1}};
    struct path path = path_format("%s/pcap-mpi-node-XXXXXX",
                                   temporary && temporary[0] == '/' ? temporary : "/tmp");
    if (!mkdtemp(path.text))
        return error_errno(error, "cannot create %s", path.text);
    sysroot->path = path;
    for (int chip = 0; chip < CHIP_COUNT; chip++)
        if (put_cap(sysroot, chip, error) < 0 || (metered && put_meters(sysroot, chip, error) < 0))
            return -1;
    if (put(sysroot, SIMULATION_MARK, CHIP_NAME "\n", error) < 0)
        return -1;
    return put_topology(sysroot, error);
}

void sysroot_destroy(struct sysroot *sysroot)
{
    for (int chip = 0; chip < CHIP_COUNT; chip++) {
        close(sysroot->power_files[chip]);
        close(sysroot->energy_files[chip]);
    }
    file_remove_tree(sysroot->path.text);
}

double sysroot_cap(const struct sysroot *sysroot, int chip, double otherwise_w)
{
    uint64_t milliwatts;
    struct path path = path_format("%s" HSMP "%d/power_limit", sysroot->path.text, chip);
    if (file_read_number(path.text, &milliwatts) < 0)
        return otherwise_w;
    return fmin(CHIP_DEFAULT_CAP_W, (double)milliwatts / 1000);
}

/* At a fixed width, so that a shorter number leaves no tail. */
static void show(int file, double number)
{
    char text[32];
    int length = snprintf(text, sizeof text, "%-15.0f\n", number);
    if (file >= 0 && pwrite(file, text, length, 0) < 0)
        return; /* The job sees a meter that stands still, and reports a gap. */
}

void sysroot_show(const struct sysroot *sysroot, int chip, double power_w, double energy_j)
{
    show(sysroot->power_files[chip], 1e3 * power_w);
    show(sysroot->energy_files[chip], 1e6 * energy_j);
}
