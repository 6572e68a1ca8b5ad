/* What every importer takes and gives. A new format needs a function here, and a row in source.c's table. */
#pragma once

#include "client/import/bundle.h"
#include "client/import/texture_search.h"
#include "common/job/engine.h"
#include "common/job/settings.h"

typedef struct SourceOptions {
    bool z_up; /* --up z: the +Z of an OBJ, FBX, PLY or STL file is up */
    Strings asset_roots;
    const char *archive; /* the folder into which the scene has been unpacked, or NULL */
    bool allow_missing;
    Strings variants;  /* as --variant has them */
    double fps;        /* 0 unless --fps is given */
    const char *scene; /* NULL for the file's own choice */

    /* The rest is for a .blend. */
    Engine engine;
    const char *view_layer; /* NULL for the file's own choice */
    const char *frames;     /* as --frames has it; NULL for the file's current frame */
    const double *shutter;  /* in place of the file's motion blur; may be NULL */
    bool allow_scripts;
    bool in_parts; /* an export may return with its first frame, and go on */
    Strings given; /* the names of the options that override the file's settings on a worker */
} SourceOptions;

/* The settings that a .blend carries. Options override them. Its cameras are in the bundle's summary. */
typedef struct SourceDefaults {
    uint32_t width, height; /* of the picture: after the percentage, and the crop to its render region */
    Region region; /* a render region that it is not cropped to, outside which it is empty; or none */
    double fps;
    int32_t frame;                   /* the current one, for a still */
    int32_t first_frame, last_frame; /* for --frames all */
    uint32_t frame_step;
    bool transparent;
    uint32_t samples, seed;
    double noise_threshold; /* 0 takes every sample */
    uint32_t min_samples;
    bool denoise;
    DenoiserSettings denoiser;
    Sampling sampling;
    Bytes grade, view_table; /* its colour management, packed as common/image/grade.h and view_table.h say */
} SourceDefaults;

typedef ARRAY(char *) Lines; /* each printable, and without the file's name */

/* What Blender said of a .blend. */
typedef struct BlendFacts {
    BlenderVersion version; /* of the Blender that read it */
    /* What Sheaf's engine is not known to match, by the user's own names. Under `auto` these sent the job to
     * Blender, and under ENGINE_SHEAF they are what the picture loses. None where Blender was asked for. */
    Lines findings;
    char *engine_note; /* NULL, or a line that says that a file which is set to EEVEE is path traced */
    char *scene;       /* the one that is rendered */
    Lines scenes, view_layers;       /* all of the file's, and all of that scene's */
    bool may_split, needs_finishing; /* as a Series has them */
    bool composites;                 /* Blender is to composite what Sheaf's engine renders */
    uint32_t passes;                 /* for that, as a Compositing has them */
    bool needs_scripts;              /* only ever true where scripts are allowed */
    size_t file_count;               /* of a project, the .blend included */
    char *refusal;                   /* where the import has failed on Blender's export: a finding */
} BlendFacts;

typedef struct Ongoing Ongoing;

typedef struct Source {
    SceneFiles *files;
    TextureSearch *textures; /* only while the importer runs */
    Engine engine;           /* never ENGINE_AUTO */
    Bundle *bundle; /* the scene in Sheaf's format. For Blender it is a project, as common/scene/project.h has
                       it, and its summary has only cameras and warnings. */
    Bundle *project; /* of a .blend that Sheaf's engine renders and Blender composites; else NULL */
    InputFile
        *snapshots; /* the .sheaf file that the bundle came from, which may have no name left; or NULL */
    double fps;     /* the rate of a file that has one but no `defaults`; else 0 */
    bool holds_one_variant;   /* the first of the options', so that any other needs a source of its own */
    SourceDefaults *defaults; /* NULL where the format has none */
    BlendFacts *blend;        /* NULL but for a .blend */
    Ongoing *ongoing; /* NULL unless the bundle has only the first of the snapshots that this is exporting */
} Source;

/* Gives the source its bundle, and its defaults if it has any. It opens no file but through `source->files`,
 * which has the scene's own as its first, and finds images through `source->textures`. Its error does not
 * name the scene. Any thread may call it. */
typedef bool Importer(Source *source, const char *path, const SourceOptions *options, Error *error);

Importer import_gltf, import_sheaf, import_blend, import_fbx, import_collada, import_3mf, import_usd;
Importer import_obj, import_ply,
    import_stl; /* these are for isolation.h, and leave their bundles unchecked */
