#include "client/plan/views.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

#include "client/import/input.h"

#define POSE_HINT "A pose has \"eye\": [X, Y, Z], and may have \"target\", \"fov\" and \"relative\""

static bool check_keys(json_t *pose, Error *error) {
    static const char *const KEYS[] = {"name", "eye", "target", "fov", "relative"};
    const char *key;
    json_t *value;
    json_object_foreach(pose, key, value) {
        size_t known = 0;
        while (known < COUNT_OF(KEYS) && strcmp(key, KEYS[known]) != 0)
            known++;
        if (known == COUNT_OF(KEYS))
            return error_set(error, ERROR_INPUT, "\"%.60s\" is unknown. " POSE_HINT, key);
    }
    return true;
}

static bool read_pose(json_t *pose, const char *name, View *view, Error *error) {
    int relative = false;
    json_error_t problem;
    double *eye = view->eye, *target = view->target;
    if (json_unpack_ex(pose, &problem, JSON_STRICT, "{s?s s:[FFF] s?[FFF] s?F s?b}", "name", &name, "eye",
                       eye, eye + 1, eye + 2, "target", target, target + 1, target + 2, "fov", &view->fov,
                       "relative", &relative) != 0)
        return error_set(error, ERROR_INPUT, "%s. " POSE_HINT, problem.text);
    for (int axis = 0; axis < 3; axis++)
        if (fmax(fabs(eye[axis]), fabs(target[axis])) > VIEW_MAX_DISTANCE)
            return error_set(error, ERROR_INPUT, "coordinates lie within %g of 0", VIEW_MAX_DISTANCE);
    view->kind = relative ? VIEW_RELATIVE_POSE : VIEW_POSE;
    return VALUE_NAME.parse(NULL, name, view->name, error) && view_check(view, error);
}

static bool add_pose(json_t *pose, const char *name, double default_fov, Views *views, Error *error) {
    View view = {.fov = default_fov};
    if (!check_keys(pose, error) || !read_pose(pose, name, &view, error))
        return error_prefix(error, "view '%.60s'", name);
    ARRAY_PUSH(views, view);
    return true;
}

static bool add_poses(json_t *poses, double default_fov, Views *views, Error *error) {
    const char *name;
    size_t index;
    json_t *pose;
    json_object_foreach(poses, name, pose) {
        if (!add_pose(pose, name, default_fov, views, error))
            return false;
    }
    json_array_foreach(poses, index, pose) {
        if (!add_pose(pose, numbers_format(&(double){index}, 1, ',').text, default_fov, views, error))
            return false;
    }
    return json_object_size(poses) || json_array_size(poses) || error_set(error, ERROR_INPUT, "has no views");
}

bool views_read(const char *path, double default_fov, Views *views, Hashes *inputs, Error *error) {
    Bytes file;
    if (!input_read(path, &file, error))
        return false;
    Bytes text = without_byte_order_mark(file);
    json_error_t problem;
    json_t *poses = json_loadb((const char *)text.data, text.size, JSON_REJECT_DUPLICATES, &problem);
    ARRAY_PUSH(inputs, input_fingerprint(file));
    input_free(file);
    if (!poses)
        return error_set(error, ERROR_INPUT, "%s:%d: not JSON in UTF-8: %s", path, problem.line,
                         problem.text);
    bool valid = add_poses(poses, default_fov, views, error) || error_prefix(error, "%s", path);
    json_decref(poses);
    return valid;
}
