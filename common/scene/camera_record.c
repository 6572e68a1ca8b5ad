#include "common/scene/camera_record.h"

#include <math.h>
#include <string.h>

CameraRecord camera_record_of(const Camera *camera) {
    CameraRecord record = {.orthographic = camera->orthographic,
                           .half_height = camera->half_height,
                           .shift = {camera->shift[0], camera->shift[1]},
                           .lens_radius = camera->lens_radius,
                           .focus_distance = camera->focus_distance};
    memcpy(record.position, camera->position, sizeof record.position);
    memcpy(record.right, camera->right, sizeof record.right);
    memcpy(record.up, camera->up, sizeof record.up);
    memcpy(record.forward, camera->forward, sizeof record.forward);
    return record;
}

bool camera_record_read(Bytes bytes, CameraRecord *record) {
    double numbers[sizeof *record / sizeof(double)];
    if (bytes.size < sizeof numbers)
        return false;
    memcpy(numbers, bytes.data, sizeof numbers);
    memcpy(record, numbers, sizeof numbers);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (!isfinite(numbers[i]))
            return false;
    return true;
}
