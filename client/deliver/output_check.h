/* Refuses an output before anything is rendered or fetched for it. */
#pragma once

#include "client/deliver/output.h"
#include "client/sheaf.h"

/* Checks that the job's frames have a path each, that what lies there may be replaced and is none of its
 * inputs, that the first can be written, and that ffmpeg can make its movies.
 * `token` is NULL for a job that is yet to be submitted. The files of one that is on a farm pass even where
 * they are read-only, since they may be kept as they are. */
bool output_check(const OutputOptions *output, const Job *job, const Hash *token, const SheafCancel *cancel,
                  Error *error);

/* Fails where the job has no frames from before denoising. `option` is the one that asks for them. */
bool output_check_raw(const Job *job, const char *option, Error *error);
