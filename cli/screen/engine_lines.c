#include "cli/screen/engine_lines.h"

#include <ctype.h>

#include "common/net/status_json.h"

Figure engine_title(const json_t *object) {
    const char *engine = text_at(object, "engine");
    bool is_cycles = strcmp(engine, "cycles") == 0;
    if (!is_cycles && strcmp(engine, "eevee") != 0)
        return (Figure){"Sheaf"};
    const char *version = text_at(object, "blender");
    bool has_version = isdigit((unsigned char)*version);
    Figure title;
    snprintf(title.text, sizeof title.text, "%s%s%.16s", is_cycles ? "Cycles" : "EEVEE",
             has_version ? " " : "", has_version ? version : "");
    return title;
}

int engine_lines_draw(const Terminal *terminal, const char *label, int width, const json_t *lines,
                      size_t max) {
    size_t count = json_array_size(lines), drawn = count > max + 1 ? max + 1 : count;
    for (size_t i = 0; i < drawn; i++) {
        terminal_print(terminal, STYLE_FAINT, "%-*s", width, i ? "" : label);
        if (i == max && drawn < count)
            terminal_line(terminal, STYLE_FAINT, "and %zu more, which --json lists", count - max);
        else
            terminal_line(terminal, STYLE_PLAIN, "%s", json_string_value(json_array_get(lines, i)));
    }
    return (int)drawn;
}
