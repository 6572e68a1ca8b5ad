#include "coordinator/serve/previews.h"

#include <inttypes.h>
#include <sys/param.h>
#include <utlist.h>

#include "common/image/encode.h"
#include "coordinator/pixels/preview.h"
#include "coordinator/serve/frames.h"

/* A watcher asks about once a second, so one that has been silent for this long has gone. */
#define IDLE_SECONDS 10.0

/* High enough that the noise which a preview shows is the render's own. */
enum { JPEG_QUALITY = 88 };

typedef struct LivePreview {
    unsigned references; /* the list's, and those of tasks */
    uint64_t job, edition;
    uint32_t frame;
    size_t extents_sent;
    double last_used;
    Canvas *canvas; /* for the preview thread alone, while a task holds it */
    struct LivePreview *next;
} LivePreview;

struct Previews {
    const Scheduler *scheduler;
    Tasks *tasks;
    const Spools *spools;
    LivePreview *live;
};

typedef struct Previewing {
    Task task;
    FrameName name;
    FrameParts parts;
    LivePreview *live; /* NULL for a finished frame */
    uint32_t side;
    const Job *job; /* for a JPEG; else NULL */
    FloatImage picture;
    EncodedImage jpeg;
} Previewing;

static void live_release(LivePreview *live) {
    if (!live || --live->references)
        return;
    canvas_free(live->canvas);
    free(live);
}

static void drop(Previews *self, LivePreview *live) {
    LL_DELETE(self->live, live);
    live_release(live);
}

void previews_tend(Previews *self) {
    LivePreview *live, *next;
    LL_FOREACH_SAFE(self->live, live, next)
    if (self->scheduler->now - live->last_used > IDLE_SECONDS)
        drop(self, live);
}

static bool has_pixels(const FrameParts *parts) {
    return parts->extents.count || parts->base_samples;
}

uint32_t previews_current_frame(const Spools *spools, const JobEntry *entry) {
    const WorkPool *pool = &entry->job->pool;
    uint32_t current = work_pool_current_frame(pool);
    FrameParts parts = spools_parts(spools, entry, current, NULL);
    const RunSet *rendered = pool->raw.total ? &pool->raw : &pool->done;
    return has_pixels(&parts) || !rendered->total
               ? current
               : run_end(rendered->runs.items[rendered->runs.count - 1]) - 1;
}

/* With the job's look. A grey that suits both of the dashboard's themes stands behind what is transparent or
 * not yet rendered. What cannot be encoded is left out, like what cannot be read. */
static void encode_jpeg(Previewing *self) {
    const Look *submitted = &self->job->look;
    Look on_grey = {submitted->tone_map, submitted->exposure, submitted->is_metered, .has_backdrop = true,
                    .backdrop = {0.13, 0.13, 0.13}};
    Encoding encoding = {IMAGE_FORMAT_JPEG, .quality = JPEG_QUALITY,
                         .look = job_look(self->job, self->name.frame, &on_grey)};
    image_encode(&(Picture){.image = self->picture}, &encoding, &self->jpeg, &(Error){0});
}

static void draw(Task *task, const Storage *storage) {
    Previewing *self = (Previewing *)task;
    self->picture = self->live
                        ? preview_of_parts(storage->folder, &self->parts, &self->live->canvas, self->side)
                        : preview_of_file(storage->folder, self->name, self->side);
    if (self->job && self->picture.pixels)
        encode_jpeg(self);
}

static void drawn(Task *task) {
    Previewing *previewing = (Previewing *)task;
    const FloatImage *image = &previewing->picture;
    Bytes pixels = {(const uint8_t *)image->pixels, sizeof(float) * 4 * image->width * image->height};
    if (previewing->job)
        pixels = (Bytes){previewing->jpeg.data, previewing->jpeg.size};
    request_answer(task->request,
                   &(Message){MESSAGE_PICTURE,
                              .picture = {previewing->name.frame, image->width, image->height, pixels}});
    free(image->pixels);
    free(previewing->jpeg.data);
    free(previewing->parts.extents.items);
    live_release(previewing->live);
}

/* Leaves in `parts` a copy of the extents that the canvas has not had. */
static LivePreview *take_live_preview(Previews *self, FrameParts *parts, uint64_t edition) {
    LivePreview *live;
    LL_SEARCH_SCALAR(self->live, live, job, parts->job);
    if (!live || live->frame != parts->frame || live->edition != edition) {
        if (live)
            drop(self, live);
        live = NEW(LivePreview);
        *live = (LivePreview){1, parts->job, edition, .frame = parts->frame};
        LL_PREPEND(self->live, live);
    }
    size_t fresh = parts->extents.count - live->extents_sent;
    parts->extents = fresh ? extents_copy(parts->extents.items + live->extents_sent, fresh) : (Extents){0};
    live->extents_sent += fresh;
    live->last_used = self->scheduler->now;
    live->references++;
    return live;
}

static void serve_preview(void *service, Request *request) {
    static const TaskType TYPE = {draw, drawn, TRY_ONCE};
    Previews *self = service;
    const PreviewMessage *preview = &request->message->preview;
    JobEntry *entry = request->job;
    uint32_t frame =
        preview->frame == FRAME_CURRENT ? previews_current_frame(self->spools, entry) : preview->frame;
    if (frame >= entry->job->description->frame_count) {
        request_fail(request, ERROR_INPUT, "job %" PRIu64 " has no such frame", entry->id);
        return;
    }
    Previewing previewing = {.side = MIN(MAX(preview->side, 1), PREVIEW_MAX_SIDE),
                             .job = preview->jpeg ? entry->job->description : NULL};
    if (!frames_find(entry, frame, FRAME_PARTIAL, &previewing.name)) {
        uint64_t edition;
        previewing.parts = spools_parts(self->spools, entry, frame, &edition);
        if (!has_pixels(&previewing.parts)) {
            request_answer(request, &(Message){MESSAGE_PICTURE, .picture.frame = frame});
            return;
        }
        previewing.live = take_live_preview(self, &previewing.parts, edition);
    }
    tasks_start(self->tasks, memory_copy(&previewing, sizeof previewing),
                (Task){&TYPE, QUEUE_PREVIEW, .owner = self, .request = request});
}

Previews *previews_new(Router *router, const Scheduler *scheduler, Tasks *tasks, const Spools *spools) {
    static const Route ROUTES[] = {
        {MESSAGE_PREVIEW, serve_preview, JOB_IN(preview)},
    };
    Previews *self = NEW(Previews);
    *self = (Previews){.scheduler = scheduler, .tasks = tasks, .spools = spools};
    router_add(router, ROUTES, COUNT_OF(ROUTES), self);
    return self;
}

void previews_free(Previews *self) {
    while (self->live)
        drop(self, self->live);
    free(self);
}
