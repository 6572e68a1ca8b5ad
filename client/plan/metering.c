#include "client/plan/metering.h"

#include <math.h>

#include "common/base/log.h"

/* From version 3.4 the exporter turns watts into lumens, at the eye's peak efficacy. */
#define LUMENS_PER_WATT 683.0

/* Past this, a white surface is more than six stops over white, which no one intends. */
#define BLINDING_LUX 300.0

/* What the exposure brings that to: a white surface that faces the lamps then reads 0.64. */
#define PLEASANT_LUX 2.0

static bool is_wanted(const ShotRequest *request) {
    return !sheaf_options_is_set(request->given, "light-scale") &&
           !sheaf_options_is_set(request->given, "exposure");
}

/* What gives the lamps the brightness that they had in Blender. */
static double blender_light_scale(const SceneSummary *summary) {
    if (!summary->blender_exporter || summary->peak_lux == 0)
        return 1;
    /* Older ones wrote a lamp's watts as its candela, and a sun rightly. */
    if (summary->blender_exporter < 304)
        return summary->has_sun ? 1 : 1 / (4 * M_PI);
    /* The file does not say whether the exporter was told to leave lamps alone. Those then give about 1 lux,
     * and the others about 683, so the line is drawn half way in stops. */
    return summary->peak_lux > sqrt(LUMENS_PER_WATT) ? 1 / LUMENS_PER_WATT : 1;
}

/* A .blend has its own exposure. */
double metering_add(Metering *metering, const ShotRequest *request, const Source *source) {
    const SceneSummary *summary = source->bundle->summary;
    bool metered = is_wanted(request) && !source->defaults;
    double scale = metered ? blender_light_scale(summary) : 1,
           lux = metered ? scale * summary->typical_lux : 0;
    metering->min_lux = metering->scenes++ ? fmin(metering->min_lux, lux) : lux;
    if (scale != 1) {
        metering->scaled_scenes++;
        metering->light_scale = scale;
    }
    return scale * request->options->settings.light_scale;
}

void metering_finish(const Metering *metering, const ShotRequest *request, SheafPlan *plan) {
    if (metering->scaled_scenes && metering->scenes == 1)
        log_info(
            "Using --light-scale %.3g, which undoes Blender's glTF exporter and gives Blender's exposure.",
            metering->light_scale);
    else if (metering->scaled_scenes)
        log_info(
            "Using a --light-scale for %zu of the scenes, which undoes Blender's glTF exporter and gives Blender's exposure.",
            metering->scaled_scenes);
    if (metering->min_lux <= BLINDING_LUX)
        return;
    /* The limits are those of the two options. */
    plan->exposure = fmax(round(log2(PLEASANT_LUX / metering->min_lux)), -100);
    if (!request->options->environment && !sheaf_options_is_set(request->given, "env-strength"))
        plan->job->settings.environment_strength = fmin(exp2(-plan->exposure), 1e12);
    log_info("The lamps give about %.0f lux, so pictures other than EXR get --exposure %.0f.",
             metering->min_lux, plan->exposure);
}
