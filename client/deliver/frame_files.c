#include "client/deliver/frame_files.h"

#include <errno.h>
#include <string.h>

#include "client/deliver/hint.h"
#include "client/deliver/overwrite.h"
#include "client/deliver/pattern.h"
#include "client/deliver/tag.h"
#include "common/base/log.h"
#include "common/job/film_layout.h"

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

static Look frame_look(const DeliveryOrder *order, uint32_t index) {
    return job_look(order->job, index, &order->output->encoding.look);
}

/* The channels of the AOVs that were asked for. The film may have more, to guide the denoiser. */
static size_t list_aov_channels(const Settings *settings, const FilmLayout *layout,
                                ExtraChannel channels[FILM_MAX_CHANNELS]) {
    size_t count = 0;
    for (Aov aov = 0; aov < AOV_COUNT; aov++) {
        const AovRow *row = &AOV_ROWS[aov];
        for (uint32_t i = 0; settings->aovs & AOV_BIT(aov) && i < row->components; i++)
            channels[count++] = (ExtraChannel){row->exr_names[i], layout->aovs[aov] + i,
                                               row->precision == PRECISION_ALWAYS_32};
    }
    return count;
}

static bool encode(const DeliveryOrder *order, uint32_t index, FrameForm form, const FetchedFrame *frame,
                   EncodedImage *encoded, Error *error) {
    const FloatImage *image = &frame->image;
    Settings settings = job_frame(order->job, index).settings;
    FilmLayout layout = film_layout(&settings);
    if (image->channels != layout.channels)
        return error_set(error, ERROR_FAILED, "the farm sent a frame with other channels than its job's");
    json_t *description = frame_description(order->job, index, frame->samples);
    char *tag = frame_tag(order, index, form, frame->samples);
    char *header = json_dumps(description, JSON_COMPACT | JSON_REAL_PRECISION(15));
    ExtraChannel extras[FILM_MAX_CHANNELS];
    Picture picture = {
        .image = *image,
        .extras = extras,
        .extra_count = list_aov_channels(&settings, &layout, extras),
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
    free(tag);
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
                       order->job->settings.samples};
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

static FrameOutcome write_image(FrameWriter *writer, Connection *connection, uint32_t index, ImageFile *file,
                                Error *error) {
    const DeliveryOrder *order = &writer->order;
    if (is_kept(order, index, file))
        return FRAME_KEPT;
    FetchedFrame frame;
    if (!client_fetch_frame(connection,
                            &(OpenFrameMessage){order->id, index, file->form, .token = order->token}, &frame,
                            error))
        return FRAME_NOT_WRITTEN;
    if (!frame.image.pixels)
        return FRAME_ABSENT;
    file->samples = frame.samples;
    EncodedImage encoded = {0};
    bool written = encode(order, index, file->form, &frame, &encoded, error) &&
                   write_file(writer, file->path, file->role, (Bytes){encoded.data, encoded.size}, error);
    if (written && file->form != FRAME_PARTIAL)
        give_hint(writer, index, &frame.image);
    free(encoded.data);
    free(frame.image.pixels);
    return written ? FRAME_WRITTEN : FRAME_NOT_WRITTEN;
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
            log_warning("%s lacks the camera, which was not stored with its frame, and the scene has been "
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
