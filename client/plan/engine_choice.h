/* One engine renders a whole job. Each scene comes from its importer with the engine that it needs, and this
 * makes a job's engine of those, with what the job asks of Blender and the lines that explain the choice. */
#pragma once

#include "client/import/source.h"
#include "common/job/job.h"

/* Stands before each thing that a picture loses under `--engine sheaf`. */
#define ENGINE_LOSS "not as in Blender: "

/* What a job's scenes have needed so far. It starts as {0}. */
typedef struct EngineChoice {
    const char *first_path, *first_other_format; /* of the scenes so far, and of those that are no .blend */
    Engine engine;
    size_t reasons, notes; /* those that the job has no room for included */
    bool composites;       /* Blender does, for some scene on Sheaf's engine */
    bool cycles_would_do;  /* for the scenes so far, though the latest could not be admitted */
} EngineChoice;

/* source_open, which also fails where the options ask for what only a .blend has. With `all_to_cycles`, a
 * .blend that Sheaf's engine could render is opened for Cycles. Any thread may call this. */
Source *engine_open_source(const char *path, const SourceOptions *options, bool all_to_cycles, Error *error);

/* Fails, with ERROR_INPUT, where the scene needs another engine than those before it. `path` must outlive the
 * choice. */
bool engine_choice_admit(EngineChoice *choice, const char *path, const Source *source, Error *error);

/* Gives the job the engine, the needs and the lines of a scene that has been admitted. The lines begin with
 * `label`, unless that is NULL. */
void engine_choice_record(EngineChoice *choice, Job *job, const char *label, const Source *source);

/* Once all scenes are in: ends a list that is full with a count of the rest, and logs the choice. */
void engine_choice_finish(const EngineChoice *choice, Job *job, bool has_blend);

/* For a job under `--engine sheaf` whose file is set to denoise, where nothing can. It tells the user. */
void engine_drop_denoiser(Job *job);

/* Likewise for one whose files composite, where no Blender can. */
void engine_drop_compositor(Job *job);
