/* Writes a job's frames: as its plan says, or by other options, which are first checked against the job. */
#include <inttypes.h>
#include <math.h>

#include "client/deliver/delivery.h"
#include "client/deliver/output_check.h"
#include "client/farm/follow.h"
#include "client/farm/observer.h"
#include "client/options.h"
#include "client/plan/plan.h"
#include "common/base/log.h"

static bool fetch_so_far(SheafJob *job, const DeliveryOrder *order, SheafObserver observer, Error *error) {
    Message request = {MESSAGE_FOLLOW, .follow = {order->id, .token = order->token}};
    Message *answer = farm_ask(job->farm, &request, MESSAGE_PROGRESS, error);
    Delivery *delivery = answer ? delivery_new(order, &observer, error) : NULL;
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

static bool deliver(SheafJob *job, const Job *description, const OutputOptions *output, FetchOptions fetch,
                    const SheafObserver *observer, Error *error) {
    if (fetch.raw && !output_check_raw(description, "--raw", error))
        return false;
    DeliveryOrder order = delivery_order_of(job, description, output);
    order.raw = fetch.raw;
    return fetch.partial ? fetch_so_far(job, &order, observer_or_default(observer), error)
                         : job_follow(job, &order, observer, error);
}

/* What the options leave open is as it was submitted. */
static void take_look_of_job(const SheafOptions *options, const Job *job, Look *look) {
    if (look->has_backdrop && !job_frame(job, 0).settings.transparent)
        log_warning("--background will not show: the job was submitted without it or --transparent");
    for (const Field *field = LOOK_TABLE; field->name; field++)
        if (!sheaf_options_is_set(options, field->name))
            field_parse(field, field_format(field, &job->look).text, look, &(Error){0});
}

static bool deliver_by_options(SheafJob *job, const SheafOptions *options, const SheafObserver *observer,
                               Error *error) {
    OutputOptions output = options->output;
    if (!sheaf_options_check_output(options, error) || !output_settle(&output, error))
        return false;
    Job *description = farm_describe_job(job->farm->connection, &job->ref, error);
    bool done = description && output_check(&output, description, &job->ref.token, job->farm->cancel, error);
    if (done) {
        take_look_of_job(options, description, &output.encoding.look);
        done = deliver(job, description, &output, options->fetch, observer, error);
    }
    job_free(description);
    return done;
}

bool sheaf_job_deliver(SheafJob *self, const SheafOptions *options, const SheafObserver *observer,
                       SheafError *error) {
    self->ended = false;
    if (options)
        return deliver_by_options(self, options, observer, error);
    const SheafPlan *plan = self->plan;
    if (!plan)
        return error_set(error, ERROR_INPUT, "a job that was not submitted here needs options to be written");
    return sheaf_options_check_output(plan->options, error) &&
           deliver(self, plan->job, &plan->options->output, plan->options->fetch, observer, error);
}
