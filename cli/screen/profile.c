#include "cli/screen/profile.h"

#include "cli/screen/table.h"
#include "common/base/units.h"
#include "common/net/status_json.h"

static void print_stages(const Terminal *terminal, const json_t *stages) {
    static const Column COLUMNS[] = {
        {"STAGE", false, 0},   {"SECONDS", true, 0}, {"", false, 1},         {"SHARE", true, 0},
        {"LAUNCHES", true, 0}, {"PATHS", true, 0},   {"OCCUPANCY", true, 0}, {0},
    };
    size_t i;
    json_t *stage;
    double total = 1e-12;
    json_array_foreach(stages, i, stage) {
        total += number_at(stage, "seconds");
    }
    Table *table = table_new(terminal, COLUMNS);
    json_array_foreach(stages, i, stage) {
        table_text(table, STYLE_PLAIN, text_at(stage, "name"));
        table_cell(table, STYLE_PLAIN, "%.3f", number_at(stage, "seconds"));
        table_bar(table, STYLE_ACCENT, number_at(stage, "seconds") / total, 16);
        table_cell(table, STYLE_PLAIN, "%.1f%%", 100 * number_at(stage, "seconds") / total);
        table_text(table, STYLE_PLAIN, figure_count(count_at(stage, "launches")).text);
        table_text(table, STYLE_PLAIN, figure_scaled(number_at(stage, "items"), "").text);
        table_cell(table, STYLE_PLAIN, "%.1f%%", 100 * number_at(stage, "occupancy"));
    }
    table_print_and_free(table, 0);
}

void profile_print(const json_t *profile) {
    Terminal terminal = terminal_of(stderr);
    size_t i;
    json_t *device;
    json_array_foreach(profile, i, device) {
        fputc('\n', stderr);
        terminal_line(&terminal, STYLE_BOLD, "%s, %s paths in flight", text_at(device, "device"),
                      figure_count(count_at(device, "pool_size")).text);
        print_stages(&terminal, json_object_get(device, "stages"));
    }
}
