/* Vectors, affine transforms and boxes, in doubles so that a scene far from the origin keeps its detail. */
#pragma once

#include <math.h>
#include <stdbool.h>

typedef struct Vector {
    double x, y, z;
} Vector;

/* By rows. */
typedef struct Transform {
    double rows[3][4];
} Transform;

typedef struct Box {
    Vector lower, upper;
} Box;

#define TRANSFORM_IDENTITY ((Transform){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}})
#define BOX_EMPTY ((Box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

/* From an array of three floats or doubles, and back. */
#define VECTOR_FROM(array) ((Vector){(array)[0], (array)[1], (array)[2]})

static inline void vector_to_floats(Vector v, float *array) {
    array[0] = (float)v.x, array[1] = (float)v.y, array[2] = (float)v.z;
}

static inline void vector_to_doubles(Vector v, double *array) {
    array[0] = v.x, array[1] = v.y, array[2] = v.z;
}

static inline Vector vector_add(Vector a, Vector b) {
    return (Vector){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline Vector vector_subtract(Vector a, Vector b) {
    return (Vector){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline Vector vector_scale(Vector v, double factor) {
    return (Vector){v.x * factor, v.y * factor, v.z * factor};
}

static inline double vector_dot(Vector a, Vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Vector vector_cross(Vector a, Vector b) {
    return (Vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double vector_length(Vector v) {
    return sqrt(vector_dot(v, v));
}

/* `fallback` where `v` has no direction. */
static inline Vector vector_unit(Vector v, Vector fallback) {
    double length = vector_length(v);
    return isnormal(length) ? vector_scale(v, 1 / length) : fallback;
}

static inline Vector transform_column(const Transform *t, int column) {
    return (Vector){t->rows[0][column], t->rows[1][column], t->rows[2][column]};
}

static inline Vector transform_direction(const Transform *t, Vector v) {
    return (Vector){vector_dot(VECTOR_FROM(t->rows[0]), v), vector_dot(VECTOR_FROM(t->rows[1]), v),
                    vector_dot(VECTOR_FROM(t->rows[2]), v)};
}

static inline Vector transform_point(const Transform *t, Vector v) {
    return vector_add(transform_direction(t, v), transform_column(t, 3));
}

static inline void transform_add(Transform *sum, const Transform *term, double weight) {
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            sum->rows[row][column] += weight * term->rows[row][column];
}

/* By the inverse transpose, to unit length or zero. */
Vector transform_normal(const Transform *t, Vector normal);

double transform_determinant(const Transform *t);

/* `b` first, then `a`. */
Transform transform_multiply(const Transform *a, const Transform *b);

/* The rotation is a quaternion (x, y, z, w) of any length. */
Transform transform_compose(const double translation[3], const double rotation[4], const double scale[3]);

/* Turns by `angle` radians, anticlockwise from above, about the vertical through `axis`. */
Transform transform_about_vertical(Vector axis, double angle);

/* From glTF's 4 by 4 matrix, which goes by columns. */
Transform transform_from_matrix(const double matrix[16]);

static inline bool box_is_empty(Box box) {
    return box.lower.x > box.upper.x;
}

static inline Vector box_centre(Box box) {
    return vector_scale(vector_add(box.lower, box.upper), 0.5);
}

/* `corner` is from 0 to 7. */
static inline Vector box_corner(Box box, int corner) {
    return (Vector){corner & 1 ? box.upper.x : box.lower.x, corner & 2 ? box.upper.y : box.lower.y,
                    corner & 4 ? box.upper.z : box.lower.z};
}

static inline bool box_holds_point(Box box, Vector p) {
    return p.x >= box.lower.x && p.y >= box.lower.y && p.z >= box.lower.z && p.x <= box.upper.x &&
           p.y <= box.upper.y && p.z <= box.upper.z;
}

static inline void box_include(Box *box, Vector p) {
    Vector *low = &box->lower, *high = &box->upper;
    *low = (Vector){p.x < low->x ? p.x : low->x, p.y < low->y ? p.y : low->y, p.z < low->z ? p.z : low->z};
    *high =
        (Vector){p.x > high->x ? p.x : high->x, p.y > high->y ? p.y : high->y, p.z > high->z ? p.z : high->z};
}

Box box_union(Box a, Box b);
Box box_transform(Box box, const Transform *t);
