#include "client/import/survey.h"

#include "client/import/sheaf/sheaf_file.h"
#include "common/scene/format/reader.h"
#include "common/scene/load.h"
#include "common/scene/overview.h"

typedef struct Survey {
    Settings settings;
    bool uses_default_camera, uses_own_cameras;
    bool needs_bounds;
    bool has_camera, has_lamp, may_have_lamp; /* in any snapshot */
    Scene *last; /* held while the next is loaded, so that what they share is decoded once */
    Overview *overview;
} Survey;

/* Only a .sheaf file has several: the user's own, or one that Blender has exported. */
static bool visit_snapshots(const Source *source, SnapshotVisitor *visit, Survey *survey, Error *error) {
    bool valid = sheaf_file_visit(source->snapshots, visit, survey, error);
    scene_free(survey->last);
    survey->last = NULL;
    return scene_files_check_unchanged(source->files, error) && valid;
}

/* A SnapshotVisitor that learns what the nodes alone can tell. */
static bool skim(void *context, int32_t frame, Bytes root, AssetReader *reader, void *file, Error *error) {
    (void)frame;
    Survey *survey = context;
    NodeReader nodes;
    bool valid = node_reader_open(&nodes, root, reader, file, error);
    const SceneNode *scene = &nodes.scene;
    if (valid) {
        survey->has_camera |= scene->cameras.count > 0;
        survey->may_have_lamp |= scene->lamps.count > 0;
        for (size_t i = 0; i < scene->materials.count; i++)
            survey->may_have_lamp |= scene->materials.items[i].area_lamp;
        survey->needs_bounds |= survey->uses_default_camera && !scene->cameras.count;
        for (size_t i = 0; i < scene->cameras.count && survey->uses_own_cameras; i++)
            survey->needs_bounds |= !survey->settings.focus && scene->cameras.items[i].lens_radius > 0 &&
                                    !scene->cameras.items[i].focus_distance;
    }
    node_reader_close(&nodes);
    return valid;
}

static bool load(void *context, int32_t frame, Bytes root, AssetReader *reader, void *file, Error *error) {
    (void)frame;
    Survey *survey = context;
    Scene *scene = scene_load_without_pixels(root, reader, file, error);
    scene_free(survey->last);
    survey->last = scene;
    return scene;
}

static bool measure(void *context, int32_t frame, Bytes root, AssetReader *reader, void *file, Error *error) {
    Survey *survey = context;
    if (survey->has_lamp && !survey->needs_bounds)
        return true;
    if (!load(survey, frame, root, reader, file, error))
        return false;
    survey->has_camera |= scene_summary(survey->last)->cameras.count > 0;
    survey->has_lamp |= scene_summary(survey->last)->lights > 0;
    return !survey->needs_bounds ||
           overview_add_bounds(survey->overview, survey->last, &survey->settings, frame, error);
}

bool survey_needs_bounds(const Settings *settings, const View *views, size_t view_count) {
    bool needed = settings->ground || settings->turntable || (settings->fstop && !settings->focus);
    for (size_t i = 0; i < view_count; i++)
        needed |= views[i].kind == VIEW_AUTOMATIC || views[i].kind == VIEW_RELATIVE_POSE;
    return needed;
}

bool survey_overview(const Source *source, const Settings *settings, double fps, const View *views,
                     size_t view_count, Overview *overview, Error *error) {
    if (source->bundle->snapshots.count == 1)
        return true;
    Survey survey = {*settings, .has_lamp = source->bundle->summary->lights > 0, .overview = overview};
    survey.settings.fps = fps;
    survey.needs_bounds = survey_needs_bounds(settings, views, view_count);
    for (const View *view = views; view < views + view_count; view++) {
        survey.uses_default_camera |= view->kind == VIEW_DEFAULT;
        survey.uses_own_cameras |= view->kind == VIEW_DEFAULT || view->kind == VIEW_CAMERA;
    }
    if (!survey.needs_bounds && !visit_snapshots(source, skim, &survey, error))
        return false;
    bool seeks_lamp = settings->environment == ENVIRONMENT_DEFAULT && survey.has_camera &&
                      survey.may_have_lamp && !survey.has_lamp;
    if ((survey.needs_bounds || seeks_lamp) && !visit_snapshots(source, measure, &survey, error))
        return false;
    overview->is_set = true;
    overview->lights_itself = survey.has_lamp && survey.has_camera;
    return true;
}

bool survey_check(const Source *source, Error *error) {
    return source->bundle->snapshots.count == 1 || visit_snapshots(source, load, &(Survey){0}, error);
}
