/* Which of a scene's snapshots a job renders. A scene with only one has it for every frame number. */
#pragma once

#include "client/import/importer.h"
#include "common/job/job.h"

/* NULL where the scene has none for that frame. */
const Snapshot *snapshots_find(const Bundle *bundle, int32_t number);

/* The frame numbers that have a snapshot. */
bool snapshots_list_frames(const Bundle *bundle, FrameList *frames, Error *error);

/* Fails, with ERROR_INPUT, unless each of the frames has a snapshot. */
bool snapshots_check_frames(const Bundle *bundle, const FrameList *frames, Error *error);

/* Gives a series the roots of its frames, which have passed that check. Where the source's export goes on,
 * all but the first are to come. */
void snapshots_add(Job *job, const Source *source, Series *series);
