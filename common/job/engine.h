/* What renders a job. */
#pragma once

#include "common/job/field.h"

/* ENGINE_AUTO can be asked for, but is never a job's: the client replaces it with its choice. */
typedef enum Engine { ENGINE_AUTO, ENGINE_SHEAF, ENGINE_CYCLES, ENGINE_EEVEE } Engine;

/* For a Field of VALUE_CHOICE. */
#define ENGINE_WORDS "auto|sheaf|cycles|eevee"

/* Blender's major and minor version. All zeros stands for any. */
typedef struct BlenderVersion {
    uint32_t major, minor;
} BlenderVersion;

/* What a job asks of Blender, if its engine is one of Blender's or its frames are composited. */
typedef struct BlenderNeeds {
    BlenderVersion version;
    bool scripts; /* the file's Python may run, so only a worker that allows that fits */
} BlenderNeeds;

/* BlenderVersion: "5.2" or "any". */
extern const ValueType VALUE_BLENDER_VERSION;

/* As JSON and the command line spell it. */
const char *engine_name(Engine engine);

static inline bool engine_is_blender(Engine engine) {
    return engine == ENGINE_CYCLES || engine == ENGINE_EEVEE;
}

/* Of a full version such as "5.2.1"; all zeros for text that is none. */
BlenderVersion blender_version_of(const char *full_version);

/* Whether a Blender of this full version is one that `wanted` stands for. */
bool blender_version_fits(BlenderVersion wanted, const char *full_version);

ValueText blender_version_text(BlenderVersion version);
