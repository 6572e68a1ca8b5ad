#include "worker/render/guide.h"

#include "worker/render/portals.h"

/* Where fewer of its scattered rays than this reach the sky, a scene is a room, and is probed further. */
#define ROOM_OPENNESS 0.15
enum { ROOM_GLANCES_AROUND = 15, ROOM_GLANCES_AT_SKY = 3 };

/* Sky this much brighter than the mean of what is seen is better found by its map than through a portal. */
#define PEAK_OVER_MEAN 6

/* No kind of light gets less than this, beside the strongest. */
#define LEAST_WORTH 0.08

typedef struct Guide {
    Probe *probe;
    double openness, mean_radiance; /* of the sky, as scattered rays see it */
    Portal portals[MAX_PORTALS];
    uint32_t portal_count;
    Vector peak;
    double portal_shares[2]; /* at points that do not see the peak through a portal, and at those that do */
} Guide;

/* Declares `glance`. */
#define EACH_GLANCE(guide, kind)                                           \
    for (const Glance *glance = (guide)->probe->glances[kind].items,       \
                      *end = glance + (guide)->probe->glances[kind].count; \
         glance < end; glance++)

static double ratio(double part, double whole) {
    return whole > 0 ? part / whole : 0;
}
static double light_of(const Glance *glance) {
    return glance->open ? glance->light * glance->from->weight : 0;
}
static bool is_admitted(const Guide *guide, const Stop *from, Vector direction, double margin) {
    return vector_dot(from->normal, direction) >= -margin &&
           portals_admit(guide->portals, guide->portal_count, from, direction, margin);
}

static double mean_light(const Guide *guide, LookKind kind) {
    double sum = 0;
    EACH_GLANCE(guide, kind) {
        sum += light_of(glance);
    }
    return ratio(sum, (double)guide->probe->glances[kind].count);
}

/* The mean radiance is a geometric one, which a stray look at the sun does not upset. */
static void measure_openness(Guide *guide) {
    double escapes = 0, logs = 0, darkest = 1e-3 * guide->probe->sky_light / (4 * M_PI);
    EACH_GLANCE(guide, LOOK_AROUND) {
        escapes += glance->open;
        logs += glance->open ? log(fmax(glance->light, darkest)) : 0;
    }
    guide->openness = ratio(escapes, (double)guide->probe->glances[LOOK_AROUND].count);
    guide->mean_radiance = escapes > 0 ? exp(logs / escapes) : 0;
}

/* Portals serve the plain sky that comes through them, and the map serves the rest. */
static void share_with_portals(Guide *guide, double peak) {
    const Probe *probe = guide->probe;
    double through = 0, stray = 0, peaks[2] = {0}, stops[2] = {0};
    EACH_GLANCE(guide, LOOK_AROUND) {
        if (glance->open && glance->light <= peak)
            *(is_admitted(guide, glance->from, glance->direction, 0) ? &through : &stray) +=
                light_of(glance) / (double)probe->glances[LOOK_AROUND].count;
    }
    EACH_GLANCE(guide, LOOK_SKY) {
        if (probe->patch_radiance[glance->patch] > peak)
            guide->peak = vector_along(guide->peak, glance->direction, light_of(glance));
    }
    guide->peak = vector_direction(guide->peak);
    EACH_GLANCE(guide, LOOK_SKY) {
        bool admitted = is_admitted(guide, glance->from, guide->peak, PORTAL_MARGIN);
        peaks[admitted] += probe->patch_radiance[glance->patch] > peak ? light_of(glance) : 0;
        stops[admitted]++;
    }
    for (int admitted = 0; admitted < 2; admitted++) {
        double other = stray + fmax(ratio(peaks[0], stops[0]), ratio(peaks[admitted], stops[admitted]));
        guide->portal_shares[admitted] =
            fmin(ratio(sqrt(through), sqrt(through) + sqrt(other)), 1 - LEAST_WORTH);
    }
}

static void find_portals(Guide *guide) {
    probe_look(guide->probe, LOOK_AROUND, ROOM_GLANCES_AROUND);
    probe_look(guide->probe, LOOK_SKY, ROOM_GLANCES_AT_SKY);
    measure_openness(guide);
    double peak = PEAK_OVER_MEAN * guide->mean_radiance;
    guide->portal_count = portals_find(guide->probe, peak, guide->portals);
    share_with_portals(guide, peak);
}

/* How often each patch is seen by those that face it. A run along the Z curve is a square of patches, and
 * where few rays went, each borrows from the square round it. */
static void measure_visibility(const Guide *guide, double *visibility) {
    enum { BORROWED_RAYS = 16 };
    double tried[SKY_PATCHES] = {0}, seen[SKY_PATCHES] = {0};
    for (LookKind kind = LOOK_AROUND; kind <= LOOK_SKY; kind++) {
        EACH_GLANCE(guide, kind) {
            tried[glance->patch] += glance->light > 0;
            seen[glance->patch] += glance->open;
        }
    }
    for (uint32_t size = SKY_PATCHES / 2; size; size /= 4) {
        for (uint32_t first = 0; first < SKY_PATCHES; first += size) {
            double all = BORROWED_RAYS,
                   open = all * (size == SKY_PATCHES / 2 ? fmax(guide->openness, 1e-3) : visibility[first]);
            for (uint32_t patch = first; patch < first + size; patch++)
                all += tried[patch], open += seen[patch];
            for (uint32_t patch = first; patch < first + size; patch++)
                visibility[patch] = open / all;
        }
    }
}

/* The map is sampled for what scattered rays and portals do not find well: the light above the mean (Karlík
 * and others 2019, "MIS compensation"). Returns the share of the visible light that this leaves it. */
static double weigh_patches(const Guide *guide, Bin *bins) {
    const Probe *probe = guide->probe;
    double weights[SKY_PATCHES], all = 0, left = 0;
    double found =
        guide->mean_radiance * (guide->portal_count ? 1 : fmin(guide->openness / ROOM_OPENNESS, 1));
    measure_visibility(guide, weights);
    for (uint32_t patch = 0; patch < SKY_PATCHES; patch++) {
        all += weights[patch] = probe->patch_light[patch] * sqrt(weights[patch]);
        left += weights[patch] *= fmax(1 - ratio(found, probe->patch_radiance[patch]), 0.01);
    }
    bins_fill(bins, weights, SKY_PATCHES);
    return ratio(left, all);
}

/* A kind of light is worth the root of what it gives. Where there are portals, the sun is worth more to a
 * point that sees it through one. */
static void share_out(const Guide *guide, bool samples_sky, Lights *lights) {
    double sums[2] = {0}, counts[2] = {0};
    EACH_GLANCE(guide, LOOK_SUN) {
        bool admitted =
            lights->sun_count == 1 && is_admitted(guide, glance->from, glance->direction, PORTAL_MARGIN);
        sums[admitted] += light_of(glance);
        counts[admitted] += glance->light > 0;
    }
    double sky = samples_sky ? sqrt(mean_light(guide, LOOK_SKY)) : 0,
           emitters = sqrt(mean_light(guide, LOOK_EMITTER));
    double sun = sqrt(ratio(sums[0], counts[0])), admitted_sun = fmax(sqrt(ratio(sums[1], counts[1])), sun);
    double strongest = fmax(fmax(sky, emitters), sun), least = strongest > 0 ? LEAST_WORTH * strongest : 1;
    sky = samples_sky ? fmax(sky, least) : 0;
    emitters = lights->emitter_count ? fmax(emitters, least) : 0;
    sun = lights->sun_count ? fmax(sun, least) : 0;
    admitted_sun = fmin(fmax(admitted_sun, sun), sun + (sky + emitters) / LEAST_WORTH);
    lights->sky_share = (float)ratio(sky, sky + emitters);
    lights->emitter_share = (float)ratio(emitters, sky + emitters);
    lights->sun_share = (float)ratio(sun, sun + sky + emitters);
    lights->admitted_sun_share = (float)ratio(admitted_sun, admitted_sun + sky + emitters);
}

static bool write_page(RenderFrame *frame, const Guide *guide, const Bin *patches, Error *error) {
    Sky *sky = &frame->scene.sky;
    Section section = section_new(PAGE_GUIDE, UINT32_MAX);
    bool written = section_add_copy(&section, patches, SKY_PATCHES * sizeof(Bin), &sky->patches, error) &&
                   section_add_copy(&section, guide->portals, sizeof guide->portals, &sky->portals, error);
    frame->pages[PAGE_GUIDE] = section.pages[PAGE_GUIDE];
    sky->portal_count = guide->portal_count;
    sky->portal_share = (float)guide->portal_shares[0];
    sky->admitted_portal_share = (float)guide->portal_shares[1];
    vector_to_floats(guide->peak, sky->peak);
    return written;
}

bool guide_frame(RenderFrame *frame, const Settings *settings, const Environment *environment, Error *error) {
    Guide guide = {.probe = probe_new(frame, settings, environment)};
    Bin patches[SKY_PATCHES];
    bool samples_sky = guide.probe->sky_light > 0;
    if (samples_sky) {
        measure_openness(&guide);
        if (guide.openness > 0 && guide.openness < ROOM_OPENNESS)
            find_portals(&guide);
        /* Under an open and even sky, shadow rays would add only time. */
        samples_sky = weigh_patches(&guide, patches) > 0.05 || guide.portal_count;
    }
    share_out(&guide, samples_sky, &frame->scene.lights);
    probe_free(guide.probe);
    return !samples_sky || write_page(frame, &guide, patches, error);
}
