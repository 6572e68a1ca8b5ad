/* What a scene holds, without its bulk: enough to describe it, and to check and complete a job's settings.
 * Names are printable UTF-8 shorter than NAME_SIZE, and empty where the file gives none. */
#pragma once

#include "common/base/memory.h"
#include "common/job/settings.h"

/* The default one comes first. */
typedef struct CameraSummary {
    char *name, *alias;
    bool orthographic;
    double aspect; /* width over height, or 0 where the file leaves it open */
} CameraSummary;

typedef struct AnimationSummary {
    char *name;
    double start, end; /* of its keys, in seconds */
    bool by_default; /* it drives nothing that an earlier default one does, so it plays when none is named */
} AnimationSummary;

typedef struct SceneSummary {
    uint64_t triangles, instanced_triangles; /* as stored, and as drawn */
    uint64_t curve_points;                   /* of curves and spheres, as stored */
    uint64_t meshes, instances, materials, images, texture_pixels;
    uint64_t lights;           /* punctual and area */
    double lower[3], upper[3]; /* bounds, with no animation applied; all 0 for an empty scene */
    /* A rough measure of what the punctual lamps give: to the median mesh, and to the best lit. */
    double typical_lux, peak_lux;
    bool has_world;
    double world_lux;          /* likewise, of the world in the open */
    bool camera_is_within;     /* the first camera stands within the bounds */
    double blender_lamp_scale; /* gives the lamps their brightness in Blender; 0 if they are not from there */
    ARRAY(CameraSummary) cameras;
    ARRAY(AnimationSummary) animations;
    ARRAY(char *) variants;
    ARRAY(char *) scenes;   /* of a file that may hold several, which its importer lists */
    uint32_t scene;         /* the one of those that this is */
    ARRAY(char *) warnings; /* one line each, without the file's name */
    struct json_t *camera_indices, *variant_indices; /* by name, as a job may look up each of a million */
} SceneSummary;

#define SUMMARY_NONE UINT32_MAX

/* Which animations play: one, by its index, or one of these. */
#define PLAY_DEFAULT SUMMARY_NONE
#define PLAY_NOTHING (SUMMARY_NONE - 1)

static inline bool animation_plays(const SceneSummary *summary, uint32_t animation, uint32_t playing) {
    return playing == PLAY_DEFAULT ? summary->animations.items[animation].by_default : animation == playing;
}

/* The times of the first and last keys of what plays, or both 0. */
void summary_time_range(const SceneSummary *summary, uint32_t playing, double *start, double *end);

/* Call it once the cameras and variants are all there, and before any is looked for. */
void summary_index_names(SceneSummary *summary);

/* These take a name, else an index. They fail with ERROR_INPUT and a list of what the scene has.
 * The index is SUMMARY_NONE for a view that uses none of the scene's cameras, and for an empty name. */
bool summary_find_camera(const SceneSummary *summary, const View *view, uint32_t *index, Error *error);
bool summary_find_variant(const SceneSummary *summary, const char *name, uint32_t *index, Error *error);
bool summary_find_animation(const SceneSummary *summary, const char *name, uint32_t *index, Error *error);
bool summary_find_scene(const SceneSummary *summary, const char *name, uint32_t *index, Error *error);

/* Which animations play under these settings. */
bool summary_find_playing(const SceneSummary *summary, const Settings *settings, uint32_t *playing,
                          Error *error);

/* The frames that cover the animation of that name, or for an empty name those that play by default.
 * Both are 0 where nothing moves. */
bool summary_frame_range(const SceneSummary *summary, const char *animation, double fps, int32_t *first,
                         int32_t *last, Error *error);

/* Adds the warning unless it is there already. */
void summary_warn(SceneSummary *summary, const char *format, ...) PRINTF_LIKE(2);

void summary_free(SceneSummary *summary);
