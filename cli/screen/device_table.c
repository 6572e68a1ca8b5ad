#include "cli/screen/memory_use.h"
#include "cli/screen/status_screen.h"
#include "cli/screen/table.h"
#include "common/base/memory.h"
#include "common/base/units.h"
#include "common/net/status_json.h"

typedef struct StateLook {
    const char *state, *mark;
    Style style;
} StateLook;

static const StateLook *look_of(const json_t *object) {
    static const StateLook LOOKS[] = {
        {"running", "● ", STYLE_ACCENT},    {"rendering", "● ", STYLE_ACCENT},
        {"done", "✓ ", STYLE_GOOD},         {"failed", "✗ ", STYLE_BAD},
        {"set aside", "✗ ", STYLE_BAD},     {"cancelled", "– ", STYLE_FAINT},
        {"idle", "○ ", STYLE_FAINT},        {"queued", "○ ", STYLE_PLAIN},
        {"fetching", "◐ ", STYLE_WARNING},  {"loading", "◐ ", STYLE_WARNING},
        {"compiling", "◐ ", STYLE_WARNING}, {NULL, "○ ", STYLE_WARNING},
    };
    const StateLook *look = LOOKS;
    while (look->state && !state_is(object, look->state))
        look++;
    return look;
}

Style state_style(const json_t *object) {
    return look_of(object)->style;
}

const char *state_mark(const Terminal *terminal, const json_t *object) {
    return terminal->interactive ? look_of(object)->mark : "";
}

typedef struct DeviceRow {
    const json_t *worker, *device;
    bool first;   /* of its worker */
    size_t order; /* in the status */
} DeviceRow;

typedef ARRAY(DeviceRow) DeviceRows;

static DeviceRows list_devices(const json_t *farm, uint64_t only) {
    DeviceRows rows = {0};
    size_t i, j;
    json_t *worker, *device;
    json_array_foreach(json_object_get(farm, "workers"), i, worker) {
        size_t before = rows.count;
        json_array_foreach(json_object_get(worker, "devices"), j, device) {
            DeviceRow row = {worker, device, rows.count == before, rows.count};
            if (!only || count_at(device, "job") == only)
                ARRAY_PUSH(&rows, row);
        }
    }
    return rows;
}

int devices_count(const json_t *farm, uint64_t only) {
    DeviceRows rows = list_devices(farm, only);
    free(rows.items);
    return (int)rows.count;
}

static void add_work(Table *table, const json_t *farm, const json_t *device) {
    const json_t *job = NULL;
    size_t i;
    json_t *candidate;
    json_array_foreach(json_object_get(farm, "jobs"), i, candidate) {
        if (count_at(candidate, "id") == count_at(device, "job"))
            job = candidate;
    }
    if (!has_number(device, "job"))
        table_text(table, STYLE_PLAIN, "");
    else if (count_at(job, "frames") > 1)
        table_cell(table, STYLE_PLAIN, "job %lu, frame %lu/%lu", count_at(device, "job"),
                   count_at(device, "frame") + 1, count_at(job, "frames"));
    else
        table_cell(table, STYLE_PLAIN, "job %lu", count_at(device, "job"));
}

static void add_tags(Table *table, const DeviceRow *row) {
    char tags[256] = "";
    size_t i;
    json_t *tag;
    json_array_foreach(json_object_get(row->worker, "tags"), i, tag) {
        size_t used = strlen(tags);
        snprintf(tags + used, sizeof tags - used, "%s%s", i ? "," : "", json_string_value(tag));
    }
    table_name(table, STYLE_FAINT, row->first ? tags : "");
}

/* Such as "4.5.18, 5.2.3+eevee". */
static void add_blenders(Table *table, const json_t *device) {
    char offers[256] = "";
    size_t i, j;
    json_t *blender, *engine;
    json_array_foreach(json_object_get(device, "blenders"), i, blender) {
        bool has_eevee = false;
        json_array_foreach(json_object_get(blender, "engines"), j, engine) {
            has_eevee |= json_is_string(engine) && strcmp(json_string_value(engine), "eevee") == 0;
        }
        size_t used = strlen(offers);
        snprintf(offers + used, sizeof offers - used, "%s%s%s%s", i ? ", " : "", text_at(blender, "version"),
                 has_eevee ? "+eevee" : "",
                 json_is_true(json_object_get(blender, "scripts")) ? "+scripts" : "");
    }
    table_name(table, STYLE_FAINT, offers);
}

/* PoCL's "pthread-skylake-avx512-Intel(R) Xeon(R) Gold" is shown as "Intel Xeon Gold". */
static void add_model(Table *table, const char *name) {
    static const char *const MARKS[] = {"(R)", "(TM)"};
    for (size_t word; (word = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789")) && name[word] == '-';)
        name += word + 1;
    char *model = string_copy(name);
    for (size_t i = 0; i < COUNT_OF(MARKS); i++)
        for (char *mark; (mark = strstr(model, MARKS[i]));)
            memmove(mark, mark + strlen(MARKS[i]), strlen(mark) - strlen(MARKS[i]) + 1);
    table_name(table, STYLE_PLAIN, model);
    free(model);
}

static void add_device(Table *table, const Terminal *terminal, const json_t *farm, const DeviceRow *row) {
    const json_t *device = row->device, *worker = row->worker;
    const json_t *deciding = state_is(worker, "working") || state_is(worker, "idle") ? device : worker;
    double rate = number_at(device, "rate"), busy = number_at(device, "busy");
    table_name(table, STYLE_BOLD, row->first || !terminal->interactive ? text_at(worker, "name") : "");
    add_model(table, text_at(device, "name"));
    table_cell(table, state_style(deciding), "%s%s", state_mark(terminal, deciding),
               text_at(deciding, "state"));
    add_work(table, farm, device);
    table_text(table, has_number(device, "job") ? STYLE_PLAIN : STYLE_FAINT,
               rate > 0 ? figure_scaled(rate, "").text : "");
    table_bar(table, STYLE_GOOD, busy + 0.02, 8);
    table_text(table, STYLE_PLAIN, figure_percent(busy + 0.005).text);
    table_text(table, STYLE_FAINT, memory_summary(device).text);
    add_blenders(table, device);
    add_tags(table, row);
    if (*text_at(worker, "reason"))
        table_text(table, STYLE_WARNING, text_at(worker, "reason"));
    else
        table_text(table, STYLE_BAD, text_at(device, "error"));
}

/* gpu-9 comes before gpu-10. */
static int compare_rows(const void *left, const void *right) {
    const DeviceRow *a = left, *b = right;
    int by_name = strverscmp(text_at(a->worker, "name"), text_at(b->worker, "name"));
    return by_name ? by_name : (a->order > b->order) - (a->order < b->order);
}

void devices_draw(const Terminal *terminal, const json_t *farm, uint64_t only, int rows) {
    static const Column COLUMNS[] = {
        {"WORKER", false, 0},  {"DEVICE", false, 1}, {"STATE", false, 0}, {"RENDERS", false, 2},
        {"PATHS/S", true, 0},  {"", false, 5},       {"BUSY", true, 0},   {"MEMORY", false, 6},
        {"BLENDER", false, 3}, {"TAGS", false, 4},   {"NOTE", false, 0},  {0},
    };
    DeviceRows devices = list_devices(farm, only);
    if (devices.count)
        qsort(devices.items, devices.count, sizeof(DeviceRow), compare_rows);
    size_t shown = table_rows_that_fit(devices.count, rows);
    Table *table = table_new(terminal, COLUMNS);
    for (size_t i = 0; i < shown && i < devices.count; i++)
        add_device(table, terminal, farm, &devices.items[i]);
    table_print_and_free(table, devices.count - shown);
    free(devices.items);
}
