#include "worker/render/albedo.h"

#include <pthread.h>
#include <stddef.h>
#include <string.h>

#include "common/image/srgb.h"
#include "worker/render/facet_lattice.h"

static MaterialTables known;
static Lattice lattice;

static Vector view_at(int column, int side) {
    double root = (double)column / (side - 1), cosine = fmax(root * root, 1e-4);
    return (Vector){sqrt(1 - cosine * cosine), 0, cosine};
}

static double alpha_at(int row, int side, double least_roughness) {
    double roughness = fmax((double)row / (side - 1), least_roughness);
    return roughness * roughness;
}

static void integrate_ggx(double alpha, Vector out, float *albedo) {
    double whole = 0, grazing = 0;
    for (int point = 0; point < LATTICE_POINTS; point++) {
        Vector facet = visible_facet(&lattice, point, alpha, out);
        double cosine = vector_dot(out, facet),
               weight = unshadowed(alpha, out.z, 2 * cosine * facet.z - out.z);
        whole += weight;
        grazing += weight * schlick_weight(cosine);
    }
    albedo[0] = (float)((whole - grazing) / LATTICE_POINTS);
    albedo[1] = (float)(grazing / LATTICE_POINTS);
}

/* These two are as in kernels/material/sheen.h. */
static double sheen_log_lambda(double alpha, double cosine) {
    double t = (1 - alpha) * (1 - alpha), s = 1 - t;
    double power = pow(fmax(cosine, 1e-12), 0.19823 * s + 0.16801 * t);
    return (21.5473 * s + 25.3245 * t) / (1 + (3.82987 * s + 3.32435 * t) * power) -
           (1.97760 * s + 1.27393 * t) * cosine - (4.32054 * s + 4.85967 * t);
}

static double sheen_lambda(double alpha, double cosine) {
    double near = sheen_log_lambda(alpha, fmin(cosine, 1 - cosine));
    return exp(cosine < 0.5 ? near : 2 * sheen_log_lambda(alpha, 0.5) - near);
}

enum { LAMBDA_STEPS = 256 };

/* Working it out for every facet would hold up each scene's first frame. It is steepest near 0, so the steps
 * are even in the cosine's root. */
static double lambda_from_table(const double *lambdas, double cosine) {
    double place = sqrt(cosine) * (LAMBDA_STEPS - 1.0001), low = floor(place);
    return lambdas[(int)low] + (place - low) * (lambdas[(int)low + 1] - lambdas[(int)low]);
}

/* Over facets drawn from the sheen's own distribution, whose sines are given. */
static double integrate_sheen(const double *sines, const double *lambdas, Vector out) {
    double sum = 0, masking = 1 + lambda_from_table(lambdas, out.z);
    for (int point = 0; point < LATTICE_POINTS; point++) {
        Vector facet = lattice_direction(&lattice, point, sqrt(1 - sines[point] * sines[point]));
        double cosine = vector_dot(out, facet), in = 2 * cosine * facet.z - out.z;
        if (in > 0)
            sum += cosine / (facet.z * out.z * (masking + lambda_from_table(lambdas, in)));
    }
    return sum / LATTICE_POINTS;
}

static double integrate_glass(double eta, double alpha, Vector out) {
    double f0 = (eta - 1) * (eta - 1) / ((eta + 1) * (eta + 1)), sum = 0;
    for (int point = 0; point < LATTICE_POINTS; point++) {
        Vector facet = visible_facet(&lattice, point, alpha, out);
        double cosine = vector_dot(out, facet),
               refracted = sqrt(fmax(1 - (1 - cosine * cosine) / (eta * eta), 0));
        double reflectance = f0 + (1 - f0) * schlick_weight(eta < 1 ? refracted : cosine);
        sum +=
            reflectance * unshadowed(alpha, out.z, 2 * cosine * facet.z - out.z) +
            (1 - reflectance) * unshadowed(alpha, out.z, out.z / eta - (cosine / eta - refracted) * facet.z);
    }
    return sum / LATTICE_POINTS;
}

static void work_out_surfaces(void) {
    lattice_fill(&lattice);
    for (int byte = 0; byte < 256; byte++)
        known.srgb_to_linear[byte] = (float)srgb_to_linear(byte / 255.0);
    for (int row = 0; row < ALBEDO_SIDE; row++) {
        double sines[LATTICE_POINTS],
            sheen_alpha = alpha_at(row, ALBEDO_SIDE, SHEEN_MIN_ROUGHNESS - 1.0 / ALBEDO_SIDE);
        double lambdas[LAMBDA_STEPS];
        for (int step = 0; step < LAMBDA_STEPS; step++)
            lambdas[step] = sheen_lambda(sheen_alpha, pow((double)step / (LAMBDA_STEPS - 1), 2));
        for (int point = 0; point < LATTICE_POINTS; point++)
            sines[point] = pow((point + 0.5) / LATTICE_POINTS, sheen_alpha / (2 * sheen_alpha + 1));
        for (int column = 0; column < ALBEDO_SIDE; column++) {
            Vector out = view_at(column, ALBEDO_SIDE);
            integrate_ggx(alpha_at(row, ALBEDO_SIDE, 0.01), out, known.albedo[row][column]);
            known.albedo[row][column][2] = (float)integrate_sheen(sines, lambdas, out);
        }
    }
}

static void work_out_glass(void) {
    for (int layer = 0; layer < GLASS_IORS; layer++) {
        double root = (double)layer / (GLASS_IORS - 1),
               contrast = fmax(GLASS_MAX_CONTRAST * root * root, 5e-4);
        double ior = (1 + contrast) / (1 - contrast);
        for (int inside = 0; inside < 2; inside++)
            for (int row = 0; row < GLASS_SIDE; row++)
                for (int column = 0; column < GLASS_SIDE; column++)
                    known.glass[inside][layer][row][column] = (float)integrate_glass(
                        inside ? 1 / ior : ior, alpha_at(row, GLASS_SIDE, 0.01), view_at(column, GLASS_SIDE));
    }
}

void albedo_tables_fill(MaterialTables *tables, bool with_glass) {
    static pthread_once_t surfaces = PTHREAD_ONCE_INIT, glass = PTHREAD_ONCE_INIT;
    pthread_once(&surfaces, work_out_surfaces);
    if (with_glass)
        pthread_once(&glass, work_out_glass);
    memcpy(tables, &known, with_glass ? sizeof known : offsetof(MaterialTables, glass));
}
