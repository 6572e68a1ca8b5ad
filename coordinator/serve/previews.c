/* Requests for previews. A job that is being watched has one canvas, for one of its unfinished frames. */
#include "common/image/encode.h"
#include "coordinator/serve/server.h"

enum { JPEG_QUALITY = 88 };

struct Easel {
    unsigned references; /* the job's, and those of tasks */
    uint32_t frame;
    uint64_t edition;
    size_t extents_sent;
    Canvas *canvas; /* for the preview lane alone, while a task holds it */
};

typedef struct Previewing {
    Task task;
    FrameName name;
    FrameParts parts;
    Easel *easel; /* NULL for a finished frame */
    uint32_t side;
    const Job *job; /* for a JPEG; else NULL */
    FloatImage picture;
    EncodedImage jpeg;
} Previewing;

static void easel_release(Easel *easel) {
    if (!easel || --easel->references)
        return;
    canvas_free(easel->canvas);
    free(easel);
}

void previews_put_away(JobEntry *entry) {
    easel_release(entry->easel);
    entry->easel = NULL;
}

static bool has_pixels(const FrameParts *parts) {
    return parts->extents.count || parts->base_samples;
}

uint32_t previews_current_frame(const JobEntry *entry) {
    const WorkPool *pool = &entry->job->pool;
    uint32_t current = work_pool_current_frame(pool);
    FrameParts parts = spools_parts(entry, current, NULL);
    const RunSet *rendered = pool->noisy.total ? &pool->noisy : &pool->done;
    return has_pixels(&parts) || !rendered->total
               ? current
               : run_end(rendered->runs.items[rendered->runs.count - 1]) - 1;
}

/* With the job's look. A grey that suits both of the dashboard's themes stands behind what is transparent or
 * not yet rendered. What cannot be encoded is left out, like what cannot be read. */
static void encode_jpeg(Previewing *self) {
    const Look *submitted = &self->job->look;
    Look on_grey = {submitted->tone_map, submitted->exposure, .has_backdrop = true,
                    .backdrop = {0.13, 0.13, 0.13}};
    Encoding encoding = {IMAGE_FORMAT_JPEG, .quality = JPEG_QUALITY,
                         .look = job_look(self->job, self->name.frame, &on_grey)};
    image_encode(&(Picture){.image = self->picture}, &encoding, &self->jpeg, &(Error){0});
}

static void draw(Task *task, const Workplace *place) {
    Previewing *self = (Previewing *)task;
    self->picture = self->easel
                        ? preview_of_parts(place->folder, &self->parts, &self->easel->canvas, self->side)
                        : preview_of_file(place->folder, self->name, self->side);
    if (self->job && self->picture.pixels)
        encode_jpeg(self);
}

static void drawn(Coordinator *self, Task *task) {
    Previewing *previewing = (Previewing *)task;
    const FloatImage *image = &previewing->picture;
    Bytes pixels = {(const uint8_t *)image->pixels, sizeof(float) * 4 * image->width * image->height};
    if (previewing->job)
        pixels = (Bytes){previewing->jpeg.data, previewing->jpeg.size};
    answer(self, task->request,
           &(Message){MESSAGE_PICTURE,
                      .picture = {previewing->name.frame, image->width, image->height, pixels}});
    free(image->pixels);
    free(previewing->jpeg.data);
    free(previewing->parts.extents.items);
    easel_release(previewing->easel);
}

/* Leaves in `parts` a copy of the extents that the canvas has not had. */
static Easel *take_easel(JobEntry *entry, FrameParts *parts, uint64_t edition) {
    if (!entry->easel || entry->easel->frame != parts->frame || entry->easel->edition != edition) {
        previews_put_away(entry);
        entry->easel = NEW(Easel);
        *entry->easel = (Easel){1, parts->frame, .edition = edition};
    }
    Easel *easel = entry->easel;
    size_t fresh = parts->extents.count - easel->extents_sent;
    parts->extents = fresh ? extents_copy(parts->extents.items + easel->extents_sent, fresh) : (Extents){0};
    easel->extents_sent += fresh;
    easel->references++;
    return easel;
}

void serve_preview(Coordinator *self, Request *request) {
    static const TaskType TYPE = {draw, drawn, TRY_ONCE};
    const PreviewMessage *preview = &request->message->preview;
    JobEntry *entry = request->job;
    uint32_t frame = preview->frame == FRAME_CURRENT ? previews_current_frame(entry) : preview->frame;
    if (frame >= entry->job->description->frame_count) {
        answer_failure(self, request, ERROR_INPUT, "job %" PRIu64 " has no such frame", entry->id);
        return;
    }
    Previewing previewing = {.side = MIN(MAX(preview->side, 1), PREVIEW_MAX_SIDE),
                             .job = preview->jpeg ? entry->job->description : NULL};
    if (!frames_find(entry, frame, FRAME_PARTIAL, &previewing.name)) {
        uint64_t edition;
        previewing.parts = spools_parts(entry, frame, &edition);
        if (!has_pixels(&previewing.parts)) {
            answer(self, request, &(Message){MESSAGE_PICTURE, .picture.frame = frame});
            return;
        }
        previewing.easel = take_easel(entry, &previewing.parts, edition);
    }
    entry->last_previewed = self->scheduler.now;
    task_start(self, memory_copy(&previewing, sizeof previewing), LANE_PREVIEW, &TYPE, request, NULL);
}
