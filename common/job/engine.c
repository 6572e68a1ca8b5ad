#include "common/job/engine.h"

#include <stdio.h>
#include <string.h>

#define DIGITS "0123456789"

enum { MAX_DIGITS = 3 };

const char *engine_name(Engine engine) {
    static const char *const NAMES[] = {"auto", "sheaf", "cycles", "eevee"};
    return NAMES[engine];
}

BlenderVersion blender_version_of(const char *full_version) {
    size_t major_digits = strspn(full_version, DIGITS);
    if (!major_digits || major_digits > MAX_DIGITS || full_version[major_digits] != '.')
        return (BlenderVersion){0};
    const char *minor = full_version + major_digits + 1;
    size_t minor_digits = strspn(minor, DIGITS);
    if (!minor_digits || minor_digits > MAX_DIGITS)
        return (BlenderVersion){0};
    return (BlenderVersion){strtoul(full_version, NULL, 10), strtoul(minor, NULL, 10)};
}

bool blender_version_fits(BlenderVersion wanted, const char *full_version) {
    BlenderVersion offered = blender_version_of(full_version);
    return offered.major &&
           (!wanted.major || (offered.major == wanted.major && offered.minor == wanted.minor));
}

ValueText blender_version_text(BlenderVersion version) {
    ValueText value = {"any"};
    if (version.major)
        snprintf(value.text, sizeof value.text, "%u.%u", version.major, version.minor);
    return value;
}

static bool version_parse(const Field *field, const char *text, void *value, Error *error) {
    (void)field;
    BlenderVersion version = blender_version_of(text);
    if (strcmp(blender_version_text(version).text, text) != 0)
        return error_set(error, ERROR_INPUT, "expected a major and a minor version, such as 4.5, or any");
    *(BlenderVersion *)value = version;
    return true;
}

static ValueText version_format(const Field *field, const void *value) {
    (void)field;
    return blender_version_text(*(const BlenderVersion *)value);
}

const ValueType VALUE_BLENDER_VERSION = {version_parse, version_format};
