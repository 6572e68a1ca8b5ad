/* What the files of a job's frames hold. The frames of a job that has been refined differ in this: some have
 * the new count of samples, and the others whichever count they last finished. Starts as {0}. */
#pragma once

#include "coordinator/schedule/run_set.h"

/* Whether a frame's final picture is there, and in which file. The store holds these numbers. */
typedef enum Finish {
    FINISH_NONE,    /* it has only its raw file, which is final only if its job needs no lease on a host */
    FINISH_ON_HOST, /* it has been denoised or composited, into a second file */
    FINISH_AS_RAW,  /* its raw file is final, whatever its job's other frames need */
} Finish;

/* Frames whose files are alike. */
typedef struct FrameGroup {
    uint32_t samples;
    Finish finish;
    RunSet frames;
} FrameGroup;

/* A frame is in one group at most. There is a group or two for each refinement, so few in all. */
typedef ARRAY(FrameGroup) StoredFrames;

void stored_frames_set(StoredFrames *stored, Run frames, uint32_t samples, Finish finish);
void stored_frames_remove(StoredFrames *stored, Run frames);
void stored_frames_clear(StoredFrames *stored);

/* NULL, and 0, for a frame that has no file. */
const FrameGroup *stored_frames_find(const StoredFrames *stored, uint32_t frame);
uint32_t stored_frames_samples(const StoredFrames *stored, uint32_t frame);

/* The samples that all of a job's `frame_count` frames have, at the least. */
uint32_t stored_frames_min_samples(const StoredFrames *stored, uint32_t frame_count);

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define STORED_FRAMES_FOREACH(stored, group) \
    for (FrameGroup *group = (stored)->items; group && group < (stored)->items + (stored)->count; group++)
/* NOLINTEND(bugprone-macro-parentheses) */
