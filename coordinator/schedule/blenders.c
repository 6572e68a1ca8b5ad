#include "coordinator/schedule/blenders.h"

#include <string.h>
#include <sys/param.h>

/* How near an offer comes to what is needed. */
typedef enum Match { MATCH_NOTHING, MATCH_BLENDER, MATCH_VERSION, MATCH_ENGINE, MATCH_ALL } Match;

static Match match(const FarmBlender *blender, Engine engine, BlenderNeeds needs) {
    if (!blender_version_fits(needs.version, blender->version))
        return MATCH_BLENDER;
    if (engine_is_blender(engine) && !(engine == ENGINE_EEVEE ? blender->eevee : blender->cycles))
        return MATCH_VERSION;
    return needs.scripts && !blender->scripts ? MATCH_ENGINE : MATCH_ALL;
}

static bool suits(const FarmBlender *blender, const FarmJob *job) {
    const Settings *settings = &job->description->settings;
    return match(blender, settings->engine, settings->blender) == MATCH_ALL;
}

/* Empty where any will do, as for a job that Blender only composites, whose renderer is Sheaf's. */
static const char *bound_version(const FarmJob *job) {
    return job_is_for_blender(job->description) ? job->record.renderer.text : "";
}

Obstacle blenders_fit(const FarmDevice *device, const FarmJob *job) {
    const char *bound = bound_version(job);
    Obstacle obstacle = OBSTACLE_KIND;
    for (size_t i = 0; i < device->blenders.count && obstacle != OBSTACLE_NONE; i++) {
        const FarmBlender *blender = &device->blenders.items[i];
        if (suits(blender, job))
            obstacle = !*bound || strcmp(bound, blender->version) == 0 ? OBSTACLE_NONE : OBSTACLE_RENDERER;
    }
    return obstacle;
}

const char *blenders_version(const Lease *lease) {
    const char *version = bound_version(lease->job);
    for (uint32_t i = 0; i < lease->worker->device_count; i++) {
        const FarmDevice *device = &lease->worker->devices[i];
        for (size_t j = 0; j < device->blenders.count && !*version; j++)
            if (suits(&device->blenders.items[j], lease->job))
                version = device->blenders.items[j].version;
    }
    return version;
}

typedef struct Candidate {
    const char *version;
    double rate; /* of the devices that could take the job with it now */
} Candidate;

typedef ARRAY(Candidate) Candidates;

static void add_to(Candidates *candidates, const char *version, double rate) {
    size_t at = 0;
    while (at < candidates->count && strcmp(candidates->items[at].version, version) != 0)
        at++;
    if (at == candidates->count)
        ARRAY_PUSH(candidates, (Candidate){version, 0});
    candidates->items[at].rate += rate;
}

/* The version with most of the farm behind it, whichever worker asks first; of equals, the latest. */
void blenders_bind(const Scheduler *scheduler, FarmJob *job, const FarmWorker *worker) {
    (void)worker;
    if (!job_is_for_blender(job->description) || *job->record.renderer.text)
        return;
    Candidates candidates = {0};
    FARM_DEVICES_FOREACH(scheduler, device) {
        double rate = placement_obstacle(scheduler, job, device) == OBSTACLE_NONE ? device->guessed_rate : 0;
        for (size_t i = 0; i < device->blenders.count; i++)
            if (suits(&device->blenders.items[i], job))
                add_to(&candidates, device->blenders.items[i].version, rate);
    }
    Candidate best = {"", 0};
    for (size_t i = 0; i < candidates.count; i++) {
        Candidate each = candidates.items[i];
        if (each.rate > best.rate || (each.rate == best.rate && strverscmp(each.version, best.version) > 0))
            best = each;
    }
    job->record.renderer = name_of(best.version);
    free(candidates.items);
}

/* The distinct versions that are offered, with commas between. */
static Reason list_versions(const Candidates *offered) {
    Reason list = {""};
    for (size_t i = 0; i < offered->count; i++)
        list = reason_format("%s%s%s", list.text, i ? ", " : "", offered->items[i].version);
    return list;
}

static Reason explain_match(Match best, Engine engine, BlenderNeeds needs, const char *worker,
                            const Candidates *offered) {
    Reason blender = needs.version.major
                         ? reason_format("Blender %s", blender_version_text(needs.version).text)
                         : reason_format("Blender");
    const char *purpose = engine == ENGINE_SHEAF ? " to composite" : "";
    switch (best) {
    case MATCH_NOTHING:
        return reason_format("needs %s%s, and no %s offers Blender", blender.text, purpose, worker);
    case MATCH_BLENDER:
        return reason_format("needs %s%s, and no %s offers it, only %s", blender.text, purpose, worker,
                             list_versions(offered).text);
    case MATCH_VERSION:
        return reason_format("needs %s, which works on no %s that offers %s",
                             engine == ENGINE_EEVEE ? "EEVEE" : "Cycles", worker, blender.text);
    case MATCH_ENGINE:
        return reason_format("runs the file's scripts, which no %s that offers %s allows", worker,
                             blender.text);
    default:
        return (Reason){""};
    }
}

Reason blenders_lack(const Scheduler *scheduler, Engine engine, BlenderNeeds needs, const Names *tags) {
    Match best = MATCH_NOTHING;
    Candidates offered = {0};
    FARM_DEVICES_FOREACH(scheduler, device) {
        for (size_t i = 0; i < device->blenders.count && placement_has_tags(device->worker, tags); i++) {
            best = MAX(best, match(&device->blenders.items[i], engine, needs));
            add_to(&offered, device->blenders.items[i].version, 0);
        }
    }
    Reason reason =
        explain_match(best, engine, needs, tags->count ? "worker with its tags" : "worker", &offered);
    free(offered.items);
    return reason;
}

Reason blenders_explain(const Scheduler *scheduler, const FarmJob *job) {
    const Job *description = job->description;
    Reason lack = blenders_lack(scheduler, description->settings.engine, description->settings.blender,
                                &description->tags);
    if (*lack.text)
        return reason_format("%s; see `sheaf worker --blender`", lack.text);
    return reason_format("began in Blender %s, which no worker has; `sheaf retry %llu` starts its unfinished "
                         "frames afresh in another",
                         job->record.renderer.text, (unsigned long long)job->record.id);
}
