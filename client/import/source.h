/* A user's scene file, of any format that Sheaf reads, checked and made ready to send.
 * What is not glTF is converted first, by a child process, in a temporary folder that is gone on return.
 * Errors name the file and the place in it. They are of kind ERROR_INPUT where the file is at fault. */
#pragma once

#include "common/job/settings.h"
#include "common/scene/bundle.h"

typedef struct SourceOptions {
    bool z_up; /* --up z: the +Z of an OBJ, FBX, PLY or STL file is up */
    bool bake; /* --bake: bake a .blend's procedural textures */
    Strings asset_roots;
} SourceOptions;

/* The settings that a .blend carries. Options override them. */
typedef struct SourceDefaults {
    uint32_t width, height;
    double fps;
    int32_t frame;                   /* the current one, for a still */
    int32_t first_frame, last_frame; /* for --frames all */
    bool transparent;
    Sampling sampling;
    Bytes world; /* an EXR file to use as the environment map, at strength 1; black where there is no world */
    Bytes grade, view_table; /* its colour management, packed as common/image/grade.h and view_table.h say */
} SourceDefaults;

typedef struct Source {
    SceneFiles *files;
    Bundle *bundle;           /* with the conversion's warnings and inputs too */
    SourceDefaults *defaults; /* NULL where the format has none */
} Source;

Source *source_open(const char *path, const SourceOptions *options, Error *error);
void source_free(Source *source);

/* A path in TMPDIR, for mkdtemp or mkstemp. Free it. */
char *temporary_template(void);
