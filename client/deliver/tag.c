#include "client/deliver/tag.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "common/base/file.h"
#include "common/net/checksum.h"

#define JOB_FORMAT "job %.32s "
#define FORM_FORMAT " form %d "

/* The numbers are those in files that release 1 wrote, so that fetch still skips them. Its AgX was another.
 */
static const char *const TONE_MAP_TAGS[] = {
    [TONE_MAP_NEUTRAL] = "0", [TONE_MAP_AGX] = "agx", [TONE_MAP_SRGB] = "2", [TONE_MAP_FILE] = "file"};

static uint64_t checksum_of_bytes(Bytes bytes) {
    return checksum_of(bytes.data, bytes.size);
}

/* A frame's description holds all that decides its pixels, but not its scene's view transform. */
static char *name_by_content(const DeliveryOrder *order, uint32_t index) {
    const ViewTransforms *transforms = &order->job->view_transforms;
    ViewTransformId id = job_series(order->job, index)->view_transform;
    Frame frame = job_frame(order->job, index);
    size_t size;
    uint8_t *description = frame_encode(&frame, &size);
    Hash content = hash_of(description, size);
    free(description);
    return string_format(
        "render %.16s frame %.32s view %" PRIx64 " %" PRIx64, hash_text(order->local_renderer).text,
        hash_text(&content).text,
        id.table ? checksum_of_bytes(grade_packed(transforms->grades.items[id.grade - 1])) : 0,
        id.table ? checksum_of_bytes(stored_table_packed(transforms->tables.items[id.table - 1])) : 0);
}

char *frame_tag(const DeliveryOrder *order, uint32_t index, FrameForm form, uint32_t samples) {
    const Encoding *encoding = &order->output->encoding;
    Look look = job_look(order->job, index, &encoding->look);
    char *name = order->local_renderer
                     ? name_by_content(order, index)
                     : string_format(JOB_FORMAT "frame %u", hash_text(&order->token).text, index);
    char *tag =
        string_format("%s samples %u" FORM_FORMAT "bits %u quality %u look %s %a %d %a %a %a", name, samples,
                      form, encoding->bits, encoding->quality, TONE_MAP_TAGS[look.tone_map], look.exposure,
                      look.has_backdrop, look.backdrop[0], look.backdrop[1], look.backdrop[2]);
    free(name);
    return tag;
}

/* NULL for a file that has none. */
static char *read_tag(const char *path) {
    Bytes file;
    if (!file_map(path, &file, &(Error){0}))
        return NULL;
    char *tag = image_read_tag(file);
    file_unmap(file);
    return tag;
}

bool file_is_frame(const char *path, const DeliveryOrder *order, uint32_t index, FrameForm form) {
    char *found = read_tag(path);
    char *expected = found ? frame_tag(order, index, form, frame_samples(order, index)) : NULL;
    bool same = found && strcmp(found, expected) == 0;
    free(expected);
    free(found);
    return same;
}

/* Takes `part`. */
static bool tag_holds(const char *path, char *part) {
    char *tag = read_tag(path);
    bool holds = tag && strstr(tag, part);
    free(tag);
    free(part);
    return holds;
}

bool file_is_raw_frame(const char *path) {
    return tag_holds(path, string_format(FORM_FORMAT, FRAME_RAW));
}

bool file_is_of_job(const char *path, const Hash *token) {
    return tag_holds(path, string_format(JOB_FORMAT, hash_text(token).text));
}

char *movie_tag(const DeliveryOrder *order, uint32_t first_index) {
    char *text;
    size_t size;
    FILE *tags = open_memstream(&text, &size);
    for (uint32_t i = 0; i < job_series(order->job, first_index)->frames.count; i++) {
        char *tag = frame_tag(order, first_index + i, FRAME_FINAL, frame_samples(order, first_index));
        fprintf(tags, "%s\n", tag);
        free(tag);
    }
    fclose(tags);
    Hash all = hash_of(text, size);
    free(text);
    return string_format("sheaf render %.32s", hash_text(&all).text);
}

/* The tag is a hash, so that wherever it is found in the file, it is the comment. */
bool file_is_movie(const char *path, const DeliveryOrder *order, uint32_t first_index) {
    Bytes file;
    if (!file_map(path, &file, &(Error){0}))
        return false;
    char *tag = movie_tag(order, first_index);
    bool found = memmem(file.data, file.size, tag, strlen(tag));
    free(tag);
    file_unmap(file);
    return found;
}
