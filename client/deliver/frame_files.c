#include "client/deliver/frame_files.h"

#include <errno.h>
#include <string.h>

#include "client/deliver/frame_encoding.h"
#include "client/deliver/hint.h"
#include "client/deliver/node_outputs.h"
#include "client/deliver/overwrite.h"
#include "client/deliver/pattern.h"
#include "client/deliver/tag.h"
#include "common/base/log.h"
#include "common/job/attachment.h"

/* Between attempts to write to a full disk: someone has to make room first. */
#define FULL_DISK_SECONDS 1.0

static bool write_file(FrameWriter *writer, const char *path, OutputRole role, Bytes contents, Error *error) {
    while (!overwrite_file(path, role, contents, error)) {
        if (error->kind != ERROR_DISK || (errno != ENOSPC && errno != EDQUOT) || writer->stopping)
            return false;
        if (!atomic_exchange(&writer->disk_is_full, true))
            log_warning("%s; waiting for room", error->message);
        if (!sheaf_cancel_sleep(writer->order.cancel, FULL_DISK_SECONDS, error))
            return false;
    }
    if (atomic_exchange(&writer->disk_is_full, false))
        log_info("There is room again.");
    return true;
}

/* One hint is enough for a whole job. */
static void give_hint(FrameWriter *writer, uint32_t index, const FloatImage *image) {
    const DeliveryOrder *order = &writer->order;
    Settings settings = job_frame(order->job, index).settings;
    Look look = frame_look(order, index);
    bool is_blend = job_series(order->job, index)->view_transform.table;
    char *hint = writer->has_hinted ? NULL : exposure_hint(image, &look, &settings, is_blend);
    if (hint && !atomic_exchange(&writer->has_hinted, true)) {
        char *path = pattern_path(order->output->pattern, order->job, index);
        log_info("hint: %s %s", path, hint);
        free(path);
    }
    free(hint);
}

/* One of a frame's images. */
typedef struct ImageFile {
    char *path;
    OutputRole role;
    FrameForm form;
    uint32_t samples; /* that it has, once it is there */
} ImageFile;

static ImageFile named_image(const FrameWriter *writer, uint32_t index, bool partial) {
    const DeliveryOrder *order = &writer->order;
    return (ImageFile){writer->movies ? movies_frame_path(writer->movies, index)
                                      : pattern_path(order->output->pattern, order->job, index),
                       OUTPUT_NAMED,
                       partial      ? FRAME_PARTIAL
                       : order->raw ? FRAME_RAW
                                    : FRAME_FINAL,
                       frame_samples(order, index)};
}

/* Its path is NULL where none goes beside that image. */
static ImageFile raw_image(const DeliveryOrder *order, const ImageFile *named) {
    bool wanted = named->form == FRAME_FINAL && output_keeps_raw(order->output, order->job);
    return (ImageFile){wanted ? pattern_raw_path(named->path) : NULL, OUTPUT_RAW, FRAME_RAW, named->samples};
}

static bool is_kept(const DeliveryOrder *order, uint32_t index, const ImageFile *file) {
    return !order->overwrite && file->form != FRAME_PARTIAL &&
           file_is_frame(file->path, order, index, file->form);
}

bool frame_files_exist(const FrameWriter *writer, uint32_t index) {
    const DeliveryOrder *order = &writer->order;
    ImageFile named = named_image(writer, index, false), raw = raw_image(order, &named);
    bool exist = is_kept(order, index, &named) && (!raw.path || is_kept(order, index, &raw));
    free(raw.path);
    free(named.path);
    return exist;
}

static bool write_node_outputs(FrameWriter *writer, uint32_t index, const AttachedFiles *files,
                               Error *error) {
    bool written = true;
    for (size_t i = 0; i < files->count && written; i++) {
        const AttachedFile *file = &files->items[i];
        if (strncmp(file->name, ATTACHED_OUTPUTS, strlen(ATTACHED_OUTPUTS)) != 0)
            continue;
        char *path = node_output_claim(&writer->order, index, file->name + strlen(ATTACHED_OUTPUTS),
                                       file->bytes, error);
        written = path && write_file(writer, path, OUTPUT_OF_NODE, file->bytes, error);
        writer->node_outputs += written;
        free(path);
    }
    return written;
}

/* The image goes last, so that its tag vouches for the rest. `attachment` may be empty. */
static bool write_fetched(FrameWriter *writer, uint32_t index, const ImageFile *file,
                          const FetchedFrame *frame, Bytes attachment, Error *error) {
    AttachedFiles attached = {0};
    if (attachment.size && !attachment_unpack(attachment, &attached, error))
        return error_prefix(error, "%s", file->path);
    const AttachedFile *layers = attachment_find(&attached, ATTACHED_LAYERS);
    EncodedImage encoded = {0};
    bool written = write_node_outputs(writer, index, &attached, error) &&
                   frame_encode_image(&writer->order, index, file->form, frame,
                                      layers ? layers->bytes : (Bytes){0}, &encoded, error) &&
                   write_file(writer, file->path, file->role, (Bytes){encoded.data, encoded.size}, error);
    free(encoded.data);
    free(attached.items);
    return written;
}

static FrameOutcome write_image(FrameWriter *writer, Connection *connection, uint32_t index, ImageFile *file,
                                Error *error) {
    const DeliveryOrder *order = &writer->order;
    if (is_kept(order, index, file))
        return FRAME_KEPT;
    OpenFrameMessage which = {order->id, index, file->form, .token = order->token};
    bool is_blenders = series_uses_blender(order->job, job_series(order->job, index));
    FetchedAttachments attachments = {.ready = true};
    if (is_blenders && file->form == FRAME_FINAL &&
        !client_fetch_attachments(connection, &which, &attachments, error))
        return FRAME_NOT_WRITTEN;
    FetchedFrame frame = {0};
    FrameOutcome outcome = FRAME_ABSENT;
    if (attachments.ready && !client_fetch_frame(connection, &which, &frame, error)) {
        outcome = FRAME_NOT_WRITTEN;
    } else if (frame.image.pixels) {
        Bytes attachment = attachments.list.count ? attachments.list.items[0].bytes : (Bytes){0};
        file->samples = frame.samples;
        outcome =
            write_fetched(writer, index, file, &frame, attachment, error) ? FRAME_WRITTEN : FRAME_NOT_WRITTEN;
        if (outcome == FRAME_WRITTEN && file->form != FRAME_PARTIAL && !is_blenders)
            give_hint(writer, index, &frame.image);
        free(frame.image.pixels);
    }
    fetched_attachments_free(&attachments);
    return outcome;
}

static bool write_json(FrameWriter *writer, const char *path, const json_t *object, Error *error) {
    char *json = json_dumps(object, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    char *text = string_format("%s\n", json);
    bool written = write_file(writer, path, OUTPUT_METADATA, (Bytes){(uint8_t *)text, strlen(text)}, error);
    free(text);
    free(json);
    return written;
}

/* A file from when the camera was still known is worth more than one without. */
static bool write_metadata(FrameWriter *writer, Connection *connection, uint32_t index,
                           const ImageFile *image, Error *error) {
    const DeliveryOrder *order = &writer->order;
    char *path = output_metadata_path(image->path);
    json_t *metadata = frame_description(order->job, index, image->samples);
    bool has_camera = false;
    bool done = metadata_add_camera(metadata, writer->cache, connection, order, index, &has_camera, error) ||
                error_prefix(error, "%s", path);
    if (done && (has_camera || !metadata_file_describes(path, metadata))) {
        if (!has_camera && !atomic_exchange(&writer->has_missed_camera, true))
            log_warning(
                engine_is_blender(order->job->settings.engine)
                    ? "%s lacks the camera, which Blender did not report"
                    : "%s lacks the camera, which was not stored with its frame, and the scene has been "
                      "dropped: submit that again, and then fetch this job",
                path);
        done = write_json(writer, path, metadata, error);
    }
    json_decref(metadata);
    free(path);
    return done;
}

static bool is_there(FrameOutcome outcome) {
    return outcome == FRAME_WRITTEN || outcome == FRAME_KEPT;
}

FrameOutcome frame_files_write(FrameWriter *writer, Connection *connection, uint32_t index, bool partial,
                               Error *error) {
    ImageFile named = named_image(writer, index, partial), raw = raw_image(&writer->order, &named);
    FrameOutcome outcome = write_image(writer, connection, index, &named, error);
    if (is_there(outcome) && raw.path) {
        FrameOutcome of_raw = write_image(writer, connection, index, &raw, error);
        outcome = of_raw == FRAME_KEPT ? outcome : of_raw;
    }
    if (is_there(outcome) && writer->order.output->metadata &&
        !write_metadata(writer, connection, index, &named, error))
        outcome = FRAME_NOT_WRITTEN;
    free(raw.path);
    free(named.path);
    return outcome;
}
