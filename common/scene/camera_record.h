/* A frame's camera as a worker reports it, and as the coordinator keeps it beside the frame, so that
 * --metadata needs no scene. It is little-endian doubles. Farm directories hold it: a member may be added at
 * the end, but none may move. */
#pragma once

#include "common/scene/pose.h"

typedef struct CameraRecord {
    double position[3], right[3], up[3], forward[3];
    double orthographic; /* 0 or 1 */
    double half_height, shift[2], lens_radius, focus_distance;
} CameraRecord;

CameraRecord camera_record_of(const Camera *camera);

/* False unless the bytes are a record of finite numbers. */
bool camera_record_read(Bytes bytes, CameraRecord *record);
