#include "worker/render/closure_tables.h"

#include <pthread.h>

#include "worker/render/facet_lattice.h"
#include "worker/render/sheen_fit.h"

static ClosureTables known;
static Lattice lattice;

/* ---- Facets ---- */

/* A place on an axis, kept off 0, where the integrals are singular. */
static double axis_at(int step, int side) {
    return fmax((double)step / (side - 1), 1e-4);
}

static double ior_at(int step) {
    double contrast = fmin(pow(axis_at(step, COARSE_SIDE), 2), sqrt(0.99));
    return (1 + contrast) / (1 - contrast);
}

/* The facets that a viewer sees, which serve every index of refraction. */
typedef struct View {
    double alpha, cosine;
    struct {
        double cosine, height; /* to the viewer and to the normal */
        double reflected;      /* the share of its reflection that leaves the surface */
    } facets[LATTICE_POINTS];
} View;

static void view_fill(View *view, int row, int column, int side) {
    view->alpha = pow(axis_at(column, side), 2);
    view->cosine = axis_at(row, side);
    Vector out = {sqrt(1 - view->cosine * view->cosine), 0, view->cosine};
    for (int point = 0; point < LATTICE_POINTS; point++) {
        Vector facet = visible_facet(&lattice, point, view->alpha, out);
        double cosine = vector_dot(out, facet);
        view->facets[point].cosine = cosine;
        view->facets[point].height = facet.z;
        view->facets[point].reflected = unshadowed(view->alpha, out.z, 2 * cosine * facet.z - out.z);
    }
}

static float mirror_albedo(const View *view) {
    double sum = 0;
    for (int point = 0; point < LATTICE_POINTS; point++)
        sum += view->facets[point].reflected;
    return (float)(sum / LATTICE_POINTS);
}

/* As in Cycles, a facet counts in full toward a rise if any of its reflection leaves the surface. */
static float schlick_rise(const View *view) {
    double sum = 0;
    for (int point = 0; point < LATTICE_POINTS; point++)
        sum += view->facets[point].reflected > 0 ? schlick_weight(view->facets[point].cosine) : 0;
    return (float)(sum / LATTICE_POINTS);
}

typedef struct GlassIntegrals {
    float albedo, rise;
} GlassIntegrals;

/* Cycles' albedo also counts light that refracts but stays above the surface, though it never renders that.
 * So it compensates too little at a grazing view from within, and this follows it. */
static GlassIntegrals integrate_glass(const View *view, double eta) {
    double f0 = pow((eta - 1) / (eta + 1), 2), inverse = 1 / eta, albedo = 0, rise = 0;
    for (int point = 0; point < LATTICE_POINTS; point++) {
        double cosine = view->facets[point].cosine, reflectance = 1;
        double beyond_squared = 1 - (1 - cosine * cosine) * inverse * inverse;
        if (beyond_squared > 0) {
            double beyond = sqrt(beyond_squared), s = (cosine - eta * beyond) / (cosine + eta * beyond),
                   p = (eta * cosine - beyond) / (eta * cosine + beyond);
            double depth = view->cosine * inverse - (cosine * inverse - beyond) * view->facets[point].height;
            reflectance = (s * s + p * p) / 2;
            albedo += (1 - reflectance) * unshadowed(view->alpha, view->cosine, fabs(depth));
        }
        albedo += reflectance * view->facets[point].reflected;
        rise += view->facets[point].reflected > 0 && reflectance > f0 ? reflectance - f0 : 0;
    }
    return (GlassIntegrals){(float)(albedo / LATTICE_POINTS), (float)(rise / (1 - f0) / LATTICE_POINTS)};
}

/* A row's share in the mean over all views, which is weighted by the cosine: the trapezoid rule. */
static float share_of_mean(int row, int side) {
    return (float)((row == side - 1 ? 1 : 2) * row) / (float)((side - 1) * (side - 1));
}

static void work_out_mirrors(void) {
    View view;
    for (int row = 0; row < FINE_SIDE; row++)
        for (int column = 0; column < FINE_SIDE; column++) {
            view_fill(&view, row, column, FINE_SIDE);
            known.ggx[row][column] = mirror_albedo(&view);
            known.ggx_mean[column] += known.ggx[row][column] * share_of_mean(row, FINE_SIDE);
        }
}

static void work_out_dielectrics(int row, int column) {
    View view;
    view_fill(&view, row, column, COARSE_SIDE);
    known.schlick_rise[row][column] = schlick_rise(&view);
    for (int layer = 0; layer < COARSE_SIDE; layer++)
        for (int inside = 0; inside < 2; inside++) {
            GlassIntegrals glass = integrate_glass(&view, inside ? 1 / ior_at(layer) : ior_at(layer));
            known.glass[inside][layer][row][column] = glass.albedo;
            known.glass_mean[inside][layer][column] += glass.albedo * share_of_mean(row, COARSE_SIDE);
            if (!inside)
                known.dielectric_rise[layer][row][column] = glass.rise;
        }
}

/* ---- Thin films ---- */

static double skewed_gaussian(double x, double centre, double below, double above) {
    return exp(-0.5 * pow((x - centre) / (x < centre ? below : above), 2));
}

/* The CIE 1931 observer in linear Rec. 709 (Wyman, Sloan and Shirley 2013, "Simple analytic approximations to
 * the CIE XYZ color matching functions"). */
static Vector eye_response(double nanometres) {
    Vector xyz = {1.056 * skewed_gaussian(nanometres, 599.8, 37.9, 31.0) +
                      0.362 * skewed_gaussian(nanometres, 442.0, 16.0, 26.7) -
                      0.065 * skewed_gaussian(nanometres, 501.1, 20.4, 26.2),
                  0.821 * skewed_gaussian(nanometres, 568.8, 46.9, 40.5) +
                      0.286 * skewed_gaussian(nanometres, 530.9, 16.3, 31.1),
                  1.217 * skewed_gaussian(nanometres, 437.0, 11.8, 36.0) +
                      0.681 * skewed_gaussian(nanometres, 459.0, 26.0, 13.8)};
    return (Vector){vector_dot(xyz, (Vector){3.2404542, -1.5371385, -0.4985314}),
                    vector_dot(xyz, (Vector){-0.9692660, 1.8760108, 0.0415560}),
                    vector_dot(xyz, (Vector){0.0556434, -0.2040259, 1.0572252})};
}

/* Each channel is scaled so that an even spectrum is white. */
static void work_out_film(void) {
    enum { FIRST = 380, LAST = 780, STRIDE = 4 }; /* nanometres; the shortest fringe spans several strides */
    Vector white = {0};
    for (int wavelength = FIRST; wavelength <= LAST; wavelength += STRIDE)
        white = vector_add(white, eye_response(wavelength));
    for (int wavelength = FIRST; wavelength <= LAST; wavelength += STRIDE) {
        Vector response = eye_response(wavelength);
        for (int step = 0; step < FILM_STEPS; step++) {
            double phase = 2 * M_PI * step * FILM_STEP_NANOMETRES / wavelength;
            double real = cos(phase), imaginary = sin(phase);
            for (int channel = 0; channel < 3; channel++) {
                double share = vector_axis(response, channel) / vector_axis(white, channel);
                known.film[channel][step][0] += (float)(share * real);
                known.film[channel][step][1] += (float)(share * imaginary);
            }
        }
    }
}

static void work_out(void) {
    lattice_fill(&lattice);
    work_out_mirrors();
    for (int row = 0; row < COARSE_SIDE; row++)
        for (int column = 0; column < COARSE_SIDE; column++)
            work_out_dielectrics(row, column);
    work_out_film();
    for (int layer = 0; layer < 3; layer++)
        for (int row = 0; row < FINE_SIDE; row++)
            for (int column = 0; column < FINE_SIDE; column++)
                known.sheen[layer][row][column] = (float)SHEEN_FIT[layer][row][column];
}

void closure_tables_fill(ClosureTables *tables) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, work_out);
    *tables = known;
}
