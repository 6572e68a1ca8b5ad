#include "common/job/job.h"

#include <string.h>

_Static_assert(sizeof(Name) == sizeof(ValueText), "VALUE_NAME fills a Name");

bool name_set(Name *name, const char *text, const char *what, Error *error) {
    return VALUE_NAME.parse(NULL, text, name, error) || error_prefix(error, "%s '%.60s'", what, text);
}

Job *job_new(void) {
    Job *job = NEW(Job);
    job->priority = PRIORITY_DEFAULT;
    job->settings = settings_default();
    return job;
}

void job_free(Job *job) {
    if (!job)
        return;
    for (size_t i = 0; i < job->series.count; i++)
        frame_list_free(&job->series.items[i].frames);
    view_transforms_free(&job->view_transforms);
    free(job->tags.items);
    free(job->series.items);
    free(job->views.items);
    free(job->own_settings.items);
    free(job->variants.items);
    free(job->snapshots.items);
    free(job->assets.items);
    free(job->milestones.items);
    free(job->inputs.items);
    free(job->left_out.items);
    free(job->engine_reasons.items);
    free(job->engine_notes.items);
    for (size_t i = 0; i < job->outgrown.count; i++)
        free(job->outgrown.items[i]);
    free((void *)job->outgrown.items);
    free(job);
}

static bool settings_have(const Settings *settings, const Sampling *sampling, double light_scale) {
    const Sampling *own = &settings->sampling;
    bool same = settings->light_scale == light_scale && own->bounces == sampling->bounces &&
                own->filter == sampling->filter && own->filter_width == sampling->filter_width;
    for (size_t i = 0; i < COUNT_OF(own->bounces_by_kind); i++)
        same &= own->bounces_by_kind[i] == sampling->bounces_by_kind[i];
    for (size_t i = 0; i < COUNT_OF(own->cycles_clamp); i++)
        same &= own->cycles_clamp[i] == sampling->cycles_clamp[i];
    return same;
}

uint32_t job_add_own_settings(Job *job, const Sampling *sampling, double light_scale) {
    enum { RECENT = 64 }; /* so many are searched, which keeps a batch of any size linear */
    if (settings_have(&job->settings, sampling, light_scale))
        return 0;
    for (size_t place = job->own_settings.count; place && place + RECENT > job->own_settings.count; place--)
        if (settings_have(&job->own_settings.items[place - 1], sampling, light_scale))
            return (uint32_t)place;
    Settings settings = settings_default();
    settings.sampling = *sampling;
    settings.light_scale = light_scale;
    ARRAY_PUSH(&job->own_settings, settings);
    return (uint32_t)job->own_settings.count;
}

uint32_t series_samples(const Job *job, const Series *series) {
    return series->samples > job->settings.samples ? series->samples : job->settings.samples;
}

static Region series_region(const Job *job, const Series *series) {
    return job->settings.region.width ? job->settings.region : series->region;
}

FilmLayout series_layout(const Job *job, const Series *series) {
    return film_layout(&(Settings){.width = series->width,
                                   .height = series->height,
                                   .region = series_region(job, series),
                                   .aovs = job->settings.aovs,
                                   .denoise = job->settings.denoise,
                                   .engine = job->settings.engine,
                                   .compositing = series->compositing});
}

static Settings series_settings(const Job *job, const Series *series) {
    Settings settings = job->settings;
    settings.width = series->width;
    settings.height = series->height;
    settings.region = series_region(job, series);
    settings.samples = series_samples(job, series);
    settings.fps = series->fps;
    settings.transparent |= series->transparent;
    settings.compositing = series->compositing;
    if (series->own_settings) {
        settings.sampling = job->own_settings.items[series->own_settings - 1].sampling;
        settings.light_scale = job->own_settings.items[series->own_settings - 1].light_scale;
    }
    if (settings.environment == ENVIRONMENT_DEFAULT && !hash_equal(&series->world, &(Hash){0})) {
        settings.environment = ENVIRONMENT_MAP;
        settings.environment_map = series->world;
    }
    return settings;
}

static bool is_run_of(uint64_t first, uint64_t count, size_t total) {
    return count && first + count <= total;
}

static bool seal_series(Job *job, Series *series, Error *error) {
    if (!is_run_of(series->first_view, series->view_count, job->views.count) ||
        !is_run_of(series->first_variant, series->variant_count, job->variants.count) ||
        !series->frames.count)
        return error_set(error, ERROR_INPUT, "a series lacks its views, variants or frames");
    if (series->snapshots && !is_run_of(series->snapshots - 1, series->frames.count, job->snapshots.count))
        return error_set(error, ERROR_INPUT, "a series lacks its snapshots");
    if (!view_transforms_have(&job->view_transforms, series->view_transform))
        return error_set(error, ERROR_INPUT, "a series lacks its view transform");
    if (series->own_settings > job->own_settings.count)
        return error_set(error, ERROR_INPUT, "a series lacks its settings");
    if (!series->width || !series->height || (uint64_t)series->width * series->height > FRAME_MAX_PIXELS)
        return error_set(error, ERROR_INPUT, "a frame has from 1 to %d pixels", FRAME_MAX_PIXELS);
    bool is_composited = compositing_is_on(&series->compositing);
    if (is_composited ? job_is_for_blender(job) : series->compositing.passes)
        return error_set(error, ERROR_INPUT,
                         "only Sheaf's engine has a project to composite, and passes for it");
    job->composited_series += is_composited;
    double count = (double)series->view_count * series->variant_count * series->frames.count;
    if (job->frame_count + count > JOB_MAX_FRAMES)
        return error_set(error, ERROR_INPUT, "a job has at most %d frames", JOB_MAX_FRAMES);
    series->first_frame = job->frame_count;
    series->frame_count = (uint32_t)count;
    job->frame_count += series->frame_count;
    Settings settings = series_settings(job, series);
    return settings_check(&settings, error);
}

/* Where snapshots are to come, every series has them all, so the first frames have the first roots. */
static bool check_snapshots_to_come(const Job *job, Error *error) {
    bool fit = job->snapshots_to_come < job->snapshots.count;
    for (size_t i = 0; i < job->series.count; i++)
        fit &= job->series.items[i].snapshots && job->series.items[i].frames.count == job->snapshots.count;
    return fit || !job->snapshots_to_come ||
           error_set(error, ERROR_INPUT, "only a job of one scene may lack snapshots, and never its first");
}

static uint32_t count_frames_with_roots(const Job *job) {
    return job->snapshots_to_come ? (uint32_t)job->snapshots.count - job->snapshots_to_come
                                  : job->frame_count;
}

static bool check_milestones(const Job *job, Error *error) {
    Milestone last = {0};
    for (size_t i = 0; i < job->milestones.count; i++) {
        Milestone next = job->milestones.items[i];
        if (next.frames <= last.frames || next.frames >= count_frames_with_roots(job) ||
            next.assets <= last.assets || next.assets >= job->assets.count)
            return error_set(error, ERROR_INPUT, "the job's milestones do not fit its frames and assets");
        last = next;
    }
    return true;
}

bool job_seal(Job *job, Error *error) {
    if (!job->series.count)
        return error_set(error, ERROR_INPUT, "the job has no frames");
    if (job->settings.engine == ENGINE_AUTO)
        return error_set(error, ERROR_INPUT, "the job's engine has not been chosen");
    if (job->tags.count > JOB_MAX_TAGS)
        return error_set(error, ERROR_INPUT, "a job has at most %d tags", JOB_MAX_TAGS);
    if (job->engine_reasons.count > JOB_MAX_ENGINE_LINES || job->engine_notes.count > JOB_MAX_ENGINE_LINES)
        return error_set(error, ERROR_INPUT, "a job has at most %d lines about its engine",
                         JOB_MAX_ENGINE_LINES);
    for (size_t i = 0; i < job->views.count; i++)
        if (!view_check(&job->views.items[i], error))
            return false;
    job->frame_count = job->composited_series = 0;
    for (size_t i = 0; i < job->series.count; i++)
        if (!seal_series(job, &job->series.items[i], error))
            return false;
    job->settings.width = job->series.items[0].width;
    job->settings.height = job->series.items[0].height;
    job->settings.fps = job->series.items[0].fps;
    return check_snapshots_to_come(job, error) && check_milestones(job, error);
}

static int compare_index(const void *key, const void *element) {
    uint32_t index = *(const uint32_t *)key;
    const Series *series = element;
    return index < series->first_frame ? -1 : index >= series->first_frame + series->frame_count;
}

const Series *job_series(const Job *job, uint32_t index) {
    return bsearch(&index, job->series.items, job->series.count, sizeof(Series), compare_index);
}

Frame job_frame(const Job *job, uint32_t index) {
    const Series *series = job_series(job, index);
    uint32_t place = index - series->first_frame, shot = place / series->frames.count;
    uint32_t moment = place % series->frames.count;
    Frame frame = {
        .settings = series_settings(job, series),
        .shot = {.scene =
                     series->snapshots ? job->snapshots.items[series->snapshots - 1 + moment] : series->scene,
                 .view = job->views.items[series->first_view + shot % series->view_count],
                 .overview = series->overview},
        .number = frame_list_number(&series->frames, moment),
        .needs_finishing = series->needs_finishing,
    };
    memcpy(frame.shot.variant, &job->variants.items[series->first_variant + shot / series->view_count],
           NAME_SIZE);
    return frame;
}

uint32_t job_frames_supplied(const Job *job, size_t asset_count) {
    if (asset_count >= job->assets.count)
        return count_frames_with_roots(job);
    size_t reached = 0, end = job->milestones.count;
    while (reached < end) {
        size_t middle = (reached + end) / 2;
        if (job->milestones.items[middle].assets <= asset_count)
            reached = middle + 1;
        else
            end = middle;
    }
    return reached ? job->milestones.items[reached - 1].frames : 0;
}

Look job_look(const Job *job, uint32_t index, const Look *chosen) {
    Look look = *chosen;
    const Series *series = job_series(job, index);
    ViewTransformId id = series->view_transform;
    if (look.is_metered)
        look.exposure = series->exposure;
    if (look.tone_map == TONE_MAP_FILE && id.table) {
        look.grade = job->view_transforms.grades.items[id.grade - 1];
        look.view_table = stored_table_unpacked(job->view_transforms.tables.items[id.table - 1]);
    } else if (look.tone_map == TONE_MAP_FILE) {
        look.tone_map = TONE_MAP_NEUTRAL;
    }
    return look;
}
