#include "cli/output/frame_files.h"

#include <errno.h>
#include <string.h>

#include "cli/interrupt.h"
#include "cli/output/hint.h"
#include "cli/output/movie.h"
#include "cli/output/pattern.h"
#include "common/base/file.h"
#include "common/base/log.h"
#include "common/job/film_layout.h"

#define FULL_DISK_SECONDS 1.0

static bool write_file(FrameWriter *writer, const char *path, const void *data, size_t size, Error *error) {
    while (!output_make_folder(path, error) || !file_replace(path, data, size, 0666, error)) {
        if ((errno != ENOSPC && errno != EDQUOT) || writer->stopping)
            return false;
        if (!atomic_exchange(&writer->disk_is_full, true))
            log_warning("%s; waiting for room", error->message);
        if (!interrupt_sleep(FULL_DISK_SECONDS, error))
            return false;
    }
    if (atomic_exchange(&writer->disk_is_full, false))
        log_info("There is room again.");
    return true;
}

static Look frame_look(const DeliveryOrder *order, uint32_t index) {
    return job_look(order->job, index, &order->output->encoding.look);
}

/* The job and the frame stand for the scene's own view transform. */
static char *frame_tag(const DeliveryOrder *order, uint32_t index, FrameForm form) {
    const Encoding *encoding = &order->output->encoding;
    Look look = frame_look(order, index);
    return string_format("job %.32s frame %u samples %u form %d bits %u quality %u look %s %a %d %a %a %a",
                         hash_text(&order->token).text, index, order->job->settings.samples, form,
                         encoding->bits, encoding->quality,
                         field_format(fields_find(LOOK_TABLE, "tonemap"), &look).text, look.exposure,
                         look.has_backdrop, look.backdrop[0], look.backdrop[1], look.backdrop[2]);
}

static bool file_has_tag(const char *path, const char *tag) {
    Bytes file;
    if (!file_map(path, &file, &(Error){0}))
        return false;
    char *found = image_read_tag(file);
    bool same = found && strcmp(found, tag) == 0;
    free(found);
    file_unmap(file);
    return same;
}

static bool encode(const DeliveryOrder *order, uint32_t index, const FloatImage *image, const char *tag,
                   EncodedImage *encoded, Error *error) {
    Settings settings = job_frame(order->job, index).settings;
    FilmLayout layout = film_layout(&settings);
    if (image->channels != layout.channels)
        return error_set(error, ERROR_FAILED, "the farm sent a frame with other channels than its job's");
    json_t *description = frame_description(order->job, index);
    char *header = json_dumps(description, JSON_COMPACT | JSON_REAL_PRECISION(15));
    Picture picture = {
        .image = *image,
        .albedo = settings.aovs & AOV_ALBEDO ? layout.albedo : 0,
        .normal = settings.aovs & AOV_NORMAL ? layout.normal : 0,
        .depth = layout.depth,
        .x = layout.region.x,
        .y = layout.region.y,
        .full_width = settings.width,
        .full_height = settings.height,
        .settings = header,
        .tag = tag,
    };
    /* A movie has no alpha: as in a JPEG, white stands behind it. */
    Encoding encoding = order->output->encoding;
    encoding.look = frame_look(order, index);
    if (order->output->movie)
        encoding.look = look_on_white(&encoding.look);
    bool made = image_encode(&picture, &encoding, encoded, error);
    free(header);
    json_decref(description);
    return made;
}

/* One hint is enough for a whole job. */
static void give_hint(FrameWriter *writer, uint32_t index, const FloatImage *image) {
    const DeliveryOrder *order = &writer->order;
    Settings settings = job_frame(order->job, index).settings;
    Look look = frame_look(order, index);
    char *hint = writer->has_hinted ? NULL : exposure_hint(image, &look, &settings);
    if (hint && !atomic_exchange(&writer->has_hinted, true)) {
        char *path = pattern_path(order->output->pattern, order->job, index);
        log_info("hint: %s %s", path, hint);
        free(path);
    }
    free(hint);
}

static FrameOutcome write_image(FrameWriter *writer, Connection *connection, uint32_t index, FrameForm form,
                                const char *path, Error *error) {
    const DeliveryOrder *order = &writer->order;
    char *tag = frame_tag(order, index, form);
    FetchedFrame frame = {0};
    EncodedImage encoded = {0};
    FrameOutcome outcome = FRAME_NOT_WRITTEN;
    if (!order->overwrite && form != FRAME_PARTIAL && file_has_tag(path, tag)) {
        outcome = FRAME_KEPT;
    } else if (client_fetch_frame(connection,
                                  &(OpenFrameMessage){order->id, index, form, .token = order->token}, &frame,
                                  error)) {
        if (!frame.image.pixels)
            outcome = FRAME_ABSENT;
        else if (encode(order, index, &frame.image, tag, &encoded, error) &&
                 write_file(writer, path, encoded.data, encoded.size, error))
            outcome = FRAME_WRITTEN;
    }
    if (outcome == FRAME_WRITTEN && form != FRAME_PARTIAL)
        give_hint(writer, index, &frame.image);
    free(encoded.data);
    free(frame.image.pixels);
    free(tag);
    return outcome;
}

static bool write_metadata(FrameWriter *writer, Connection *connection, uint32_t index, const char *path,
                           Error *error) {
    json_t *metadata = frame_metadata(writer->shelf, connection, writer->order.job, index, error);
    if (!metadata)
        return error_prefix(error, "%s", path);
    char *json = json_dumps(metadata, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    char *text = string_format("%s\n", json);
    bool written = write_file(writer, path, text, strlen(text), error);
    free(text);
    free(json);
    json_decref(metadata);
    return written;
}

static bool is_there(FrameOutcome outcome) {
    return outcome == FRAME_WRITTEN || outcome == FRAME_KEPT;
}

FrameOutcome frame_files_write(FrameWriter *writer, Connection *connection, uint32_t index, bool partial,
                               Error *error) {
    const DeliveryOrder *order = &writer->order;
    const OutputOptions *output = order->output;
    char *path = (output->movie ? movie_frame_path : pattern_path)(output->pattern, order->job, index);
    char *raw_path = pattern_raw_path(path);
    char *json_path = output_metadata_path(path);

    FrameForm form = partial ? FRAME_PARTIAL : order->raw ? FRAME_RAW : FRAME_FINAL;
    FrameOutcome outcome = write_image(writer, connection, index, form, path, error);
    if (is_there(outcome) && form == FRAME_FINAL && output_keeps_raw(output, order->job)) {
        FrameOutcome raw = write_image(writer, connection, index, FRAME_RAW, raw_path, error);
        outcome = raw == FRAME_KEPT ? outcome : raw;
    }
    if (is_there(outcome) && output->metadata && !write_metadata(writer, connection, index, json_path, error))
        outcome = FRAME_NOT_WRITTEN;
    free(json_path);
    free(raw_path);
    free(path);
    return outcome;
}
