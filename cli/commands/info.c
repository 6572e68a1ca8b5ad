#include "cli/commands/commands.h"
#include "cli/screen/engine_lines.h"
#include "cli/screen/json_output.h"
#include "cli/screen/terminal.h"
#include "common/base/units.h"
#include "common/net/status_json.h"

typedef struct InfoOptions {
    bool json;
} InfoOptions;

static const Field OPTIONS[] = {JSON_OPTION(InfoOptions), {0}};

enum { LABEL_WIDTH = 12, MAX_ENGINE_LINES = 10 };

#define print_fact(terminal, label, ...)                                \
    (terminal_print(terminal, STYLE_FAINT, "%-*s", LABEL_WIDTH, label), \
     terminal_line(terminal, STYLE_PLAIN, __VA_ARGS__))

static void print_bounds(const Terminal *terminal, const json_t *scene) {
    double lower[3] = {0}, upper[3] = {0};
    json_unpack(json_object_get(scene, "bounds"), "{s:[FFF] s:[FFF]}", "lower", lower, lower + 1, lower + 2,
                "upper", upper, upper + 1, upper + 2);
    print_fact(terminal, "Bounds", "%.4g,%.4g,%.4g to %.4g,%.4g,%.4g", lower[0], lower[1], lower[2], upper[0],
               upper[1], upper[2]);
}

static void print_contents(const Terminal *terminal, const json_t *scene) {
    const json_t *snapshots = json_object_get(scene, "snapshots");
    if (snapshots)
        print_fact(terminal, "Snapshots", "%s, from frame %.0f to %.0f; the first is described",
                   figure_count(count_at(snapshots, "count")).text, number_at(snapshots, "first_frame"),
                   number_at(snapshots, "last_frame"));
    print_fact(terminal, "Triangles", "%s, drawn as %s in %s",
               figure_count(count_at(scene, "triangles")).text,
               figure_count(count_at(scene, "instanced_triangles")).text,
               figure_of(count_at(scene, "instances"), "instance").text);
    if (count_at(scene, "points"))
        print_fact(terminal, "Points", "%s", figure_count(count_at(scene, "points")).text);
    print_fact(terminal, "Materials", "%s", figure_count(count_at(scene, "materials")).text);
    print_fact(terminal, "Images", "%s, of %s", figure_count(count_at(scene, "images")).text,
               figure_scaled(number_at(scene, "texture_pixels"), " pixels").text);
    print_fact(terminal, "Lamps", "%s", figure_count(count_at(scene, "lights")).text);
    print_bounds(terminal, scene);
}

/* A scene that goes to Blender is not exported, so nothing of it is counted. */
static void print_totals(const Terminal *terminal, const json_t *scene) {
    if (strcmp(text_at(scene, "engine"), "sheaf") == 0)
        print_contents(terminal, scene);
    else
        print_fact(terminal, "Files", "%s", figure_count(count_at(scene, "files")).text);
    print_fact(terminal, "To send", "%s", figure_bytes(count_at(scene, "bytes")).text);
    const json_t *own = json_object_get(scene, "settings");
    if (!own)
        return;
    unsigned long step = count_at(own, "frame_step");
    print_fact(terminal, "Settings", "%lux%lu, frames %.0f-%.0f%s%s at %g fps, %s%s", count_at(own, "width"),
               count_at(own, "height"), number_at(own, "first_frame"), number_at(own, "last_frame"),
               step > 1 ? "x" : "", step > 1 ? figure_count(step).text : "", number_at(own, "fps"),
               figure_of(count_at(own, "samples"), "sample").text,
               json_is_true(json_object_get(own, "denoise")) ? ", denoised" : "");
}

static void print_engine(const Terminal *terminal, const json_t *scene) {
    print_fact(terminal, "Engine", "%s", engine_title(scene).text);
    engine_lines_draw(terminal, "Because", LABEL_WIDTH, json_object_get(scene, "engine_reasons"),
                      MAX_ENGINE_LINES);
    const json_t *notes = json_object_get(scene, "engine_notes");
    engine_lines_draw(terminal, "Notes", LABEL_WIDTH, notes, json_array_size(notes));
}

/* Only where there is a choice. */
static void print_choices(const Terminal *terminal, const char *label, const json_t *names,
                          const char *chosen) {
    for (size_t i = 0; i < json_array_size(names) && json_array_size(names) > 1; i++) {
        const char *name = json_string_value(json_array_get(names, i));
        print_fact(terminal, i ? "" : label, "%s%s", name, strcmp(name, chosen) == 0 ? " (rendered)" : "");
    }
}

static void print_text(const json_t *scene) {
    Terminal terminal = terminal_of(stdout);
    size_t i;
    json_t *each;
    print_engine(&terminal, scene);
    print_totals(&terminal, scene);
    print_choices(&terminal, "Scenes", json_object_get(scene, "scenes"), text_at(scene, "scene"));
    print_choices(&terminal, "View layers", json_object_get(scene, "view_layers"), "");
    if (!json_array_size(json_object_get(scene, "cameras")))
        print_fact(&terminal, "Cameras", "none: the whole scene is framed");
    json_array_foreach(json_object_get(scene, "cameras"), i, each) {
        print_fact(&terminal, i ? "" : "Cameras", "%zu  %s (%s)", i, text_at(each, "name"),
                   text_at(each, "projection"));
    }
    json_array_foreach(json_object_get(scene, "animations"), i, each) {
        print_fact(&terminal, i ? "" : "Animations", "%zu  %s (%.4g s to %.4g s)", i, text_at(each, "name"),
                   number_at(each, "start_s"), number_at(each, "end_s"));
    }
    json_array_foreach(json_object_get(scene, "variants"), i, each) {
        print_fact(&terminal, i ? "" : "Variants", "%zu  %s", i, json_string_value(each));
    }
    json_array_foreach(json_object_get(scene, "outside_places"), i, each) {
        unsigned long files = count_at(each, "files");
        if (files > 1)
            print_fact(&terminal, i ? "" : "Outside", "%s (%lu %s files)", text_at(each, "path"), files,
                       text_at(each, "kind"));
        else
            print_fact(&terminal, i ? "" : "Outside", "%s (%s)", text_at(each, "path"),
                       text_at(each, "kind"));
    }
    json_array_foreach(json_object_get(scene, "warnings"), i, each) {
        print_fact(&terminal, i ? "" : "Warnings", "%s", json_string_value(each));
    }
}

static bool run(const Arguments *arguments, Error *error) {
    const InfoOptions *options = arguments->options;
    char *text = sheaf_scene_describe(arguments->operands.items[0], arguments->library, error);
    if (!text)
        return false;
    json_t *scene = status_parse(text);
    (options->json ? json_print : print_text)(scene);
    json_decref(scene);
    sheaf_free(text);
    return true;
}

const Command INFO_COMMAND = {
    .name = "info",
    .operands = "SCENE",
    .summary = "Check a scene and say what it holds",
    .description =
        "It names the engine, and what sends a .blend to Blender. It lists the names that --camera, --animation, --variant, --scene and --view-layer take, the files that the scene takes "
        "from outside its folder, and whatever will not be rendered as the file has it.",
    .examples = {{"Before choosing a camera", "sheaf info room.glb"}},
    .groups = {OWN_GROUP(OPTIONS), {.library = SHEAF_OPTIONS_IMPORT}},
    .options_size = sizeof(InfoOptions),
    .run = run,
};
