#include "client/deliver/frame_encoding.h"

#include "client/deliver/metadata.h"
#include "client/deliver/tag.h"
#include "common/image/decode.h"

Look frame_look(const DeliveryOrder *order, uint32_t index) {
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

/* Takes the frame as Blender developed it, where the layers have that and no option changes the view. */
static bool encode_as_shown(Picture picture, Encoding encoding, EncodedImage *encoded, Error *error) {
    Look *look = &encoding.look;
    FloatImage shown = {.width = picture.image.width, .height = picture.image.height};
    if (picture.layers.size && encoding.format != IMAGE_FORMAT_EXR && look->tone_map == TONE_MAP_FILE &&
        look->exposure == 0 && !layers_read_shown(picture.layers, &shown, error))
        return false;
    if (shown.pixels) {
        picture.image = shown;
        look->tone_map = TONE_MAP_SRGB;
        look->grade = NULL;
    }
    bool made = image_encode(&picture, &encoding, encoded, error);
    free(shown.pixels);
    return made;
}

bool frame_encode_image(const DeliveryOrder *order, uint32_t index, FrameForm form, const FetchedFrame *frame,
                        Bytes layers, EncodedImage *encoded, Error *error) {
    const FloatImage *image = &frame->image;
    Settings settings = job_frame(order->job, index).settings;
    FilmLayout layout = film_layout(&settings);
    if (image->channels != layout.channels && image->channels != film_without_render_passes(layout).channels)
        return error_set(error, ERROR_FAILED, "the farm sent a frame with other channels than its job's");
    json_t *description = frame_description(order->job, index, frame->samples);
    char *tag = frame_tag(order, index, form, frame->samples);
    char *header = json_dumps(description, JSON_COMPACT | JSON_REAL_PRECISION(15));
    ExtraChannel extras[FILM_MAX_CHANNELS];
    Picture picture = {
        .image = *image,
        .extras = extras,
        .extra_count = list_aov_channels(&settings, &layout, extras),
        .layers = layers,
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
    bool made = encode_as_shown(picture, encoding, encoded, error);
    free(header);
    free(tag);
    json_decref(description);
    return made;
}
