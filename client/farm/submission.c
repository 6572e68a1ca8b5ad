#include "client/farm/submission.h"

#include "cli/screen/live.h"
#include "cli/screen/units.h"
#include "common/base/clock.h"

Plan *job_prepare(const Arguments *arguments, JobOptions *options, bool writes, Error *error) {
    OutputOptions *output = &options->output;
    /* A backdrop shows only where the environment does not. */
    options->plan.settings.transparent |= output->encoding.look.has_backdrop;
    if (writes && !output_settle(output, error))
        return NULL;
    if (output->movie && !options->plan.frames)
        options->plan.frames = "all";
    Plan *plan = plan_new(arguments, &options->plan, error);
    if (plan && writes && !output_check(output, plan->job, error)) {
        plan_free(plan);
        return NULL;
    }
    if (plan)
        output->encoding.look.exposure += plan->exposure;
    return plan;
}

typedef struct Upload {
    Plan *plan;
    double last_shown;
    uint64_t sent;
    bool live;
} Upload;

static bool read_asset(void *upload, const Hash *hash, Bytes *bytes, Error *error) {
    return plan_assets_read(((Upload *)upload)->plan->assets, hash, bytes, error);
}

static void draw_upload(const Terminal *terminal, const void *upload) {
    terminal_line(terminal, STYLE_PLAIN, "Sending what the farm lacks: %s",
                  figure_bytes(((const Upload *)upload)->sent).text);
}

static void note_upload(void *context, uint64_t sent) {
    Upload *upload = context;
    upload->sent = sent;
    if (upload->live && clock_seconds() - upload->last_shown >= LIVE_INTERVAL) {
        upload->last_shown = clock_seconds();
        live_draw(draw_upload, upload);
    }
}

uint64_t job_submit(Farm *farm, Plan *plan, const Hash *token, Error *error) {
    Upload upload = {plan, clock_seconds(), .live = live_begin(LIVE_BELOW_MESSAGES)};
    uint64_t job = client_submit(farm->connection, plan->job, token,
                                 &(AssetSource){read_asset, note_upload, &upload}, error);
    plan_assets_release(plan->assets);
    if (upload.live)
        live_end();
    return job;
}
