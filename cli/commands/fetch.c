#include <inttypes.h>
#include <math.h>

#include "cli/commands/commands.h"
#include "client/farm/follow.h"
#include "common/base/log.h"

typedef struct FetchOptions {
    OutputOptions output;
    FarmOptions farm;
    bool partial, raw;
} FetchOptions;

#define AT(member) offsetof(FetchOptions, member)

static const Field OPTIONS[] = {
    {"partial", NULL, &VALUE_FLAG, AT(partial),
     .help = "Do not wait: write the frames as far as they have come"},
    {"raw", NULL, &VALUE_FLAG, AT(raw), .help = "Write a denoised job's frames as they were rendered"},
    {0},
};

static bool fetch_so_far(Farm *farm, const DeliveryOrder *order, Error *error) {
    Message *answer =
        client_ask(farm->connection, &(Message){MESSAGE_FOLLOW, .follow = {order->id, .token = order->token}},
                   MESSAGE_PROGRESS, error);
    if (!answer)
        return false;
    Delivery *delivery = delivery_new(order, error);
    if (!delivery) {
        message_free(answer);
        return false;
    }
    delivery_offer(delivery, answer->progress.done.items, answer->progress.done.count, false);
    delivery_offer(delivery, &(FrameRun){0, order->job->frame_count}, 1, true);
    bool done =
        delivery_collect(delivery, INFINITY, error) && delivery_finish(delivery, error) &&
        (delivery_count(delivery) ||
         error_set(error, ERROR_FAILED, "nothing of job %" PRIu64 " has been rendered yet", order->id));
    delivery_free(delivery);
    message_free(answer);
    return done;
}

static bool fetch_to_end(Farm *farm, const DeliveryOrder *order, Error *error) {
    Following following = {order->id, .order = order, .token = order->token};
    bool done = job_follow(farm, &following, error);
    json_decref(following.status);
    return done;
}

static void take_look_of_job(const Arguments *arguments, const Job *job, Look *look) {
    if (look->has_backdrop && !job_frame(job, 0).settings.transparent)
        log_warning("--background will not show: the job was submitted without it or --transparent");
    for (const Field *field = LOOK_TABLE; field->name; field++)
        if (!arguments_given(arguments, field->name))
            field_parse(field, field_format(field, &job->look).text, look, &(Error){0});
}

static bool fetch(Farm *farm, const Arguments *arguments, const JobRef *which, Error *error) {
    FetchOptions *options = arguments->options;
    DeliveryOrder order = {&farm->key, which->id, .token = which->token, .output = &options->output,
                           .raw = options->raw};
    Job *job = farm_describe_job(farm->connection, which, error);
    bool done = job && output_check_for_fetch(&options->output, job, &order.token, error);
    if (done) {
        order.job = job;
        take_look_of_job(arguments, job, &options->output.encoding.look);
        done = (options->partial ? fetch_so_far : fetch_to_end)(farm, &order, error);
    }
    job_free(job);
    return done;
}

static bool run(const Arguments *arguments, Error *error) {
    FetchOptions *options = arguments->options;
    if (!output_settle(&options->output, error))
        return false;
    if (options->partial && options->output.movie)
        return error_set(error, ERROR_INPUT, "--partial writes images, not a movie");
    Farm farm;
    JobRef job;
    bool done = farm_open(&options->farm, PATIENCE_AT_FIRST, &farm, error) &&
                farm_find_job(&farm, arguments->operands.items[0], &job, error) &&
                fetch(&farm, arguments, &job, error);
    farm_close(&farm);
    return done;
}

const Command FETCH_COMMAND = {
    .name = "fetch",
    .operands = "JOB",
    .summary = "Write a job's frames as they finish",
    .description =
        "The farm keeps linear frames, so a job can be fetched again in another format or look. Left out, "
        "--tonemap, --exposure and --background are as submitted. A file is skipped only where it is this very frame, written in this very way.",
    .examples = {{"An animation", "sheaf fetch 12 -o 'walk/####.exr'"},
                 {"The same frames as a movie", "sheaf fetch 12 --tonemap agx -o walk.mp4"},
                 {"A look at how it is coming along", "sheaf fetch last --partial -o so-far.png"}},
    .groups = {OUTPUT_GROUPS(AT(output)), {NULL, OPTIONS, 0}, FARM_GROUP(AT(farm))},
    .options_size = sizeof(FetchOptions),
    .run = run,
};
