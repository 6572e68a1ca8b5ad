/* The view transforms that a job's scenes bring. They lie in the job's description, not among its assets, so
 * that frames can be developed for as long as they are kept. A grade is small and often differs from scene to
 * scene, and a table is large and seldom does, so the two are listed apart, and each distinct one once. */
#pragma once

#include "common/image/look.h"

/* Every table is unpacked to be checked, so their number has a limit as well as their packed size. */
enum { JOB_MAX_VIEW_TABLES = 256, JOB_MAX_VIEW_TABLES_SIZE = 24 << 20 };

typedef struct StoredTable StoredTable;

/* Starts as {0}. */
typedef struct ViewTransforms {
    ARRAY(Grade *) grades;
    ARRAY(StoredTable *) tables;
} ViewTransforms;

/* Places in the two lists, counted from 1. Both are 0 for a scene that brings no view transform. */
typedef struct ViewTransformId {
    uint32_t grade, table;
} ViewTransformId;

void view_transforms_free(ViewTransforms *transforms);

/* All three check and copy packed forms, and fail with ERROR_INPUT. The first shares what is there already.
 */
bool view_transforms_add(ViewTransforms *transforms, Bytes grade, Bytes table, ViewTransformId *id,
                         Error *error);
bool view_transforms_append_grade(ViewTransforms *transforms, Bytes grade, Error *error);
bool view_transforms_append_table(ViewTransforms *transforms, Bytes table, Error *error);

bool view_transforms_have(const ViewTransforms *transforms, ViewTransformId id);

Bytes stored_table_packed(const StoredTable *table);

/* A table stays packed until the first call, as a coordinator holds many jobs that nobody looks at. Any
 * thread may call this. */
const ViewTable *stored_table_unpacked(StoredTable *table);
