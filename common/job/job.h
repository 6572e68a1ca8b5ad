/* What a job renders, as the client describes it and the coordinator stores it.
 *
 * Frames are computed, never listed. A job is a list of series; a series is one scene from each of some
 * views, in each of some variants, at each of some frame numbers. Frame indices count from 0 through the
 * series in order, the number changing fastest and the variant, which costs a worker most to change, slowest.
 * A scene is one root for all frame numbers, or a snapshot for each (docs/scene-format.md).
 * The frames of a series share a size, a region, a rate, a sample count, a world, a Sampling and a light
 * scale, which may differ from those of the next; every other setting, the engine included, holds for the
 * whole job.
 *
 * Assets are listed in the order in which frames first need them, and are sent in that order. So the frames
 * that can be rendered during an upload are always the job's first, and milestones say how many. A job of one
 * scene may even begin before its later snapshots are known: see job_extension.h.
 *
 * The encoded forms are msgpack maps whose unknown keys are ignored. Farm directories hold them, so every
 * release must read those of the ones before. Decoding checks every limit: its errors are ERROR_INPUT. */
#pragma once

#include "common/job/film_layout.h"
#include "common/job/frame_list.h"
#include "common/job/look_table.h"
#include "common/job/settings.h"
#include "common/job/view_transforms.h"

enum {
    JOB_MAX_ENCODED_SIZE = 900 << 20, /* within the 10^9 bytes that SQLite lets a row have */
    JOB_MAX_TAGS = 32,
    JOB_MAX_ENGINE_LINES = 100, /* of each kind; every status of the job repeats them */
    PRIORITY_DEFAULT = 50,
    PRIORITY_MAX = 100,
};

typedef struct Name {
    char text[NAME_SIZE]; /* printable UTF-8 */
} Name;

typedef ARRAY(Name) Names;
typedef ARRAY(View) Views;

typedef struct Series {
    Hash scene; /* its root; of snapshots the first, which stands for them all in scheduling */
    Name name;  /* of the scene, for people and for file names */
    uint32_t width, height;
    Region region;           /* the scene's own, for a job that names none; or of width 0 */
    uint32_t samples;        /* the scene's own, which count only where they are more than the job's */
    bool may_split;          /* for Blender: bands of a frame give the same picture as the whole */
    bool needs_finishing;    /* for Blender: a frame that was made of bands needs a lease to composite it */
    Compositing compositing; /* for Sheaf's engine */
    double fps;
    Hash world;       /* the scene's own environment map, for a job that names none; or all zeros */
    bool transparent; /* the scene's own wish */
    ViewTransformId view_transform;        /* the scene's own */
    double exposure;                       /* that its lamps call for, in stops */
    uint32_t own_settings;                 /* as job_add_own_settings gives it */
    uint32_t first_view, view_count;       /* among the job's views, which series may share */
    uint32_t first_variant, variant_count; /* likewise; both counts are at least 1 */
    FrameList frames;
    uint32_t snapshots; /* 0, or one more than the place in the job's list of a root for each of `frames` */
    Overview overview;  /* of all the scene's snapshots, even those that the job leaves out */
    Name folder;        /* the one that the scene's file lay in, for file names */
    uint32_t first_frame, frame_count; /* indices in the job; job_seal sets them */
} Series;

/* The job's first `frames` frames need no more than its first `assets` assets. */
typedef struct Milestone {
    uint32_t frames, assets;
} Milestone;

typedef struct Job {
    Name name, submitter;
    uint32_t priority; /* as submitted */
    Names tags;
    Settings settings; /* its size and rate are the first series' */
    Look look;         /* as submitted; job_look gives a frame's */
    ViewTransforms view_transforms;
    ARRAY(Settings) own_settings; /* of some scenes; only their sampling and light scale count */
    ARRAY(Series) series;
    Views views;
    Names variants;             /* an empty one is the default materials */
    Hashes snapshots;           /* roots, which series may share */
    uint32_t snapshots_to_come; /* so many of the last are not known yet, and all zeros */
    Hash origin; /* for a job with some to come: stands for the command and files that give them; or zeros */
    Hashes assets; /* every file that a frame needs: roots, what they name, the environment map */
    ARRAY(Milestone) milestones; /* rising in both counts, and short of the job's own */
    Hashes inputs;               /* sorted fingerprints of the user's files that no output may replace */
    Names left_out;       /* a line for each scene that the client could not read: the job ends as failed */
    Names engine_reasons; /* what sent it to Blender, in the user's own names */
    Names
        engine_notes; /* what else the user should know of the engine, as that an EEVEE file is path traced */
    uint32_t frame_count;       /* job_seal sets it */
    uint32_t composited_series; /* and this count of those that Blender composites for Sheaf's engine */
    ARRAY(void *) outgrown;     /* the places that its lists had before it was extended */
} Job;

/* All that a worker needs to know of one frame. A plain value. */
typedef struct Frame {
    Settings settings;
    Shot shot;
    int32_t number;
    bool needs_finishing; /* its series' */
} Frame;

/* Default settings and priority, and no series. */
Job *job_new(void);
void job_free(Job *job);

/* For a series that differs from the job's settings in these: gives one more than their place in the job's
 * list, where series share them, or 0 where they are the job's own after all. */
uint32_t job_add_own_settings(Job *job, const Sampling *sampling, double light_scale);

/* Checks a job whose fields have been filled in, and counts its frames. */
bool job_seal(Job *job, Error *error);

/* These take a sealed job and an index below its frame count. */
const Series *job_series(const Job *job, uint32_t index);
Frame job_frame(const Job *job, uint32_t index);

/* The job's samples, or the series' own if those are more. A batch whose scenes differ gives the job the
 * fewest, and a refinement raises that floor. */
uint32_t series_samples(const Job *job, const Series *series);

FilmLayout series_layout(const Job *job, const Series *series);

/* Blender takes all of a frame's samples in one pass, and runs its own denoiser. */
static inline bool job_is_for_blender(const Job *job) {
    return engine_is_blender(job->settings.engine);
}

/* To render or to composite. Only the frames of such a job have attachments. */
static inline bool job_uses_blender(const Job *job) {
    return job_is_for_blender(job) || job->composited_series;
}

static inline bool series_uses_blender(const Job *job, const Series *series) {
    return job_is_for_blender(job) || compositing_is_on(&series->compositing);
}

/* Sheaf's own. Blender denoises the frames that it composites. */
static inline bool job_needs_denoiser(const Job *job) {
    return job->settings.denoise && !job_is_for_blender(job) && job->composited_series < job->series.count;
}

/* How many of a sealed job's frames have their roots, and need no more than its first `asset_count` assets.
 */
uint32_t job_frames_supplied(const Job *job, size_t asset_count);

/* The look that was chosen, as it applies to one frame: TONE_MAP_FILE gains the view transform of that
 * frame's scene, or else becomes TONE_MAP_NEUTRAL. It lasts as long as the job. Any thread may call this. */
Look job_look(const Job *job, uint32_t index, const Look *chosen);

/* Free what the encoders return with free(). A decoded job is sealed. */
uint8_t *job_encode(const Job *job, size_t *size);
Job *job_decode(Bytes bytes, Error *error);
uint8_t *frame_encode(const Frame *frame, size_t *size);
bool frame_decode(Bytes bytes, Frame *frame, Error *error);

/* Fails if the text is too long or is not printable. `what` names it in the message. */
bool name_set(Name *name, const char *text, const char *what, Error *error);
