/* Blender keeps a lamp's power in single precision, and the exporter converts it in double. So undoing the
 * right conversion gives a number that single precision holds exactly, and undoing a wrong one all but never
 * does. */
#include "client/import/gltf/blender_lamps.h"

#include <math.h>
#include <string.h>

#define LUMENS_PER_WATT 683.0
#define SPHERE (4 * M_PI) /* in steradians */

/* What one of the exporter's lighting modes multiplies Blender's numbers by. */
typedef struct Mode {
    double sun, point;
} Mode;

static const Mode STANDARD = {LUMENS_PER_WATT, LUMENS_PER_WATT / SPHERE}, UNITLESS = {1, 1 / SPHERE},
                  RAW = {1, 1};

static bool is_sun(const json_t *lamp) {
    const char *type = json_string_value(json_object_get(lamp, "type"));
    return type && strcmp(type, "directional") == 0;
}

static size_t count_suns(const json_t *lamps) {
    size_t suns = 0;
    for (size_t i = 0; i < json_array_size(lamps); i++)
        suns += is_sun(json_array_get(lamps, i));
    return suns;
}

/* Lamps that are off fit every mode, so one at least must be on. */
static bool fits(const json_t *lamps, Mode mode) {
    double total = 0;
    for (size_t i = 0; i < json_array_size(lamps); i++) {
        const json_t *lamp = json_array_get(lamps, i);
        double power =
            json_number_value(json_object_get(lamp, "intensity")) / (is_sun(lamp) ? mode.sun : mode.point);
        if (!(power < 1e30 && fabs(power - (float)power) <= 1e-13 * power))
            return false;
        total += power;
    }
    return total > 0;
}

static bool is_from_blender(const Document *document) {
    static const char EXPORTER[] = "Khronos glTF Blender I/O";
    const json_t *asset = json_object_get(document->root, "asset");
    const char *generator = json_string_value(json_object_get(asset, "generator"));
    return generator && strncmp(generator, EXPORTER, strlen(EXPORTER)) == 0;
}

/* The lamp's own intensity is that of one of the frames. If a key has that very number, the two agree. */
double blender_key_scale(const Document *document, const json_t *lamp, const float *keys, size_t count) {
    double intensity = json_number_value(json_object_get(lamp, "intensity"));
    for (size_t i = 0; i < count; i++)
        if (fabs(keys[i] - intensity) < 1e-6 * intensity)
            return 1;
    return is_from_blender(document) && !is_sun(lamp) ? 1 / SPHERE : 1;
}

double blender_lamp_scale(const Document *document) {
    const json_t *root = document->root;
    const json_t *lamps = json_object_get(
        json_object_get(json_object_get(root, "extensions"), "KHR_lights_punctual"), "lights");
    size_t suns = count_suns(lamps), points = json_array_size(lamps) - suns;
    /* An optimiser puts its own name in the file, but a point lamp's number still gives the exporter away. */
    if (!is_from_blender(document))
        return points && fits(lamps, STANDARD) ? 1 / LUMENS_PER_WATT : 0;
    if (fits(lamps, STANDARD))
        return 1 / LUMENS_PER_WATT;
    if (fits(lamps, UNITLESS))
        return 1;
    /* The only mode before version 3.4. Its suns are right as they are, and one scale cannot suit both. */
    if (fits(lamps, RAW))
        return suns ? 1 : 1 / SPHERE;
    /* A lamp's own exposure or nodes have gone into its number. This mode is the default. */
    return 1 / LUMENS_PER_WATT;
}
