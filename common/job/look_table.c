#include "common/job/look_table.h"

#include <string.h>
#include <strings.h>

static bool hex_colour_parse(const char *text, double *colour) {
    if (text[0] != '#' || strlen(text) != 7 || strspn(text + 1, "0123456789abcdefABCDEF") != 6)
        return false;
    unsigned long bits = strtoul(text + 1, NULL, 16);
    for (int channel = 0; channel < 3; channel++)
        colour[channel] = srgb_to_linear((double)(bits >> 8 * (2 - channel) & 0xFF) / 255);
    return true;
}

static bool backdrop_parse(const Field *field, const char *text, void *value, Error *error) {
    static const char *const NAMED[][2] = {
        {"white", "#ffffff"}, {"black", "#000000"}, {"grey", "#808080"}, {"gray", "#808080"}};
    for (size_t i = 0; i < COUNT_OF(NAMED); i++)
        if (strcasecmp(text, NAMED[i][0]) == 0)
            text = NAMED[i][1];
    Look *look = value;
    look->has_backdrop =
        hex_colour_parse(text, look->backdrop) || numbers_parse(field, text, ",", look->backdrop, 3);
    return look->has_backdrop ||
           error_set(error, ERROR_INPUT, "expected white, black, grey, #RRGGBB, or linear R,G,B from 0 to 1");
}

static ValueText backdrop_format(const Field *field, const void *value) {
    (void)field;
    const Look *look = value;
    return look->has_backdrop ? numbers_format(look->backdrop, 3, ',') : (ValueText){0};
}

static bool exposure_parse(const Field *field, const char *text, void *value, Error *error) {
    Look *look = value;
    bool metered = strcmp(text, "auto") == 0;
    if (!VALUE_NUMBER.parse(field, metered ? "0" : text, &look->exposure, error))
        return false;
    look->is_metered = metered;
    return true;
}

static ValueText exposure_format(const Field *field, const void *value) {
    const Look *look = value;
    return look->is_metered ? (ValueText){"auto"} : VALUE_NUMBER.format(field, &look->exposure);
}

/* Their value is the whole Look. */
static const ValueType VALUE_EXPOSURE = {exposure_parse, exposure_format};
static const ValueType VALUE_BACKDROP = {backdrop_parse, backdrop_format};

const Field LOOK_TABLE[] = {
    {"tonemap", "neutral|agx|srgb|file", &VALUE_CHOICE, offsetof(Look, tone_map), "file",
     .help =
         "Khronos PBR Neutral, AgX, plain sRGB, or a .blend's own colour management, which is neutral for other scenes. EXR stays linear"},
    {"exposure", "STOPS", &VALUE_EXPOSURE, 0, "auto",
     .help =
         "Brighten or darken before the tone map, on top of a .blend's own exposure; auto is 0 but for blinding lamps",
     -100, 100},
    {"background", "COLOUR", &VALUE_BACKDROP, 0,
     .help = "A backdrop in place of the environment: white, black, grey, #RRGGBB or linear R,G,B", 0, 1},
    {0},
};
