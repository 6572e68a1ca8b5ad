/* What every importer takes and gives. A new format needs a function here, and a row in source.c's table. */
#pragma once

#include "client/import/bundle.h"
#include "common/job/settings.h"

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
    Bundle *bundle;           /* the scene in Sheaf's format */
    SourceDefaults *defaults; /* NULL where the format has none */
} Source;

/* Gives the source its bundle, and its defaults if it has any. It opens no file but through `source->files`,
 * which has the scene's own as its first. Its error does not name the scene. Any thread may call it. */
typedef bool Importer(Source *source, const char *path, const SourceOptions *options, Error *error);

Importer import_gltf, import_sheaf, import_blend, import_with_assimp;
