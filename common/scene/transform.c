#include "common/scene/transform.h"

double transform_determinant(const Transform *t) {
    return vector_dot(transform_column(t, 0), vector_cross(transform_column(t, 1), transform_column(t, 2)));
}

Vector transform_normal(const Transform *t, Vector normal) {
    Vector x = transform_column(t, 0), y = transform_column(t, 1), z = transform_column(t, 2);
    Vector by_cofactors = vector_add(
        vector_add(vector_scale(vector_cross(y, z), normal.x), vector_scale(vector_cross(z, x), normal.y)),
        vector_scale(vector_cross(x, y), normal.z));
    return vector_unit(vector_scale(by_cofactors, transform_determinant(t) < 0 ? -1 : 1), (Vector){0});
}

Transform transform_multiply(const Transform *a, const Transform *b) {
    Transform product;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++)
            product.rows[row][column] = vector_dot(VECTOR_FROM(a->rows[row]), transform_column(b, column));
        product.rows[row][3] += a->rows[row][3];
    }
    return product;
}

Transform transform_compose(const double translation[3], const double rotation[4], const double scale[3]) {
    double x = rotation[0], y = rotation[1], z = rotation[2], w = rotation[3];
    double norm = x * x + y * y + z * z + w * w, s = isnormal(norm) ? 2 / norm : 0;
    Transform t = {{{1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w), translation[0]},
                    {s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w), translation[1]},
                    {s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y), translation[2]}}};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            t.rows[row][column] *= scale[column];
    return t;
}

Transform transform_about_vertical(Vector axis, double angle) {
    double cosine = cos(angle), sine = sin(angle);
    Transform turn = {{{cosine, 0, sine, 0}, {0, 1, 0, 0}, {-sine, 0, cosine, 0}}};
    Vector offset = vector_subtract(axis, transform_direction(&turn, axis));
    turn.rows[0][3] = offset.x;
    turn.rows[2][3] = offset.z;
    return turn;
}

Transform transform_from_matrix(const double matrix[16]) {
    Transform t;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            t.rows[row][column] = matrix[column * 4 + row];
    return t;
}

Box box_union(Box a, Box b) {
    return (Box){{fmin(a.lower.x, b.lower.x), fmin(a.lower.y, b.lower.y), fmin(a.lower.z, b.lower.z)},
                 {fmax(a.upper.x, b.upper.x), fmax(a.upper.y, b.upper.y), fmax(a.upper.z, b.upper.z)}};
}

/* Arvo, "Transforming axis-aligned bounding boxes", Graphics Gems, 1990. */
Box box_transform(Box box, const Transform *t) {
    if (box_is_empty(box))
        return box;
    Transform absolute;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            absolute.rows[row][column] = fabs(t->rows[row][column]);
    Vector centre = transform_point(t, box_centre(box));
    Vector reach = transform_direction(&absolute, vector_scale(vector_subtract(box.upper, box.lower), 0.5));
    return (Box){vector_subtract(centre, reach), vector_add(centre, reach)};
}
