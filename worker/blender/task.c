#include "worker/blender/task.h"

#include <float.h>
#include <string.h>

#include "common/net/client.h"
#include "worker/raw_frame.h"

static Hash project_of(const Frame *frame) {
    const Compositing *compositing = &frame->settings.compositing;
    return compositing_is_on(compositing) ? compositing->project : frame->shot.scene;
}

Hash blender_session_of(const Frame *frame, const Blender *blender) {
    Frame shared = {.settings = frame->settings, .shot.scene = project_of(frame)};
    size_t size;
    uint8_t *description = frame_encode(&shared, &size);
    Hash parts[] = {hash_of(description, size), hash_of(blender->version, strlen(blender->version))};
    free(description);
    return hash_of(parts, sizeof parts);
}

BlenderTask *blender_task_new(const LeaseMessage *terms, const Frame *frame, const Blender *blender,
                              const CyclesDevice *device, bool composites, uint64_t run) {
    FilmLayout layout = film_layout(&frame->settings);
    uint64_t all = (uint64_t)layout.columns * layout.rows;
    if (!terms->block_count || terms->first_block % layout.columns || terms->block_count % layout.columns ||
        (uint64_t)terms->first_block + terms->block_count > all || (composites && terms->block_count != all))
        return NULL;
    BlenderTask *self = NEW(BlenderTask);
    Bytes ticket = {memory_copy(terms->ticket.data, terms->ticket.size), terms->ticket.size};
    *self = (BlenderTask){
        .holders = 1,
        .lease = terms->lease,
        .frame = *frame,
        .blender = blender,
        .device = device,
        .project = project_of(frame),
        .session = blender_session_of(frame, blender),
        .first_block = terms->first_block,
        .block_count = terms->block_count,
        .composites = composites,
        .raw = {.job = terms->job, .frame = terms->frame, .form = FRAME_RAW, .run = run, .ticket = ticket},
    };
    cancellation_open(&self->cancellation);
    return self;
}

BlenderTask *blender_task_retain(BlenderTask *task) {
    task->holders++;
    return task;
}

void blender_task_release(BlenderTask *task) {
    if (--task->holders)
        return;
    cancellation_close(&task->cancellation);
    free((void *)task->raw.ticket.data);
    free(task);
}

static json_t *request_for(const BlenderTask *self, const char *type) {
    const View *view = &self->frame.shot.view;
    const double *eye = view->eye, *target = view->target;
    return json_pack("{s:s s:i s:b s:{s:s s:s s:[fff] s:[fff] s:f}}", "type", type, "frame",
                     self->frame.number, "needs_finishing", self->frame.needs_finishing, "view", "kind",
                     field_format(fields_find(VIEW_TABLE, "kind"), view).text, "name", view->name, "eye",
                     eye[0], eye[1], eye[2], "target", target[0], target[1], target[2], "fov", view->fov);
}

static bool send_render(const BlenderTask *self, Channel *channel, Error *error) {
    FilmLayout layout = film_layout(&self->frame.settings);
    uint32_t top = layout.block_y + self->first_block / layout.columns,
             rows = self->block_count / layout.columns;
    json_t *request = request_for(self, "render");
    json_object_set_new(request, "rows",
                        rows == layout.rows ? json_null()
                                            : json_pack("[ii]", top * BLOCK_SIDE, (top + rows) * BLOCK_SIDE));
    return channel_send(channel, request, NULL, 0, error);
}

static bool add_layers(AttachedFiles *bands, Bytes attachment, Error *error) {
    AttachedFiles files;
    if (!attachment_unpack(attachment, &files, error))
        return error_prefix(error, "a band of the frame");
    const AttachedFile *layers = attachment_find(&files, ATTACHED_LAYERS);
    if (layers)
        ARRAY_PUSH(bands, *layers);
    free(files.items);
    return layers || error_set(error, ERROR_INPUT, "a band of the frame has no layers to composite");
}

static bool send_bands(BlenderTask *self, Channel *channel, const FarmKey *key, Error *error) {
    Connection *connection = cancellation_connect(&self->cancellation, key);
    FetchedAttachments fetched = {0};
    /* Whatever went wrong, it was not this worker or the job: the frame may be being rendered again. */
    bool ready = (client_fetch_attachments(connection, &self->raw, &fetched, error) && fetched.ready) ||
                 error_set(error, ERROR_CANCELLED, "the frame's bands could not be fetched");
    connection_free(connection);
    AttachedFiles bands = {0};
    for (size_t i = 0; ready && i < fetched.list.count; i++)
        ready = add_layers(&bands, fetched.list.items[i].bytes, error);
    bool sent =
        ready && channel_send(channel, request_for(self, "composite"), bands.items, bands.count, error);
    free(bands.items);
    fetched_attachments_free(&fetched);
    return sent;
}

static bool send_raw_frame(BlenderTask *self, Channel *channel, const FarmKey *key, Error *error) {
    FloatImage image = {0};
    bool sent = raw_frame_fetch(key, &self->raw, &self->frame.settings, &self->cancellation, &image, error);
    size_t size = sizeof(float) * image.width * image.height * image.channels;
    AttachedFile file = {.name = "frame", .bytes = {(const uint8_t *)image.pixels, size}};
    sent = sent && channel_send(channel, request_for(self, "composite"), &file, 1, error);
    free(image.pixels);
    return sent;
}

bool blender_task_send(BlenderTask *task, Channel *channel, const FarmKey *key, Error *error) {
    if (!task->composites)
        return send_render(task, channel, error);
    return engine_is_blender(task->frame.settings.engine) ? send_bands(task, channel, key, error)
                                                          : send_raw_frame(task, channel, key, error);
}

static uint32_t result_channels(const BlenderTask *self) {
    return film_without_render_passes(film_layout(&self->frame.settings)).channels;
}

static uint64_t film_size(const BlenderTask *self) {
    return self->block_count * block_size(result_channels(self));
}

uint64_t blender_task_max_answer(const BlenderTask *task) {
    return film_size(task) + ATTACHMENT_MAX_SIZE;
}

/* A compositor that divides by zero makes such values, and the coordinator refuses a result that has one. */
static void make_finite(float *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            values[i] = isnan(values[i]) ? 0 : copysignf(FLT_MAX, values[i]);
}

static void read_camera(const json_t *list, Outcome *outcome) {
    double numbers[sizeof(CameraRecord) / sizeof(double)];
    if (json_array_size(list) != COUNT_OF(numbers))
        return;
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        numbers[i] = json_number_value(json_array_get(list, i));
    if (camera_record_read((Bytes){(const uint8_t *)numbers, sizeof numbers}, &outcome->camera))
        outcome->result.camera = (Bytes){(const uint8_t *)&outcome->camera, sizeof outcome->camera};
}

Outcome *blender_task_outcome(const BlenderTask *task, Answer *done, Error *error) {
    AttachedFile *film = done->files.items;
    if (!done->files.count || strcmp(film->name, "film") != 0 || film->bytes.size != film_size(task)) {
        answer_reject("has no picture of the right size", error);
        return NULL;
    }
    Bytes attachment = {0};
    if (done->files.count > 1 &&
        !(attachment.data = attachment_pack(film + 1, done->files.count - 1, &attachment.size, error)))
        return NULL;
    const Settings *settings = &task->frame.settings;
    float *pixels = (float *)film->bytes.data;
    film->bytes.data = NULL;
    make_finite(pixels, film->bytes.size / sizeof *pixels);
    Outcome *outcome = outcome_of_pixels(task->lease, pixels, film->bytes.size, result_channels(task));
    outcome->result.paths =
        task->composites ? 0 : (uint64_t)task->block_count * BLOCK_PIXELS * settings->samples;
    read_camera(json_object_get(done->header, "camera"), outcome);
    outcome->result.held = true;
    outcome->attachment = attachment;
    if (attachment.size)
        result_announce_attachment(&outcome->result, attachment);
    return outcome;
}
