/* A job that is submitted while its scene is still being exported lacks the roots of its later snapshots.
 * An extension adds the next of them, with the assets that they are the first to need.
 *
 * Extending writes only past the ends of the job's lists, and a list that has to move leaves its old place
 * as it was until the job is freed. So another thread may go on reading the part that it was given. */
#pragma once

#include "common/job/job.h"

typedef struct Extension {
    Milestone start;     /* how many roots and assets come before it */
    Bytes roots, assets; /* hashes, end to end */
} Extension;

/* How many roots and assets the job has so far. */
Milestone job_extent(const Job *job);

/* It borrows from the job. */
Extension job_extension_between(const Job *job, Milestone start, Milestone end);

/* An extension may repeat what the job has. One that contradicts it, or leaves a gap, is ERROR_INPUT. */
bool job_check_extension(const Job *job, const Extension *extension, Error *error);

/* For one that has passed that check. */
bool job_has_extension(const Job *job, const Extension *extension);

/* Checks it, and adds what is new. */
bool job_extend(Job *job, const Extension *extension, Error *error);
