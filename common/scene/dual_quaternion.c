#include "common/scene/dual_quaternion.h"

static double dot4(const double a[4], const double b[4]) {
    return vector_dot(VECTOR_FROM(a), VECTOR_FROM(b)) + a[3] * b[3];
}

/* Shepperd's method. Each row is the quaternion times one of its own components, and the longest is best. */
static void quaternion_of_axes(Vector x, Vector y, Vector z, double quaternion[4]) {
    const double rows[4][4] = {{1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y},
                               {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
                               {x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x},
                               {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z}};
    int best = 0;
    for (int i = 1; i < 4; i++)
        best = rows[i][i] > rows[best][best] ? i : best;
    for (int i = 0; i < 4; i++)
        quaternion[i] = rows[best][i] / sqrt(dot4(rows[best], rows[best]));
}

DualQuaternion dual_quaternion_of(const Transform *transform) {
    /* Any rotation would do for a transform that has collapsed, since the stretch makes up the rest. */
    Vector x = vector_unit(transform_column(transform, 0), (Vector){0});
    Vector z = vector_unit(vector_cross(x, transform_column(transform, 1)), (Vector){0});
    if (vector_length(z) == 0)
        x = (Vector){1, 0, 0}, z = (Vector){0, 0, 1};
    Vector y = vector_cross(z, x);
    Transform back = {{{x.x, x.y, x.z, 0}, {y.x, y.y, y.z, 0}, {z.x, z.y, z.z, 0}}};
    DualQuaternion result = {.stretch = transform_multiply(&back, transform)};
    for (int row = 0; row < 3; row++)
        result.stretch.rows[row][3] = 0;

    quaternion_of_axes(x, y, z, result.real);
    Vector axis = VECTOR_FROM(result.real), half = vector_scale(transform_column(transform, 3), 0.5);
    vector_to_doubles(vector_add(vector_scale(half, result.real[3]), vector_cross(half, axis)), result.dual);
    result.dual[3] = -vector_dot(half, axis);
    return result;
}

void dual_quaternion_add(DualQuaternion *sum, const DualQuaternion *term, double weight) {
    double signed_weight = dot4(sum->real, term->real) < 0 ? -weight : weight;
    for (int i = 0; i < 4; i++) {
        sum->real[i] += signed_weight * term->real[i];
        sum->dual[i] += signed_weight * term->dual[i];
    }
    transform_add(&sum->stretch, &term->stretch, weight);
}

Transform dual_quaternion_transform(const DualQuaternion *sum) {
    Vector real = VECTOR_FROM(sum->real), dual = VECTOR_FROM(sum->dual);
    Vector half =
        vector_add(vector_subtract(vector_scale(dual, sum->real[3]), vector_scale(real, sum->dual[3])),
                   vector_cross(real, dual));
    double translation[3];
    vector_to_doubles(vector_scale(half, 2 / dot4(sum->real, sum->real)), translation);
    Transform rigid = transform_compose(translation, sum->real, (double[]){1, 1, 1});
    return transform_multiply(&rigid, &sum->stretch);
}
