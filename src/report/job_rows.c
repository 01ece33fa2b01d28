#include "report/job_rows.h"

#include <math.h>

typedef void socket_visitor(json_t *rows, const json_t *node, json_t *socket);

static void visit_sockets(const json_t *report, socket_visitor *visit, json_t *rows)
{
    json_t *node, *socket;
    size_t n, s;
    json_array_foreach (json_object_get(report, "nodes"), n, node)
        json_array_foreach (json_object_get(node, "sockets"), s, socket)
            visit(rows, node, socket);
}

static json_t *list_by_socket(const json_t *report, socket_visitor *visit)
{
    json_t *rows = json_array();
    visit_sockets(report, visit, rows);
    return rows;
}

/* Takes over `row`, and adds where it comes from. */
static void add_row(json_t *rows, json_t *row, const json_t *node, const json_t *socket)
{
    json_object_set(row, "host", json_object_get(node, "host"));
    json_object_set(row, "simulated", json_object_get(node, "simulated"));
    json_object_set(row, "estimated", json_object_get(node, "estimated"));
    json_object_set(row, "socket", json_object_get(socket, "package"));
    json_array_append_new(rows, row);
}

static void add_socket(json_t *rows, const json_t *node, json_t *socket)
{
    json_t *row = json_copy(socket);
    json_object_set(row, "elapsed_s", json_object_get(node, "elapsed_s"));
    json_object_set(row, "finished", json_object_get(node, "finished"));
    json_object_set(row, "saving", json_object_get(node, "saving"));
    json_object_set(row, "slowdown", json_object_get(node, "slowdown"));
    add_row(rows, row, node, socket);
}

json_t *job_socket_rows(const json_t *report)
{
    return list_by_socket(report, add_socket);
}

static void add_steps(json_t *rows, const json_t *node, json_t *socket)
{
    const json_t *history = json_object_get(socket, "history");
    json_t *power;
    size_t i;
    json_array_foreach (json_object_get(history, "power_w"), i, power) {
        const json_t *reason =
            json_element(socket, "reasons", json_integer_value(json_element(history, "reason", i)));
        add_row(rows,
                json_pack("{so sO sO? sO? sO? sO?}", "t_s",
                          json_measured(i * json_measurement(history, "step_s")), "power_w", power,
                          "cap_w", json_element(history, "cap_w", i), "mpi_percent",
                          json_element(history, "mpi_percent", i), "phase",
                          json_element(history, "phase", i), "reason",
                          json_object_get(reason, "reason")),
                node, socket);
    }
}

json_t *job_history_rows(const json_t *report)
{
    return list_by_socket(report, add_steps);
}

static void add_phases(json_t *rows, const json_t *node, json_t *socket)
{
    json_t *phase;
    size_t i;
    json_array_foreach (json_object_get(socket, "phases"), i, phase) {
        json_t *row = json_copy(phase);
        json_object_set_new(row, "mpi_percent",
                            json_measured(100 * json_measurement(phase, "mpi_share")));
        add_row(rows, row, node, socket);
    }
}

json_t *job_phase_rows(const json_t *report)
{
    return list_by_socket(report, add_phases);
}

json_t *job_rank_rows(const json_t *report)
{
    json_t *rows = json_array(), *node, *rank;
    size_t n, i;
    json_array_foreach (json_object_get(report, "nodes"), n, node) {
        const json_t *listed = json_object_get(node, "by_rank");
        json_array_foreach (json_object_get(listed, "rank"), i, rank)
            add_row(rows,
                    json_pack("{sO sO?}", "rank", rank, "mpi_percent",
                              json_element(listed, "mpi_percent", i)),
                    node, nullptr);
    }
    return rows;
}

static void add_to_mean(json_t *total, const json_t *more, const char *key, const char *basis)
{
    const double value = json_measurement(more, key), seconds = json_measurement(more, "seconds");
    if (!(isfinite(value) && seconds > 0))
        return;
    const double before = json_number_value(json_object_get(total, key));
    const double share = seconds / json_add(total, basis, seconds);
    json_object_set_new(total, key, json_measured(before + share * (value - before)));
}

static void add_reasons(json_t *totals, const json_t *node, json_t *socket)
{
    const json_t *reason;
    size_t i;
    json_array_foreach (json_object_get(socket, "reasons"), i, reason) {
        json_t *total = json_entry(totals, json_text_at(reason, "reason"));
        json_object_set(total, "reason", json_object_get(reason, "reason"));
        json_object_set(total, "simulated", json_object_get(node, "simulated"));
        json_object_set(total, "estimated", json_object_get(node, "estimated"));
        json_add(total, "socket_s", json_measurement(reason, "seconds"));
        add_to_mean(total, reason, "mean_cap_w", "cap_known_s");
        add_to_mean(total, reason, "mean_power_w", "power_known_s");
    }
}

json_t *job_reason_rows(const json_t *report)
{
    json_t *totals = json_object(), *row;
    visit_sockets(report, add_reasons, totals);
    json_t *rows = json_values(totals);
    json_decref(totals);
    json_sort(rows, "socket_s", DESCENDING);
    double all_s = 0;
    size_t i;
    json_array_foreach (rows, i, row)
        all_s += json_measurement(row, "socket_s");
    json_array_foreach (rows, i, row)
        json_object_set_new(row, "time_percent",
                            json_measured(100 * json_measurement(row, "socket_s") / all_s));
    return rows;
}
