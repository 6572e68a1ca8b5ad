#include "client/plan/plan_options.h"

#include <string.h>

#include "common/job/frame_list.h"

static bool up_parse(const Field *field, const char *text, void *value, Error *error) {
    unsigned axis;
    if (!VALUE_CHOICE.parse(field, text, &axis, error))
        return false;
    *(bool *)value = axis == 1;
    return true;
}

/* A list is read again for each scene, but a wrong one is refused before any is opened. */
static bool frames_parse(const Field *field, const char *text, void *value, Error *error) {
    FrameList list = {0};
    if (strcmp(text, "all") != 0 && !frame_list_parse(text, &list, error))
        return false;
    frame_list_free(&list);
    return VALUE_TEXT.parse(field, text, value, error);
}

static const ValueType VALUE_UP = {.parse = up_parse};
static const ValueType VALUE_FRAMES = {.parse = frames_parse};

#define AT(member) offsetof(PlanOptions, member)

const Field SHOT_OPTIONS[] = {
    {"frames", "LIST|all", &VALUE_FRAMES, AT(frames),
     .help = "Such as 7, 1-240, 1-240x2, -5-5 or 1,4,10-20. Left out, it is frame 0, a .blend's current "
             "frame, or all of a turntable or a movie"},
    {"camera", "NAME|INDEX|auto|all", &VALUE_TEXTS, AT(cameras),
     .help = "A node's name, else a camera's, else its index; auto frames the whole scene. Left out, it is "
             "the first camera, else auto. May be repeated"},
    {"eye", "X,Y,Z", &VALUE_TRIPLE, AT(pose.eye), .help = "Put a camera here", -VIEW_MAX_DISTANCE,
     VIEW_MAX_DISTANCE},
    {"target", "X,Y,Z", &VALUE_TRIPLE, AT(pose.target), "0,0,0", .help = "What the camera at --eye looks at",
     -VIEW_MAX_DISTANCE, VIEW_MAX_DISTANCE},
    {"fov", "DEG", &VALUE_NUMBER, AT(pose.fov), "40",
     .help = "The vertical angle of the camera at --eye, and of views that give none", 0, 180},
    {"views", "FILE", &VALUE_TEXT, AT(views),
     .help = "Named camera poses in JSON: {\"front\": {\"eye\": [0, 0, 3], \"relative\": true}}. Each may "
             "have a target and a fov; relative ones count in radii from the model's centre"},
    {"variant", "NAME|INDEX|all", &VALUE_TEXTS, AT(variants),
     .help = "A variant: of glTF's materials, or USD's SET=NAME. May be repeated"},
    {"blender-version", "X.Y|any", &VALUE_BLENDER_VERSION, AT(blender_version),
     .help = "The Blender that workers must have, for Cycles or EEVEE. Left out, it is this machine's"},
    /* The setting knows a map only by its hash. */
    {"env", "FILE|R,G,B|studio", &VALUE_TEXT, .offset = AT(environment)},
    {0},
};

const Field SOURCE_OPTIONS[] = {
    {"engine", ENGINE_WORDS, &VALUE_CHOICE, offsetof(SourceOptions, engine), "auto",
     .help = "What renders a .blend: auto is Sheaf's engine where that matches Blender's picture, and else "
             "Blender itself"},
    {"scene", "NAME", &VALUE_TEXT, offsetof(SourceOptions, scene),
     .help =
         "One of a .blend's scenes; or by name or number, of a glTF file's scenes or an archive's models"},
    {"view-layer", "NAME", &VALUE_TEXT, offsetof(SourceOptions, view_layer),
     .help = "Render only this view layer of a .blend"},
    {"allow-scripts", NULL, &VALUE_FLAG, offsetof(SourceOptions, allow_scripts),
     .help = "Run a .blend's Python, with your rights. Its workers must allow that too"},
    {"allow-missing", NULL, &VALUE_FLAG, offsetof(SourceOptions, allow_missing),
     .help = "Render without the textures, and the other files of a .blend, that cannot be found"},
    {"up", "y|z", &VALUE_UP, offsetof(SourceOptions, z_up), "y",
     .help = "The axis that is up in an OBJ, FBX, Collada, PLY or STL file"},
    {"asset-root", "DIR", &VALUE_TEXTS, offsetof(SourceOptions, asset_roots),
     .help =
         "A further folder from which a scene may take any file. From outside these and its own, it takes "
         "only images and Blender's assets. May be repeated"},
    {0},
};
