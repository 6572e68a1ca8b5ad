#include "client/plan/metering.h"

#include <math.h>

#include "common/base/log.h"

/* At this a white surface is more than three stops over white, which no one intends. */
#define BLINDING_LUX 30.0

/* The same for a model, which the studio lights well already. */
#define BLINDING_LUX_IN_STUDIO 10.0

/* The same for a camera that stands within the scene, where walls may keep most of the light out. */
#define BLINDING_LUX_WITHIN 300.0

/* What such lamps are brought to: a white surface that faces them then reads 0.64. */
#define PLEASANT_LUX 2.0

/* Below this, the best lit white surface reads under 0.03. */
#define DIM_LUX 0.1

/* The limit of --exposure. */
#define MIN_STOPS (-100)

/* The exporter drops area lights and the world. Where too little is left to see by, the other lamps make up
 * for them, though they get no brighter than the file has them. */
static double scale_for_blender(const SceneSummary *summary) {
    double scale = summary->blender_lamp_scale, lux = scale * summary->peak_lux;
    return lux > 0 && lux < DIM_LUX && summary->cameras.count ? fmin(scale * PLEASANT_LUX / lux, 1) : scale;
}

static double blinding_lux(const SceneSummary *summary, bool in_studio) {
    if (in_studio)
        return BLINDING_LUX_IN_STUDIO;
    return summary->camera_is_within ? BLINDING_LUX_WITHIN : BLINDING_LUX;
}

Metering metering_of(const ShotRequest *request, const Source *source) {
    const SceneSummary *summary = source->bundle->summary;
    Metering metering = {request->options->settings.light_scale, 0};
    /* A .blend has an exposure of its own. */
    if (source->defaults || sheaf_options_is_set(request->given, "light-scale") || !request->is_metered)
        return metering;
    if (summary->blender_lamp_scale > 0)
        metering.light_scale = scale_for_blender(summary);
    double lux = metering.light_scale * summary->typical_lux;
    if (!request->options->environment)
        lux += request->options->settings.environment_strength * summary->world_lux;
    bool in_studio = !summary->cameras.count && !request->options->environment && !summary->has_world;
    if (lux <= blinding_lux(summary, in_studio))
        return metering;
    double stops = fmax(round(log2(PLEASANT_LUX / lux)), MIN_STOPS);
    /* A model's lamps must suit the studio that it stands in. Anything else keeps its true values. */
    if (in_studio)
        metering.light_scale *= exp2(stops);
    else
        metering.exposure = stops;
    return metering;
}

void metering_report_add(MeteringReport *report, const ShotRequest *request, Metering metering) {
    report->scenes++;
    if (metering.light_scale == request->options->settings.light_scale && metering.exposure == 0)
        return;
    report->changed_scenes++;
    report->last = metering;
}

void metering_report_log(const MeteringReport *report) {
    if (!report->changed_scenes)
        return;
    Metering last = report->last;
    if (report->scenes > 1)
        log_info(
            "Using a --light-scale or an --exposure for %zu of the scenes, whose lamps would white them out.",
            report->changed_scenes);
    else if (last.exposure == 0)
        log_info("Using --light-scale %.3g for a fair exposure: the lamps would white the picture out.",
                 last.light_scale);
    else if (last.light_scale == 1)
        log_info("Using --exposure %.0f, but not for EXR: the lamps would white the picture out.",
                 last.exposure);
    else
        log_info("Using --light-scale %.3g --exposure %.0f: the lamps would white the picture out.",
                 last.light_scale, last.exposure);
}
