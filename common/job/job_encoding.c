/* Farm directories hold these keys: one may be added, but never renamed or given another meaning. */
#include <string.h>

#include "common/job/job.h"
#include "common/job/packed.h"

static bool frame_number_parse(const Field *field, const char *text, void *value, Error *error) {
    double number;
    if (!VALUE_NUMBER.parse(field, text, &number, error))
        return false;
    *(int32_t *)value = (int32_t)number;
    return true;
}

static ValueText frame_number_format(const Field *field, const void *value) {
    return VALUE_NUMBER.format(field, &(double){*(const int32_t *)value});
}

static const ValueType VALUE_FRAME_NUMBER = {frame_number_parse, frame_number_format};

static const Field JOB_TABLE[] = {
    {"name", .type = &VALUE_NAME, offsetof(Job, name)},
    {"submitter", .type = &VALUE_NAME, offsetof(Job, submitter)},
    {"priority", .type = &VALUE_COUNT, offsetof(Job, priority), .most = PRIORITY_MAX},
    {"snapshots-to-come", .type = &VALUE_COUNT, offsetof(Job, snapshots_to_come), .most = JOB_MAX_FRAMES},
    {"origin", .type = &VALUE_HASH, offsetof(Job, origin)},
    {0},
};

static const Field SERIES_TABLE[] = {
    {"scene", .type = &VALUE_HASH, offsetof(Series, scene)},
    {"name", .type = &VALUE_NAME, offsetof(Series, name)},
    {"folder", .type = &VALUE_NAME, offsetof(Series, folder)},
    {"width", .type = &VALUE_COUNT, offsetof(Series, width), .most = FRAME_MAX_SIDE},
    {"height", .type = &VALUE_COUNT, offsetof(Series, height), .most = FRAME_MAX_SIDE},
    {"region", .type = &VALUE_REGION, offsetof(Series, region), .most = FRAME_MAX_SIDE},
    {"samples", .type = &VALUE_COUNT, offsetof(Series, samples), .most = FRAME_MAX_SAMPLES},
    {"may-split", .type = &VALUE_FLAG, offsetof(Series, may_split)},
    {"needs-finishing", .type = &VALUE_FLAG, offsetof(Series, needs_finishing)},
    {"project", .type = &VALUE_HASH, offsetof(Series, compositing.project)},
    {"passes", RENDER_PASS_WORDS + 1, &VALUE_SET, .offset = offsetof(Series, compositing.passes)},
    {"fps", .type = &VALUE_NUMBER, offsetof(Series, fps), .least = FPS_MIN, FPS_MAX},
    {"world", .type = &VALUE_HASH, offsetof(Series, world)},
    {"transparent", .type = &VALUE_FLAG, offsetof(Series, transparent)},
    {"grade", .type = &VALUE_COUNT, offsetof(Series, view_transform.grade), .most = UINT32_MAX},
    {"view-table", .type = &VALUE_COUNT, offsetof(Series, view_transform.table), .most = UINT32_MAX},
    {"exposure", .type = &VALUE_NUMBER, offsetof(Series, exposure), .least = -100, 100},
    {"own-settings", .type = &VALUE_COUNT, offsetof(Series, own_settings), .most = UINT32_MAX},
    {"snapshots", .type = &VALUE_COUNT, offsetof(Series, snapshots), .most = UINT32_MAX},
    {"first-view", .type = &VALUE_COUNT, offsetof(Series, first_view), .most = UINT32_MAX},
    {"view-count", .type = &VALUE_COUNT, offsetof(Series, view_count), .most = JOB_MAX_FRAMES},
    {"first-variant", .type = &VALUE_COUNT, offsetof(Series, first_variant), .most = UINT32_MAX},
    {"variant-count", .type = &VALUE_COUNT, offsetof(Series, variant_count), .most = JOB_MAX_FRAMES},
    {0},
};

static const Field OVERVIEW_TABLE[] = {
    {"lights-itself", .type = &VALUE_FLAG, offsetof(Overview, lights_itself)},
    {"has-bounds", .type = &VALUE_FLAG, offsetof(Overview, has_bounds)},
    {"lower", .type = &VALUE_TRIPLE, offsetof(Overview, lower), .least = -VIEW_MAX_DISTANCE,
     VIEW_MAX_DISTANCE},
    {"upper", .type = &VALUE_TRIPLE, offsetof(Overview, upper), .least = -VIEW_MAX_DISTANCE,
     VIEW_MAX_DISTANCE},
    {"ground-height", .type = &VALUE_NUMBER, offsetof(Overview, ground_height), .least = -VIEW_MAX_DISTANCE,
     VIEW_MAX_DISTANCE},
    {0},
};

static const Field FRAME_TABLE[] = {
    {"scene", .type = &VALUE_HASH, offsetof(Frame, shot.scene)},
    {"variant", .type = &VALUE_NAME, offsetof(Frame, shot.variant)},
    {"number", .type = &VALUE_FRAME_NUMBER, offsetof(Frame, number), .least = -FRAME_NUMBER_LIMIT,
     FRAME_NUMBER_LIMIT},
    {"needs-finishing", .type = &VALUE_FLAG, offsetof(Frame, needs_finishing)},
    {0},
};

/* Running out of memory ends the process, as it does everywhere. */
static int append(void *buffer, const char *data, size_t size) {
    if (size && msgpack_sbuffer_write(buffer, data, size) != 0)
        abort();
    return 0;
}

static void pack_member(msgpack_packer *packer, const char *key, const Field *table, const void *record) {
    pack_text(packer, key);
    pack_record(packer, table, record, 0);
}

static void pack_overview(msgpack_packer *packer, const Overview *overview) {
    if (overview->is_set)
        pack_member(packer, "overview", OVERVIEW_TABLE, overview);
}

static void pack_list_start(msgpack_packer *packer, const char *key, size_t count) {
    pack_text(packer, key);
    msgpack_pack_array(packer, count);
}

static void pack_names(msgpack_packer *packer, const char *key, const Names *names) {
    pack_list_start(packer, key, names->count);
    for (size_t i = 0; i < names->count; i++)
        pack_text(packer, names->items[i].text);
}

static void pack_hashes(msgpack_packer *packer, const char *key, const Hashes *hashes) {
    pack_text(packer, key);
    msgpack_pack_bin_with_body(packer, hashes->items, hashes->count * sizeof(Hash));
}

static void pack_series(msgpack_packer *packer, const Series *series) {
    char *frames = frame_list_text(&series->frames);
    pack_record(packer, SERIES_TABLE, series, 1 + series->overview.is_set);
    pack_overview(packer, &series->overview);
    pack_text(packer, "frames");
    pack_text(packer, frames);
    free(frames);
}

static void pack_bytes(msgpack_packer *packer, Bytes bytes) {
    msgpack_pack_bin_with_body(packer, bytes.data, bytes.size);
}

static void pack_view_transforms(msgpack_packer *packer, const ViewTransforms *transforms) {
    pack_text(packer, "view-transforms");
    msgpack_pack_map(packer, 2);
    pack_list_start(packer, "grades", transforms->grades.count);
    for (size_t i = 0; i < transforms->grades.count; i++)
        pack_bytes(packer, grade_packed(transforms->grades.items[i]));
    pack_list_start(packer, "tables", transforms->tables.count);
    for (size_t i = 0; i < transforms->tables.count; i++)
        pack_bytes(packer, stored_table_packed(transforms->tables.items[i]));
}

uint8_t *job_encode(const Job *job, size_t *size) {
    msgpack_sbuffer buffer = {0};
    msgpack_packer packer = {&buffer, append};
    pack_record(&packer, JOB_TABLE, job, 16);
    pack_member(&packer, "settings", SETTINGS_TABLE, &job->settings);
    pack_member(&packer, "engine", ENGINE_TABLE, &job->settings);
    pack_names(&packer, "engine-reasons", &job->engine_reasons);
    pack_names(&packer, "engine-notes", &job->engine_notes);
    pack_member(&packer, "look", LOOK_TABLE, &job->look);
    pack_view_transforms(&packer, &job->view_transforms);
    pack_names(&packer, "tags", &job->tags);
    pack_names(&packer, "variants", &job->variants);
    pack_names(&packer, "left-out", &job->left_out);
    pack_list_start(&packer, "views", job->views.count);
    for (size_t i = 0; i < job->views.count; i++)
        pack_record(&packer, VIEW_TABLE, &job->views.items[i], 0);
    pack_list_start(&packer, "own-settings", job->own_settings.count);
    for (size_t i = 0; i < job->own_settings.count; i++)
        pack_record(&packer, SETTINGS_TABLE, &job->own_settings.items[i], 0);
    pack_list_start(&packer, "series", job->series.count);
    for (size_t i = 0; i < job->series.count; i++)
        pack_series(&packer, &job->series.items[i]);
    pack_hashes(&packer, "snapshots",
                &(Hashes){job->snapshots.items, .count = job->snapshots.count - job->snapshots_to_come});
    pack_hashes(&packer, "assets", &job->assets);
    pack_list_start(&packer, "milestones", job->milestones.count);
    for (size_t i = 0; i < job->milestones.count; i++) {
        msgpack_pack_array(&packer, 2);
        msgpack_pack_uint32(&packer, job->milestones.items[i].frames);
        msgpack_pack_uint32(&packer, job->milestones.items[i].assets);
    }
    pack_hashes(&packer, "inputs", &job->inputs);
    *size = buffer.size;
    return (uint8_t *)buffer.data;
}

uint8_t *frame_encode(const Frame *frame, size_t *size) {
    msgpack_sbuffer buffer = {0};
    msgpack_packer packer = {&buffer, append};
    pack_record(&packer, FRAME_TABLE, frame, 3 + frame->shot.overview.is_set);
    pack_overview(&packer, &frame->shot.overview);
    pack_member(&packer, "settings", SETTINGS_TABLE, &frame->settings);
    pack_member(&packer, "engine", ENGINE_TABLE, &frame->settings);
    pack_member(&packer, "view", VIEW_TABLE, &frame->shot.view);
    *size = buffer.size;
    return (uint8_t *)buffer.data;
}

static bool unpack_inner(const msgpack_object *map, const char *key, const Field *table, void *record,
                         Error *error) {
    const msgpack_object *member = unpack_member(map, key, MSGPACK_OBJECT_MAP, error);
    return member && unpack_record(member, table, record, error);
}

/* For a member that the descriptions of earlier releases lack. */
static bool unpack_optional_inner(const msgpack_object *map, const char *key, const Field *table,
                                  void *record, Error *error) {
    const msgpack_object *member = unpack_member(map, key, MSGPACK_OBJECT_MAP, &(Error){0});
    return !member || unpack_record(member, table, record, error);
}

static bool unpack_overview(const msgpack_object *map, Overview *overview, Error *error) {
    const msgpack_object *member = unpack_member(map, "overview", MSGPACK_OBJECT_MAP, &(Error){0});
    overview->is_set = member;
    return !member || unpack_record(member, OVERVIEW_TABLE, overview, error);
}

typedef bool ItemUnpacker(const msgpack_object *item, void *into, Error *error);

static bool unpack_list(const msgpack_object *map, const char *key, ItemUnpacker *unpack, void *into,
                        Error *error) {
    const msgpack_object *list = unpack_member(map, key, MSGPACK_OBJECT_ARRAY, error);
    if (!list)
        return false;
    if (list->via.array.size > JOB_MAX_FRAMES)
        return error_set(error, ERROR_INPUT, "too many %s", key);
    for (uint32_t i = 0; i < list->via.array.size; i++)
        if (!unpack(&list->via.array.ptr[i], into, error))
            return error_prefix(error, "%s", key);
    return true;
}

/* For a list that the descriptions of earlier releases lack. */
static bool unpack_optional_list(const msgpack_object *map, const char *key, ItemUnpacker *unpack, void *into,
                                 Error *error) {
    return !unpack_member(map, key, MSGPACK_OBJECT_ARRAY, &(Error){0}) ||
           unpack_list(map, key, unpack, into, error);
}

static bool unpack_name(const msgpack_object *item, void *into, Error *error) {
    Name name;
    char *text = unpack_text(item, error);
    bool valid = text && name_set(&name, text, "name", error);
    if (valid)
        ARRAY_PUSH((Names *)into, name);
    free(text);
    return valid;
}

static bool unpack_view(const msgpack_object *item, void *into, Error *error) {
    Job *job = into;
    ARRAY_PUSH(&job->views, (View){0});
    return unpack_record(item, VIEW_TABLE, &job->views.items[job->views.count - 1], error);
}

/* None where it is of another type, which is no valid grade or table. */
static Bytes bytes_of(const msgpack_object *item) {
    return item->type == MSGPACK_OBJECT_BIN ? (Bytes){(const uint8_t *)item->via.bin.ptr, item->via.bin.size}
                                            : (Bytes){0};
}

static bool unpack_grade(const msgpack_object *item, void *into, Error *error) {
    return view_transforms_append_grade(into, bytes_of(item), error);
}

static bool unpack_view_table(const msgpack_object *item, void *into, Error *error) {
    return view_transforms_append_table(into, bytes_of(item), error);
}

/* The jobs of release 1 have none. */
static bool unpack_view_transforms(const msgpack_object *map, ViewTransforms *transforms, Error *error) {
    const msgpack_object *lists = unpack_member(map, "view-transforms", MSGPACK_OBJECT_MAP, &(Error){0});
    return !lists || (unpack_list(lists, "grades", unpack_grade, transforms, error) &&
                      unpack_list(lists, "tables", unpack_view_table, transforms, error));
}

static bool unpack_own_settings(const msgpack_object *item, void *into, Error *error) {
    Job *job = into;
    ARRAY_PUSH(&job->own_settings, settings_default());
    return unpack_record(item, SETTINGS_TABLE, &job->own_settings.items[job->own_settings.count - 1], error);
}

/* The frames are counted as they come, so that a few bytes cannot ask for much memory. */
static bool unpack_series(const msgpack_object *item, void *into, Error *error) {
    Job *job = into;
    Series series = {.fps = job->settings.fps};
    const msgpack_object *frames = unpack_member(item, "frames", MSGPACK_OBJECT_STR, error);
    char *text = frames ? unpack_text(frames, error) : NULL;
    bool valid = text && unpack_record(item, SERIES_TABLE, &series, error) &&
                 unpack_overview(item, &series.overview, error) &&
                 frame_list_parse(text, &series.frames, error);
    free(text);
    if (!valid)
        return false;
    ARRAY_PUSH(&job->series, series);
    job->frame_count += series.frames.count;
    return job->frame_count <= JOB_MAX_FRAMES ||
           error_set(error, ERROR_INPUT, "a job has at most %d frames", JOB_MAX_FRAMES);
}

static bool is_count(const msgpack_object *item) {
    return item->type == MSGPACK_OBJECT_POSITIVE_INTEGER && item->via.u64 <= UINT32_MAX;
}

/* A pair of integers and no record, since there may be one for each frame. */
static bool unpack_milestone(const msgpack_object *item, void *into, Error *error) {
    const msgpack_object *pair =
        item->type == MSGPACK_OBJECT_ARRAY && item->via.array.size == 2 ? item->via.array.ptr : NULL;
    if (!pair || !is_count(&pair[0]) || !is_count(&pair[1]))
        return error_set(error, ERROR_INPUT, "expected a pair of counts");
    ARRAY_PUSH(&((Job *)into)->milestones,
               ((Milestone){(uint32_t)pair[0].via.u64, (uint32_t)pair[1].via.u64}));
    return true;
}

/* A list that is not `needed` may be empty or absent. */
static bool unpack_hashes(const msgpack_object *map, const char *key, bool needed, Hashes *hashes,
                          Error *error) {
    const msgpack_object *list = unpack_member(map, key, MSGPACK_OBJECT_BIN, needed ? error : &(Error){0});
    if (!list)
        return !needed;
    size_t size = list->via.bin.size;
    if ((needed && !size) || size % sizeof(Hash))
        return error_set(error, ERROR_INPUT, "'%s' is not a list of hashes", key);
    if (size)
        *hashes = (Hashes){memory_copy(list->via.bin.ptr, size), size / sizeof(Hash), size / sizeof(Hash)};
    return true;
}

static bool unpack_snapshots(const msgpack_object *map, Job *job, Error *error) {
    if (!unpack_hashes(map, "snapshots", false, &job->snapshots, error))
        return false;
    for (uint32_t i = 0; i < job->snapshots_to_come; i++)
        ARRAY_PUSH(&job->snapshots, (Hash){0});
    return true;
}

static bool unpack_job(const msgpack_object *map, Job *job, Error *error) {
    return unpack_record(map, JOB_TABLE, job, error) &&
           unpack_optional_inner(map, "look", LOOK_TABLE, &job->look, error) &&
           unpack_optional_inner(map, "engine", ENGINE_TABLE, &job->settings, error) &&
           unpack_optional_list(map, "engine-reasons", unpack_name, &job->engine_reasons, error) &&
           unpack_optional_list(map, "engine-notes", unpack_name, &job->engine_notes, error) &&
           unpack_view_transforms(map, &job->view_transforms, error) &&
           unpack_inner(map, "settings", SETTINGS_TABLE, &job->settings, error) &&
           unpack_list(map, "tags", unpack_name, &job->tags, error) &&
           unpack_list(map, "variants", unpack_name, &job->variants, error) &&
           unpack_list(map, "left-out", unpack_name, &job->left_out, error) &&
           unpack_optional_list(map, "own-settings", unpack_own_settings, job, error) &&
           unpack_optional_list(map, "milestones", unpack_milestone, job, error) &&
           unpack_list(map, "views", unpack_view, job, error) &&
           unpack_list(map, "series", unpack_series, job, error) && unpack_snapshots(map, job, error) &&
           unpack_hashes(map, "assets", true, &job->assets, error) &&
           unpack_hashes(map, "inputs", false, &job->inputs, error) && job_seal(job, error);
}

Job *job_decode(Bytes bytes, Error *error) {
    Job *job = job_new();
    msgpack_unpacked unpacked = {0};
    bool valid = (bytes.size <= JOB_MAX_ENCODED_SIZE ||
                  error_set(error, ERROR_INPUT, "longer than %d bytes", JOB_MAX_ENCODED_SIZE)) &&
                 packed_parse(bytes, &unpacked, error) && unpack_job(&unpacked.data, job, error);
    msgpack_unpacked_destroy(&unpacked);
    if (valid)
        return job;
    job_free(job);
    error_prefix(error, "the job's description");
    return NULL;
}

bool frame_decode(Bytes bytes, Frame *frame, Error *error) {
    *frame = (Frame){.settings = settings_default()};
    msgpack_unpacked unpacked;
    bool valid = packed_parse(bytes, &unpacked, error) &&
                 unpack_record(&unpacked.data, FRAME_TABLE, frame, error) &&
                 unpack_inner(&unpacked.data, "settings", SETTINGS_TABLE, &frame->settings, error) &&
                 unpack_inner(&unpacked.data, "engine", ENGINE_TABLE, &frame->settings, error) &&
                 unpack_inner(&unpacked.data, "view", VIEW_TABLE, &frame->shot.view, error) &&
                 unpack_overview(&unpacked.data, &frame->shot.overview, error) &&
                 settings_check(&frame->settings, error) && view_check(&frame->shot.view, error);
    msgpack_unpacked_destroy(&unpacked);
    return valid || error_prefix(error, "the frame's description");
}
