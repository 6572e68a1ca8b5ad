#include "common/job/settings.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define MAP_PREFIX "blake2b:"

static bool whole_numbers_parse(const Field *field, const char *text, const char *separators,
                                uint32_t *counts, size_t count) {
    double numbers[4];
    if (!numbers_parse(field, text, separators, numbers, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        counts[i] = (uint32_t)numbers[i];
        if (counts[i] != numbers[i])
            return false;
    }
    return true;
}

static bool size_parse(const Field *field, const char *text, void *value, Error *error) {
    uint32_t size[2];
    if (!whole_numbers_parse(field, text, "xX", size, 2) || size[0] * size[1] > FRAME_MAX_PIXELS)
        return error_set(error, ERROR_INPUT,
                         "expected WIDTHxHEIGHT, each from 1 to %d, and at most %d pixels", FRAME_MAX_SIDE,
                         FRAME_MAX_PIXELS);
    Settings *settings = value;
    settings->width = size[0];
    settings->height = size[1];
    return true;
}

static ValueText size_format(const Field *field, const void *value) {
    (void)field;
    const Settings *settings = value;
    return numbers_format((double[]){settings->width, settings->height}, 2, 'x');
}

static bool region_parse(const Field *field, const char *text, void *value, Error *error) {
    uint32_t numbers[4];
    if (!whole_numbers_parse(field, text, ",", numbers, 4) || !numbers[2] || !numbers[3])
        return error_set(error, ERROR_INPUT,
                         "expected X,Y,WIDTH,HEIGHT in pixels, of a region that is not empty");
    *(Region *)value = (Region){numbers[0], numbers[1], numbers[2], numbers[3]};
    return true;
}

static ValueText region_format(const Field *field, const void *value) {
    (void)field;
    const Region *region = value;
    return region->width
               ? numbers_format((double[]){region->x, region->y, region->width, region->height}, 4, ',')
               : (ValueText){0};
}

static bool clamp_parse(const Field *field, const char *text, void *value, Error *error) {
    if (strcmp(text, "auto") != 0)
        return VALUE_NUMBER.parse(field, text, value, error);
    *(double *)value = CLAMP_AUTOMATIC;
    return true;
}

static ValueText clamp_format(const Field *field, const void *value) {
    return *(const double *)value == CLAMP_AUTOMATIC ? (ValueText){"auto"}
                                                     : VALUE_NUMBER.format(field, value);
}

/* A map is named by its hash: the client has read the file. */
static bool environment_parse(const Field *field, const char *text, void *value, Error *error) {
    Settings *settings = value;
    Hash map;
    if (strcmp(text, "studio") == 0) {
        settings->environment = ENVIRONMENT_STUDIO;
    } else if (numbers_parse(field, text, ",", settings->environment_colour, 3)) {
        settings->environment = ENVIRONMENT_COLOUR;
    } else if (strncmp(text, MAP_PREFIX, strlen(MAP_PREFIX)) == 0 &&
               hash_parse(text + strlen(MAP_PREFIX), &map)) {
        settings->environment = ENVIRONMENT_MAP;
        settings->environment_map = map;
    } else {
        return error_set(error, ERROR_INPUT, "expected a .hdr or .exr file, R,G,B from 0 to %g, or studio",
                         field->most);
    }
    return true;
}

static ValueText environment_format(const Field *field, const void *value) {
    (void)field;
    const Settings *settings = value;
    ValueText text = {0};
    if (settings->environment == ENVIRONMENT_STUDIO)
        text = (ValueText){"studio"};
    else if (settings->environment == ENVIRONMENT_COLOUR)
        text = numbers_format(settings->environment_colour, 3, ',');
    else if (settings->environment == ENVIRONMENT_MAP)
        snprintf(text.text, sizeof text.text, MAP_PREFIX "%s", hash_text(&settings->environment_map).text);
    return text;
}

static bool hash_value_parse(const Field *field, const char *text, void *value, Error *error) {
    (void)field;
    return hash_parse(text, value) || error_set(error, ERROR_INPUT, "expected a hash");
}

static ValueText hash_value_format(const Field *field, const void *value) {
    (void)field;
    ValueText text;
    snprintf(text.text, sizeof text.text, "%s", hash_text(value).text);
    return text;
}

/* A size and an environment span several members, so their value is the whole Settings. */
static const ValueType VALUE_SIZE = {size_parse, size_format};
static const ValueType VALUE_ENVIRONMENT = {environment_parse, environment_format};
const ValueType VALUE_REGION = {region_parse, region_format};
const ValueType VALUE_HASH = {hash_value_parse, hash_value_format};
static const ValueType VALUE_CLAMP = {clamp_parse, clamp_format};

/* The names with a bar before each. The row leaves out the first bar. */
#define BAR_AND_NAME(id, name, components, combination, precision, exr_names) "|" #name
static const char AOV_WORDS[] = OPTION_AOVS(BAR_AND_NAME);
const char RENDER_PASS_WORDS[] = RENDER_PASSES(BAR_AND_NAME);
_Static_assert(AOV_COUNT <= 32 && sizeof AOV_WORDS + sizeof RENDER_PASS_WORDS <= sizeof(ValueText),
               "a set of every AOV fits its word and its text");

#define AT(member) offsetof(Settings, member)

/* Stored jobs hold these names: a row may be added, but never renamed or given another meaning. */
const Field SETTINGS_TABLE[] = {
    {"size", "WxH", &VALUE_SIZE, 0, "1280x720",
     .help = "The frame in pixels. Left out, it is the scene's own, or 1280 wide at the camera's aspect", 1,
     FRAME_MAX_SIDE},
    {"region", "X,Y,W,H", &VALUE_REGION, AT(region),
     .help = "Render only this crop, in pixels from the top left", 0, FRAME_MAX_SIDE},
    {"samples", "N", &VALUE_COUNT, AT(samples), "128", .help = "Paths for each pixel", 1, FRAME_MAX_SAMPLES},
    {"noise-threshold", "X", &VALUE_NUMBER, AT(noise_threshold),
     .help = "Stop sampling a block once its noise is below this; try 0.01", 0, 1},
    {"denoise", NULL, &VALUE_FLAG, AT(denoise), .help = "Have a worker run Open Image Denoise on each frame"},
    {"seed", "N", &VALUE_COUNT, AT(seed), "0", .help = "Picks the pattern of the noise", 0, UINT32_MAX},
    {"bounces", "N", &VALUE_COUNT, AT(sampling.bounces), "8",
     .help = "Bounces after the first hit; 0 is direct light only", 0, FRAME_MAX_BOUNCES},
    {"bounces-by-kind", "D,G,T", &VALUE_TRIPLE, AT(sampling.bounces_by_kind), "250,250,250",
     .help = "How many of those may be diffuse, glossy and transmission", 0, FRAME_MAX_BOUNCES},
    {"clamp", "X", &VALUE_CLAMP, AT(clamp), "auto",
     .help = "Limit on an indirect sample; 0 is none, and auto is none but for a .blend's own", 0, 1e12},
    {"cycles-clamp", "DIRECT,INDIRECT", &VALUE_PAIR, AT(sampling.cycles_clamp),
     .help = "Limits on a sample as Cycles applies them; 0 is none", 0, 1e12},
    {"filter", "blackman-harris|box|gaussian", &VALUE_CHOICE, AT(sampling.filter), "blackman-harris",
     .help = "The pixel filter"},
    {"filter-width", "PIXELS", &VALUE_NUMBER, AT(sampling.filter_width), "1.5",
     .help = "As in Blender. A box is always one pixel wide", 0.01, 10},
    {"aov", AOV_WORDS + 1, &VALUE_SET, AT(aovs), .help = "Extra EXR layers, with commas between"},
    {"fps", "N", &VALUE_NUMBER, AT(fps), "24", .help = "Frame N is at time N / fps", FPS_MIN, FPS_MAX},
    {"shutter", "FRAMES", &VALUE_NUMBER, AT(shutter),
     .help = "Motion blur: how long the shutter is open; 0.5 is film's", 0, 100},
    {"animation", "NAME|INDEX", &VALUE_NAME, AT(animation), .help = "The animation to play"},
    {"turntable", "N", &VALUE_COUNT, AT(turntable), .help = "N frames of one seamless turn of the model", 0,
     100000},
    {"elevation", "DEG", &VALUE_NUMBER, AT(elevation), "20",
     .help = "How far above the model an automatic camera stands", -90, 90},
    {"fstop", "X", &VALUE_NUMBER, AT(fstop), .help = "Depth of field: the lens's f-number", 0, 1e6},
    {"focus", "DISTANCE", &VALUE_NUMBER, AT(focus), .help = "Depth of field: what is sharp, in scene units",
     0, 1e12},
    {"shift", "X,Y", &VALUE_PAIR, AT(shift), .help = "Lens shift right and up, in image heights", -100, 100},
    {"env", "FILE|R,G,B|studio", &VALUE_ENVIRONMENT, 0,
     .help =
         "Light from far away. Left out, it is the scene's own; else black if it has lamps and a camera; else the studio",
     0, 1e12},
    {"env-strength", "X", &VALUE_NUMBER, AT(environment_strength), "1", .help = "Multiplies the environment",
     0, 1e12},
    {"env-rotate", "DEG", &VALUE_NUMBER, AT(environment_rotation),
     .help = "Turns the environment about the vertical", -3600, 3600},
    {"light-scale", "X", &VALUE_NUMBER, AT(light_scale), "1",
     .help = "Multiplies the scene's lamps; 0 turns them off", 0, 1e12},
    {"clay", NULL, &VALUE_FLAG, AT(clay), .help = "Make all that emits no light a matt grey"},
    {"transparent", NULL, &VALUE_FLAG, AT(transparent),
     .help = "The environment lights the scene but has alpha 0"},
    {"ground", NULL, &VALUE_FLAG, AT(ground), .help = "Add an unseen floor that catches the model's shadow"},
    {0},
};

const Field ENGINE_TABLE[] = {
    {"engine", ENGINE_WORDS, &VALUE_CHOICE, AT(engine), .fallback = "sheaf"},
    {"blender-version", "X.Y|any", &VALUE_BLENDER_VERSION, .offset = AT(blender.version)},
    {"scripts", NULL, &VALUE_FLAG, .offset = AT(blender.scripts)},
    {"min-samples", "N", &VALUE_COUNT, AT(min_samples), .most = FRAME_MAX_SAMPLES},
    {"denoiser-guides", "rgb-albedo-normal|rgb-albedo|rgb", &VALUE_CHOICE, .offset = AT(denoiser.guides)},
    {"denoiser-prefilter", "fast|accurate|none", &VALUE_CHOICE, .offset = AT(denoiser.prefilter)},
    {"denoiser-quality", "high|balanced|fast", &VALUE_CHOICE, .offset = AT(denoiser.quality)},
    {"project", "HASH", &VALUE_HASH, .offset = AT(compositing.project)},
    {"passes", RENDER_PASS_WORDS + 1, &VALUE_SET, .offset = AT(compositing.passes)},
    {0},
};

const Field VIEW_TABLE[] = {
    {"kind", "default|camera|automatic|pose|relative-pose", &VALUE_CHOICE, .offset = offsetof(View, kind)},
    {"name", "NAME", &VALUE_NAME, .offset = offsetof(View, name)},
    {"eye", "X,Y,Z", &VALUE_TRIPLE, offsetof(View, eye), .least = -VIEW_MAX_DISTANCE, VIEW_MAX_DISTANCE},
    {"target", "X,Y,Z", &VALUE_TRIPLE, offsetof(View, target), .least = -VIEW_MAX_DISTANCE,
     VIEW_MAX_DISTANCE},
    {"fov", "DEG", &VALUE_NUMBER, offsetof(View, fov), .least = 0, 180},
    {0},
};

Settings settings_default(void) {
    Settings settings = {0};
    fields_set_defaults(SETTINGS_TABLE, &settings);
    fields_set_defaults(ENGINE_TABLE, &settings);
    return settings;
}

bool settings_check(const Settings *settings, Error *error) {
    const Region *region = &settings->region;
    if (region->x + region->width > settings->width || region->y + region->height > settings->height)
        return error_set(error, ERROR_INPUT, "--region %s reaches outside the frame of %ux%u",
                         region_format(NULL, region).text, settings->width, settings->height);
    return true;
}

bool view_check(const View *view, Error *error) {
    if (view->kind != VIEW_POSE && view->kind != VIEW_RELATIVE_POSE)
        return true;
    if (view->eye[0] == view->target[0] && view->eye[1] == view->target[1] && view->eye[2] == view->target[2])
        return error_set(error, ERROR_INPUT, "the eye and the target are the same point");
    if (!(view->fov > 0 && view->fov < 180))
        return error_set(error, ERROR_INPUT, "the field of view must lie between 0 and 180 degrees");
    return true;
}
