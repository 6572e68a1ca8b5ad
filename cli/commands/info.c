#include "cli/commands/commands.h"
#include "cli/screen/terminal.h"
#include "cli/screen/units.h"
#include "client/farm/farm.h"
#include "client/plan/plan.h"
#include "common/base/text.h"

typedef struct InfoOptions {
    SourceOptions source;
    bool json;
} InfoOptions;

static const Field OPTIONS[] = {JSON_OPTION(InfoOptions), {0}};

static json_t *json_strings(char *const *strings, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_string(strings[i]));
    return list;
}

static json_t *describe_cameras(const SceneSummary *summary) {
    json_t *list = json_array();
    for (size_t i = 0; i < summary->cameras.count; i++) {
        const CameraSummary *camera = &summary->cameras.items[i];
        json_array_append_new(list, json_pack("{s:s s:s s:o}", "name", camera->name, "projection",
                                              camera->orthographic ? "orthographic" : "perspective", "aspect",
                                              camera->aspect > 0 ? json_real(camera->aspect) : json_null()));
    }
    return list;
}

static json_t *describe_animations(const SceneSummary *summary) {
    json_t *list = json_array();
    for (size_t i = 0; i < summary->animations.count; i++) {
        const AnimationSummary *animation = &summary->animations.items[i];
        json_array_append_new(list, json_pack("{s:s s:f s:f}", "name", animation->name, "start_s",
                                              animation->start, "end_s", animation->end));
    }
    return list;
}

/* The path and the kind of each file that the scene takes from outside its folders. */
static json_t *describe_outside_files(const SceneFiles *files) {
    json_t *list = json_array();
    for (size_t i = 0; i < scene_files_count(files); i++) {
        const SceneFile *file = scene_files_at(files, i);
        char *path = text_make_printable(string_copy(file->path));
        if (file->outside)
            json_array_append_new(list,
                                  json_pack("{s:s s:s}", "path", path, "kind", file_kind_name(file->kind)));
        free(path);
    }
    return list;
}

static uint64_t bundle_size(const Bundle *bundle) {
    uint64_t size = 0;
    for (size_t i = 0; i < bundle->asset_count; i++)
        size += bundle->assets[i].bytes.size;
    return size;
}

static void print_json(const Source *source) {
    const SceneSummary *summary = source->bundle->summary;
    const double *lower = summary->lower, *upper = summary->upper;
    json_t *object = json_pack(
        "{s:I s:I s:I s:I s:I s:I s:I s:I s:I s:{s:[fff] s:[fff]} s:o s:o s:o s:o}", "triangles",
        (json_int_t)summary->triangles, "instanced_triangles", (json_int_t)summary->instanced_triangles,
        "meshes", (json_int_t)summary->meshes, "instances", (json_int_t)summary->instances, "materials",
        (json_int_t)summary->materials, "images", (json_int_t)summary->images, "texture_pixels",
        (json_int_t)summary->texture_pixels, "lights", (json_int_t)summary->lights, "bytes",
        (json_int_t)bundle_size(source->bundle), "bounds", "lower", lower[0], lower[1], lower[2], "upper",
        upper[0], upper[1], upper[2], "cameras", describe_cameras(summary), "animations",
        describe_animations(summary), "variants",
        json_strings(summary->variants.items, summary->variants.count), "warnings",
        json_strings(summary->warnings.items, summary->warnings.count));
    json_object_set_new(object, "outside_files", describe_outside_files(source->files));
    const SourceDefaults *own = source->defaults;
    if (own)
        json_object_set_new(object, "settings",
                            json_pack("{s:i s:i s:f s:i s:i s:i s:b}", "width", own->width, "height",
                                      own->height, "fps", own->fps, "frame", own->frame, "first_frame",
                                      own->first_frame, "last_frame", own->last_frame, "transparent",
                                      own->transparent));
    json_print(object);
    json_decref(object);
}

#define print_fact(terminal, label, ...) \
    (terminal_print(terminal, STYLE_FAINT, "%-12s", label), terminal_line(terminal, STYLE_PLAIN, __VA_ARGS__))

static void print_totals(const Terminal *terminal, const Bundle *bundle) {
    const SceneSummary *summary = bundle->summary;
    const double *lower = summary->lower, *upper = summary->upper;
    print_fact(terminal, "Triangles", "%s, drawn as %s in %s", figure_count(summary->triangles).text,
               figure_count(summary->instanced_triangles).text,
               figure_of(summary->instances, "instance").text);
    print_fact(terminal, "Materials", "%s", figure_count(summary->materials).text);
    print_fact(terminal, "Images", "%s, of %s", figure_count(summary->images).text,
               figure_scaled((double)summary->texture_pixels, " pixels").text);
    print_fact(terminal, "Lamps", "%s", figure_count(summary->lights).text);
    print_fact(terminal, "Bounds", "%.4g,%.4g,%.4g to %.4g,%.4g,%.4g", lower[0], lower[1], lower[2], upper[0],
               upper[1], upper[2]);
    print_fact(terminal, "To send", "%s", figure_bytes(bundle_size(bundle)).text);
}

static void print_outside_files(const Terminal *terminal, const SceneFiles *files) {
    json_t *list = describe_outside_files(files), *file;
    size_t i;
    json_array_foreach(list, i, file) {
        print_fact(terminal, i ? "" : "Outside", "%s (%s)", json_string_value(json_object_get(file, "path")),
                   json_string_value(json_object_get(file, "kind")));
    }
    json_decref(list);
}

static void print_text(const Source *source) {
    Terminal terminal = terminal_of(stdout);
    const SceneSummary *summary = source->bundle->summary;
    const SourceDefaults *own = source->defaults;
    print_totals(&terminal, source->bundle);
    if (own)
        print_fact(&terminal, "Settings", "%ux%u, frames %d-%d at %g fps", own->width, own->height,
                   own->first_frame, own->last_frame, own->fps);
    if (!summary->cameras.count)
        print_fact(&terminal, "Cameras", "none: the whole scene is framed");
    for (size_t i = 0; i < summary->cameras.count; i++)
        print_fact(&terminal, i ? "" : "Cameras", "%zu  %s (%s)", i, summary->cameras.items[i].name,
                   summary->cameras.items[i].orthographic ? "orthographic" : "perspective");
    for (size_t i = 0; i < summary->animations.count; i++)
        print_fact(&terminal, i ? "" : "Animations", "%zu  %s (%.4g s to %.4g s)", i,
                   summary->animations.items[i].name, summary->animations.items[i].start,
                   summary->animations.items[i].end);
    for (size_t i = 0; i < summary->variants.count; i++)
        print_fact(&terminal, i ? "" : "Variants", "%zu  %s", i, summary->variants.items[i]);
    print_outside_files(&terminal, source->files);
    for (size_t i = 0; i < summary->warnings.count; i++)
        print_fact(&terminal, i ? "" : "Warnings", "%s", summary->warnings.items[i]);
}

static bool run(const Arguments *arguments, Error *error) {
    const InfoOptions *options = arguments->options;
    Source *source = source_open(arguments->operands.items[0], &options->source, error);
    if (!source)
        return false;
    (options->json ? print_json : print_text)(source);
    source_free(source);
    return true;
}

const Command INFO_COMMAND = {
    .name = "info",
    .operands = "SCENE",
    .summary = "Check a scene and say what it holds",
    .description =
        "It lists the names that --camera, --animation and --variant take, the files that the scene takes "
        "from outside its folder, and whatever will not be rendered as the file has it.",
    .examples = {{"Before choosing a camera", "sheaf info room.glb"}},
    .groups = {{"Options", OPTIONS, 0}, {NULL, SOURCE_OPTIONS, offsetof(InfoOptions, source)}},
    .options_size = sizeof(InfoOptions),
    .run = run,
};
