#include "cli/commands/commands.h"
#include "cli/interrupt.h"
#include "cli/screen/json_output.h"
#include "cli/screen/profile.h"
#include "cli/screen/progress.h"
#include "common/net/status_json.h"
#include "worker/device/drivers.h"

typedef struct RenderOptions {
    bool json;
} RenderOptions;

static const Field OPTIONS[] = {JSON_OPTION(RenderOptions), {0}};

static bool run(const Arguments *arguments, Error *error) {
    drivers_make_loadable(arguments->process);
    const RenderOptions *options = arguments->options;
    for (size_t i = 0; i < arguments->operands.count; i++)
        sheaf_options_add_scene(arguments->library, arguments->operands.items[i]);
    Progress progress;
    progress_begin(&progress);
    char *text;
    bool done = sheaf_render(arguments->library, interrupt_flag(), &progress.observer, &text, error);
    progress_end(&progress);

    json_t *status = status_parse(text);
    profile_print(json_object_get(status, "profile"));
    if (status && options->json)
        json_print(status);
    json_decref(status);
    sheaf_free(text);
    return done;
}

const Command RENDER_COMMAND = {
    .name = "render",
    .operands = "SCENE...",
    .summary = "Render on this machine, with no set-up",
    .description =
        "A scene is a glTF, GLB, USD, FBX, OBJ, Collada, 3MF, PLY, STL, Blender or .sheaf file, or a ZIP of one, and @FILE names a list of them. "
        "A render that was interrupted or has failed goes on from where it was when it is run again.",
    .examples =
        {
            {"A still", "sheaf render room.glb -o room.png"},
            {"Linear, large and clean", "sheaf render room.glb --size 3840x2160 --samples 4096 -o room.exr"},
            {"A product shot on white", "sheaf render chair.glb --ground --background white -o chair.jpg"},
            {"One turn, as a movie", "sheaf render chair.glb --turntable 120 -o chair.mp4"},
            {"A catalogue",
             "sheaf render @products.txt --camera all --variant all -o 'out/{scene}-{camera}-{variant}.png'"},
        },
    .groups = {OUTPUT_GROUPS, {.own = OPTIONS}, PLAN_GROUPS, DEVICE_GROUP},
    .options_size = sizeof(RenderOptions),
    .run = run,
};
