#include "worker/render/guide.h"

#include "worker/render/portals.h"
#include "worker/render/sky.h"

/* Sky this much brighter than the mean of what is seen is better found by its map than through a portal. */
#define PEAK_OVER_MEAN 6

/* No kind of light gets a smaller share than this of the strongest's, since it may be the only one that
 * reaches some corner that the pass missed. */
#define MIN_SHARE 0.08

/* What the pass never saw, or saw as black, counts as this share of the usual, so that it keeps some samples.
 */
#define MIN_SEEN 1e-3

/* A patch that scattered rays find well keeps this share of its samples, so that no pdf is 0. */
#define MIN_COMPENSATED 0.01

/* Where scattered rays leave less than this share of the sky's light, as under an open and even sky, shadow
 * rays to it would add only time. */
#define MIN_SKY_LEFT 0.05

typedef struct Guide {
    const Observations *seen;
    const SkyLight *sky;
    double openness;      /* the share of scattered rays that reach the sky */
    double mean_radiance; /* of the sky, as those see it */
    Portal portals[MAX_PORTALS];
    uint32_t portal_count;
    Vector peak;             /* toward the brightest of the sky that gets in */
    double portal_shares[2]; /* at points that do not see the peak through a portal, and at those that do */
} Guide;

/* Declares `ray`. */
#define EACH_RAY(guide, aim)                                            \
    for (const ObservedRay *ray = (guide)->seen->rays[aim].items,       \
                           *end = ray + (guide)->seen->rays[aim].count; \
         ray < end; ray++)

static double ratio(double part, double whole) {
    return whole > 0 ? part / whole : 0;
}
static double light_of(const ObservedRay *ray) {
    return ray->unblocked ? ray->light * ray->from->weight : 0;
}
static bool is_admitted(const Guide *guide, const PathVertex *from, Vector direction, double margin) {
    return vector_dot(from->normal, direction) >= -margin &&
           portals_admit(guide->portals, guide->portal_count, from, direction, margin);
}

static double mean_light(const Guide *guide, RayAim aim) {
    double sum = 0;
    EACH_RAY(guide, aim) {
        sum += light_of(ray);
    }
    return ratio(sum, (double)guide->seen->rays[aim].count);
}

/* The mean radiance is a geometric one, which a stray ray to the sun does not upset. */
static void measure_openness(Guide *guide) {
    double escapes = 0, logs = 0, darkest = MIN_SEEN * guide->sky->total / (4 * M_PI);
    EACH_RAY(guide, AIM_HEMISPHERE) {
        escapes += ray->unblocked;
        logs += ray->unblocked ? log(fmax(ray->light, darkest)) : 0;
    }
    guide->openness = ratio(escapes, (double)guide->seen->rays[AIM_HEMISPHERE].count);
    guide->mean_radiance = escapes > 0 ? exp(logs / escapes) : 0;
}

/* Portals serve the plain sky that comes through them, and the map serves the rest. */
static void share_with_portals(Guide *guide, double peak) {
    double through = 0, stray = 0, peaks[2] = {0}, vertices[2] = {0};
    EACH_RAY(guide, AIM_HEMISPHERE) {
        if (ray->unblocked && ray->light <= peak)
            *(is_admitted(guide, ray->from, ray->direction, 0) ? &through : &stray) +=
                light_of(ray) / (double)guide->seen->rays[AIM_HEMISPHERE].count;
    }
    EACH_RAY(guide, AIM_SKY) {
        if (guide->sky->patch_radiance[ray->patch] > peak)
            guide->peak = vector_along(guide->peak, ray->direction, light_of(ray));
    }
    guide->peak = vector_direction(guide->peak);
    EACH_RAY(guide, AIM_SKY) {
        bool admitted = is_admitted(guide, ray->from, guide->peak, PORTAL_MARGIN);
        peaks[admitted] += guide->sky->patch_radiance[ray->patch] > peak ? light_of(ray) : 0;
        vertices[admitted]++;
    }
    for (int admitted = 0; admitted < 2; admitted++) {
        double other = stray + fmax(ratio(peaks[0], vertices[0]), ratio(peaks[admitted], vertices[admitted]));
        guide->portal_shares[admitted] =
            fmin(ratio(sqrt(through), sqrt(through) + sqrt(other)), 1 - MIN_SHARE);
    }
}

static void find_portals(Guide *guide) {
    double peak = PEAK_OVER_MEAN * guide->mean_radiance;
    guide->portal_count = portals_find(guide->seen, peak, guide->portals);
    share_with_portals(guide, peak);
}

/* How often each patch is seen by the vertices that face it. A run along the Z curve is a square of patches,
 * and where few rays went, each borrows from the square round it. */
static void measure_visibility(const Guide *guide, double *visibility) {
    enum { BORROWED_RAYS = 16 }; /* a square's own rays outweigh its surroundings once it has this many */
    double tried[SKY_PATCHES] = {0}, seen[SKY_PATCHES] = {0};
    for (RayAim aim = AIM_HEMISPHERE; aim <= AIM_SKY; aim++) {
        EACH_RAY(guide, aim) {
            tried[ray->patch] += ray->light > 0;
            seen[ray->patch] += ray->unblocked;
        }
    }
    for (uint32_t size = SKY_PATCHES / 2; size; size /= 4) {
        for (uint32_t first = 0; first < SKY_PATCHES; first += size) {
            double all = BORROWED_RAYS,
                   open =
                       all * (size == SKY_PATCHES / 2 ? fmax(guide->openness, MIN_SEEN) : visibility[first]);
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
    double weights[SKY_PATCHES], all = 0, left = 0;
    double found =
        guide->mean_radiance * (guide->portal_count ? 1 : fmin(guide->openness / ROOM_OPENNESS, 1));
    measure_visibility(guide, weights);
    for (uint32_t patch = 0; patch < SKY_PATCHES; patch++) {
        all += weights[patch] = guide->sky->patch_light[patch] * sqrt(weights[patch]);
        left += weights[patch] *= fmax(1 - ratio(found, guide->sky->patch_radiance[patch]), MIN_COMPENSATED);
    }
    bins_fill(bins, weights, SKY_PATCHES);
    return ratio(left, all);
}

/* A kind of light is worth the square root of what it gives, which spares weak ones from starving. Where
 * there are portals, the sun is worth more to a point that sees it through one. */
static void share_out(const Guide *guide, bool samples_sky, Lights *lights) {
    double sums[2] = {0}, counts[2] = {0};
    EACH_RAY(guide, AIM_SUN) {
        bool admitted =
            lights->sun_count == 1 && is_admitted(guide, ray->from, ray->direction, PORTAL_MARGIN);
        sums[admitted] += light_of(ray);
        counts[admitted] += ray->light > 0;
    }
    double sky = samples_sky ? sqrt(mean_light(guide, AIM_SKY)) : 0,
           emitters = sqrt(mean_light(guide, AIM_EMITTER));
    double sun = sqrt(ratio(sums[0], counts[0])), admitted_sun = fmax(sqrt(ratio(sums[1], counts[1])), sun);
    double strongest = fmax(fmax(sky, emitters), sun), min_worth = strongest > 0 ? MIN_SHARE * strongest : 1;
    sky = samples_sky ? fmax(sky, min_worth) : 0;
    emitters = lights->emitter_count ? fmax(emitters, min_worth) : 0;
    sun = lights->sun_count ? fmax(sun, min_worth) : 0;
    admitted_sun = fmin(fmax(admitted_sun, sun), sun + (sky + emitters) / MIN_SHARE);
    lights->sky_share = (float)ratio(sky, sky + emitters);
    lights->emitter_share = (float)ratio(emitters, sky + emitters);
    lights->sun_share = (float)ratio(sun, sun + sky + emitters);
    lights->admitted_sun_share = (float)ratio(admitted_sun, admitted_sun + sky + emitters);
}

static bool write_page(RenderFrame *frame, const Bin *patches, const Portal portals[MAX_PORTALS],
                       Error *error) {
    Sky *sky = &frame->scene.sky;
    Section section = section_new(PAGE_GUIDE, UINT32_MAX);
    bool written = section_add_copy(&section, patches, SKY_PATCHES * sizeof(Bin), &sky->patches, error) &&
                   section_add_copy(&section, portals, MAX_PORTALS * sizeof(Portal), &sky->portals, error);
    frame->pages[PAGE_GUIDE] = section.pages[PAGE_GUIDE];
    return written;
}

void guide_begin(RenderFrame *frame, const double *patch_light) {
    SkyLight *sky = &frame->sky_light;
    double scale = vector_average(VECTOR_FROM(frame->scene.sky.scale));
    for (uint32_t row = 0; row < SKY_PATCH_ROWS; row++) {
        double solid_angle = sky_patch_solid_angle(row);
        for (uint32_t column = 0; column < 2 * SKY_PATCH_ROWS; column++) {
            uint32_t patch = sky_curve_index(column, row);
            sky->total += sky->patch_light[patch] = scale * (patch_light ? patch_light[patch] : solid_angle);
            sky->patch_radiance[patch] = sky->patch_light[patch] / solid_angle;
        }
    }
    /* Most maps will be sampled, and a GPU then learns and renders with the same shading kernels. */
    frame->features |= patch_light && sky->total > 0 ? FEATURE_SKY_LIGHT : 0;
}

bool guide_fit(RenderFrame *frame, const Observations *observations, Error *error) {
    Guide guide = {.seen = observations, .sky = &frame->sky_light};
    Bin patches[SKY_PATCHES];
    bool samples_sky = guide.sky->total > 0;
    if (samples_sky) {
        measure_openness(&guide);
        if (observations->is_room)
            find_portals(&guide);
        samples_sky = weigh_patches(&guide, patches) > MIN_SKY_LEFT || guide.portal_count;
    }
    share_out(&guide, samples_sky, &frame->scene.lights);
    Sky *sky = &frame->scene.sky;
    sky->portal_count = guide.portal_count;
    sky->portal_share = (float)guide.portal_shares[0];
    sky->admitted_portal_share = (float)guide.portal_shares[1];
    vector_to_floats(guide.peak, sky->peak);
    frame->features = (frame->features & ~FEATURE_SKY_LIGHT) | (samples_sky ? FEATURE_SKY_LIGHT : 0) |
                      (guide.portal_count ? FEATURE_PORTALS : 0);
    return !samples_sky || write_page(frame, patches, guide.portals, error);
}
