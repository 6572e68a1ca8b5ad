/* The materials of one .mtl file, as it words them: Ramey, Rose and Tyerman, "MTL material format", 1995,
 * with Exocortex's statements for PBR. mtl_surface.h says what they mean. */
#pragma once

#include "client/import/mesh/model.h"

typedef enum MtlValue {
    MTL_KA,
    MTL_KD,
    MTL_KS,
    MTL_KE,
    MTL_TF,
    MTL_NS,
    MTL_NI,
    MTL_D,
    MTL_TR,
    MTL_ILLUM,
    MTL_PR,
    MTL_PM,
    MTL_PS,
    MTL_PC,
    MTL_PCR,
    MTL_ANISO,
    MTL_ANISOR,
    MTL_VALUE_COUNT,
} MtlValue;

/* The maps whose meaning depends on the writer follow those of MapKind. */
enum { MTL_MAP_NS = MAP_KIND_COUNT, MTL_MAP_REFL, MTL_MAP_UNUSED, MTL_MAP_COUNT };

typedef struct MtlMaterial {
    const char *name; /* as it is spelt, in whatever encoding */
    bool has[MTL_VALUE_COUNT];
    double values[MTL_VALUE_COUNT][3]; /* a single number stands in all three */
    Map maps[MTL_MAP_COUNT];
} MtlMaterial;

typedef struct MtlLibrary {
    ARRAY(MtlMaterial) materials;
    ARRAY(const char *) images; /* all that it names, be they rendered or not */
    bool is_from_blender;
} MtlLibrary;

/* Start from {0}, and clear it whether or not this succeeds. The model keeps the strings. */
bool mtl_read(MtlLibrary *library, Bytes file, Model *model, Error *error);
void mtl_clear(MtlLibrary *library);

/* For the rest of a line that names files. A name may hold " #", as in "Material #25.png", so a comment
 * begins only after an extension. */
Text mtl_without_comment(Text names);
