#include "client/import/obj/mtl.h"

#include <ctype.h>

/* Past this a number is damage, and sums of it would leave the range of a scene's. */
#define MAX_NUMBER 1e15

static const char *const VALUE_NAMES[MTL_VALUE_COUNT] = {
    [MTL_KA] = "Ka",       [MTL_KD] = "Kd",         [MTL_KS] = "Ks", [MTL_KE] = "Ke", [MTL_TF] = "Tf",
    [MTL_NS] = "Ns",       [MTL_NI] = "Ni",         [MTL_D] = "d",   [MTL_TR] = "Tr", [MTL_ILLUM] = "illum",
    [MTL_PR] = "Pr",       [MTL_PM] = "Pm",         [MTL_PS] = "Ps", [MTL_PC] = "Pc", [MTL_PCR] = "Pcr",
    [MTL_ANISO] = "aniso", [MTL_ANISOR] = "anisor",
};

static const struct {
    const char *name;
    int kind;
} MAP_NAMES[] = {
    {"map_Kd", MAP_COLOUR},   {"map_d", MAP_OPACITY},         {"map_opacity", MAP_OPACITY},
    {"map_Ks", MAP_SPECULAR}, {"map_Pr", MAP_ROUGHNESS},      {"map_Pm", MAP_METALLIC},
    {"map_Ke", MAP_EMISSION}, {"map_emissive", MAP_EMISSION}, {"map_Ps", MAP_SHEEN},
    {"bump", MAP_BUMP},       {"map_bump", MAP_BUMP},         {"norm", MAP_NORMAL},
    {"map_Kn", MAP_NORMAL},   {"map_normal", MAP_NORMAL},     {"map_Ns", MTL_MAP_NS},
    {"refl", MTL_MAP_REFL},   {"map_refl", MTL_MAP_REFL},     {"map_Ka", MTL_MAP_UNUSED},
    {"disp", MTL_MAP_UNUSED}, {"map_disp", MTL_MAP_UNUSED},   {"decal", MTL_MAP_UNUSED},
};

/* Options of one word, which tune a scanline renderer's filters and change nothing here. */
static const char *const IGNORED_OPTIONS[] = {"-blendu",     "-blendv", "-boost", "-cc",
                                              "-colorspace", "-texres", "-type"};

/* Such as ".png" or ".jp2", before any closing quote. Blender's "Material.001" has none. */
static bool has_extension(Text word) {
    word.end -= word.end[-1] == '"';
    const char *at = word.end;
    while (at > word.at && isalnum((uint8_t)at[-1]))
        at--;
    return at > word.at && at < word.end && at[-1] == '.' && isalpha((uint8_t)*at);
}

Text mtl_without_comment(Text names) {
    bool has_name = false;
    for (Text rest = names, word; !text_is_empty(word = text_take_word(&rest));
         has_name |= has_extension(word))
        if (has_name && *word.at == '#')
            return (Text){names.at, word.at};
    return names;
}

static size_t take_numbers(Text *line, double *numbers, size_t max) {
    size_t count = text_take_numbers(line, numbers, max);
    for (size_t i = 0; i < count; i++)
        numbers[i] = fabs(numbers[i]) < MAX_NUMBER ? numbers[i] : 0;
    return count;
}

static void take_pair(Text *line, double pair[2]) {
    double numbers[3] = {pair[0], pair[1]}; /* the third is for solid textures */
    take_numbers(line, numbers, 3);
    memcpy(pair, numbers, 2 * sizeof *pair);
}

/* Some writers give no word where they mean "on". */
static bool take_switch(Text *line) {
    Text rest = *line, word = text_take_word(&rest);
    bool is_off = text_is(word, "off") || text_is(word, "0");
    if (is_off || text_is(word, "on") || text_is(word, "1"))
        *line = rest;
    return !is_off;
}

static int channel_named(Text word) {
    static const char *const NAMES[] = {"r", "g", "b", "m", [CHANNEL_LUMINANCE] = "l"};
    for (int i = 0; i < (int)COUNT_OF(NAMES); i++)
        if (text_is(word, NAMES[i]))
            return i;
    return CHANNEL_UNSTATED;
}

/* Takes the option's arguments off the line. False for a word that is no option. */
static bool read_option(Text option, Text *line, Map *map) {
    if (text_is(option, "-o")) {
        take_pair(line, map->offset);
    } else if (text_is(option, "-s")) {
        take_pair(line, map->scale);
    } else if (text_is(option, "-t")) {
        take_pair(line, (double[2]){0});
    } else if (text_is(option, "-mm")) {
        take_numbers(line, &map->base, 1);
        take_numbers(line, &map->gain, 1);
    } else if (text_is(option, "-bm")) {
        take_numbers(line, &map->bump, 1);
    } else if (text_is(option, "-clamp")) {
        map->clamp = take_switch(line);
    } else if (text_is(option, "-imfchan")) {
        map->channel = channel_named(text_take_word(line));
    } else {
        size_t i = 0;
        while (i < COUNT_OF(IGNORED_OPTIONS) && !text_is(option, IGNORED_OPTIONS[i]))
            i++;
        if (i == COUNT_OF(IGNORED_OPTIONS))
            return false;
        text_take_word(line);
    }
    return true;
}

/* The name is the words that are no options. The specification puts it last, and Maya first. */
static Map read_map(Text line, Model *model) {
    Map map = MAP_NAMED(NULL);
    line = mtl_without_comment(line);
    Text name = {line.end, line.end};
    bool name_has_ended = false;
    for (Text word; !text_is_empty(word = text_take_word(&line));) {
        bool has_name = !text_is_empty(name);
        if (read_option(word, &line, &map))
            name_has_ended = has_name;
        else if (!name_has_ended)
            name = (Text){has_name ? name.at : word.at, word.end};
    }
    name = text_unquoted(name);
    /* Blender writes a lone dot for an image that was never saved. */
    if (!text_is_empty(name) && !text_is(name, "."))
        map.name = model_keep(model, name);
    return map;
}

/* From CIE XYZ, by the matrix of IEC 61966-2-1. */
static void convert_xyz(double *colour) {
    static const Transform TO_RGB = {
        {{3.2406, -1.5372, -0.4986, 0}, {-0.9689, 1.8758, 0.0415, 0}, {0.0557, -0.2040, 1.0570, 0}}};
    vector_to_doubles(transform_direction(&TO_RGB, VECTOR_FROM(colour)), colour);
}

static bool read_value(MtlMaterial *material, MtlValue value, Text line, Error *error) {
    line = text_without_comment(line);
    Text after_form = line, form = text_take_word(&after_form);
    if (text_is_empty(form) || text_is(form, "spectral"))
        return true;
    if (text_is(form, "xyz") || text_is(form, "-halo"))
        line = after_form;
    double *numbers = material->values[value];
    size_t count = take_numbers(&line, numbers, 3);
    if (!count)
        return text_take_number(&line, numbers, error);
    for (size_t i = count; i < 3; i++)
        numbers[i] = numbers[0];
    if (text_is(form, "xyz"))
        convert_xyz(numbers);
    material->has[value] = true;
    return true;
}

/* Programs add statements of their own, so any other is passed over. */
static bool read_statement(MtlLibrary *library, Text line, Model *model, Error *error) {
    Text keyword = text_take_word(&line);
    if (text_is(keyword, "newmtl"))
        ARRAY_PUSH(&library->materials, (MtlMaterial){.name = model_keep(model, text_trimmed(line))});
    if (!library->materials.count) {
        library->is_from_blender |= text_is(keyword, "#") && text_is(text_take_word(&line), "Blender");
        return true;
    }
    MtlMaterial *material = &library->materials.items[library->materials.count - 1];
    for (MtlValue value = 0; value < MTL_VALUE_COUNT; value++)
        if (text_is(keyword, VALUE_NAMES[value]))
            return read_value(material, value, line, error);
    for (size_t i = 0; i < COUNT_OF(MAP_NAMES); i++) {
        Map map = text_is(keyword, MAP_NAMES[i].name) ? read_map(line, model) : (Map){0};
        if (map.name) {
            material->maps[MAP_NAMES[i].kind] = map;
            ARRAY_PUSH(&library->images, map.name);
        }
    }
    return true;
}

bool mtl_read(MtlLibrary *library, Bytes file, Model *model, Error *error) {
    LineReader lines;
    if (!line_reader_open(&lines, file, error))
        return false;
    for (Text line; line_reader_next(&lines, &line);)
        if (!read_statement(library, line, model, error))
            return line_reader_blame(&lines, error);
    return true;
}

void mtl_clear(MtlLibrary *library) {
    free(library->materials.items);
    free((void *)library->images.items);
}
