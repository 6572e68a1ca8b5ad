/* OUT: the path of each frame's file. "####" and "%04d" stand for the frame's number, and "{scene}",
 * "{folder}", "{camera}" and "{variant}" for its names. A name is made safe first: it never holds a slash or
 * begins with a dot, so it cannot lead out of the folder that the pattern gives. */
#pragma once

#include "common/job/job.h"

/* Free the path. */
char *pattern_path(const char *pattern, const Job *job, uint32_t index);

/* Where --keep-raw writes, beside `path`. Free it. */
char *pattern_raw_path(const char *path);

/* Refuses unknown placeholders, and a pattern that gives two of the job's frames one path. With
 * `numbers_share`, the frames of one shot go into one file, as those of a movie do. With `raw_too`, each has
 * a second file. */
bool pattern_check(const char *pattern, const Job *job, bool numbers_share, bool raw_too, Error *error);

/* What "{camera}" and "{variant}" stand for, before they are made safe. */
const char *shot_camera_label(const Shot *shot);
const char *shot_variant_label(const Shot *shot);
