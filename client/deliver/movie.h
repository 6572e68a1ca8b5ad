/* A job's movies, one for each shot. Their frames wait as PNG files in a hidden folder beside the first
 * movie, where an interrupted command finds them again. Each writer has a folder to itself and puts only
 * whole movies in place, so of two writers of one movie, the later one's stands. */
#pragma once

#include "client/sheaf.h"
#include "common/job/job.h"

typedef struct Movies Movies;

/* The arguments must outlast it. */
Movies *movies_open(const char *pattern, const Job *job, const SheafCancel *cancel, Error *error);

/* Without `keep_frames`, those that still wait are deleted. NULL is allowed. */
void movies_close(Movies *movies, bool keep_frames);

/* Whether ffmpeg can make every one of them. */
bool movies_check(Movies *movies, Error *error);

/* Where the frame waits. Free the path. Any thread may call this. */
char *movies_frame_path(const Movies *movies, uint32_t index);

/* Of the shot that begins at `first_index`. Its frames are deleted if that succeeds. */
bool movies_make(Movies *movies, uint32_t first_index, const char *comment, Error *error);
