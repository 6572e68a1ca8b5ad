#include "worker/render/motion_keys.h"

#include <string.h>

/* An axis that is shorter than this beside the longest is made that long, so that single precision can undo
 * the key. */
#define MIN_THICKNESS 1e-5

/* A sweep is followed in turns of at most this many radians, over which an arc strays from its chord by half
 * a percent of its radius. */
#define SWEEP_ANGLE 0.2

static Vector any_perpendicular(Vector v) {
    return vector_direction(vector_cross(v, fabs(v.x) < 0.5 ? (Vector){1, 0, 0} : (Vector){0, 1, 0}));
}

/* Gram and Schmidt's axes. Where the columns are too flat to give one, the others do. */
static void find_axes(const Vector columns[3], Vector axes[3]) {
    Vector spare = vector_direction(vector_add(columns[1], columns[2]));
    Vector across = vector_unit(vector_cross(columns[1], columns[2]), any_perpendicular(spare));
    axes[0] = vector_unit(columns[0], vector_unit(across, (Vector){1, 0, 0}));
    Vector upright = vector_cross(axes[0], vector_direction(columns[1]));
    if (vector_length(upright) < MIN_THICKNESS)
        upright = vector_cross(axes[0], vector_cross(vector_direction(columns[2]), axes[0]));
    axes[2] = vector_length(upright) < MIN_THICKNESS ? any_perpendicular(axes[0]) : vector_direction(upright);
    axes[1] = vector_cross(axes[2], axes[0]);
}

/* Shepperd 1978, "Quaternion from rotation matrix": each row below is the quaternion times four of one of its
 * components, and the largest has the least rounding. */
static void write_quaternion(const Vector axes[3], float rotation[4]) {
    Vector x = axes[0], y = axes[1], z = axes[2];
    double rows[4][4] = {{1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y},
                         {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
                         {x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x},
                         {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z}};
    int best = 0;
    for (int row = 1; row < 4; row++)
        best = rows[row][row] > rows[best][best] ? row : best;
    for (int i = 0; i < 4; i++)
        rotation[i] = (float)(rows[best][i] / (2 * sqrt(rows[best][best])));
}

/* A mirror is a stretch by negative factors on all three axes. */
static MotionKey decompose(const Transform *transform) {
    double sign = transform_determinant(transform) < 0 ? -1 : 1, longest = 0;
    Vector columns[3], axes[3];
    for (int i = 0; i < 3; i++) {
        columns[i] = vector_scale(transform_column(transform, i), sign);
        longest = fmax(longest, vector_length(columns[i]));
    }
    find_axes(columns, axes);
    MotionKey key = {.shear = {(float)(sign * vector_dot(axes[0], columns[1])),
                               (float)(sign * vector_dot(axes[0], columns[2])),
                               (float)(sign * vector_dot(axes[1], columns[2]))}};
    for (int i = 0; i < 3; i++)
        key.scale[i] = (float)(sign * fmax(vector_dot(axes[i], columns[i]), MIN_THICKNESS * longest));
    write_quaternion(axes, key.rotation);
    vector_to_floats(transform_column(transform, 3), key.translation);
    return key;
}

/* What has shrunk to a point has no rotation of its own, and must not spin as it grows. */
static void borrow_rotation(MotionKey *key, const MotionKey *neighbour) {
    if (key->scale[0] == 0)
        memcpy(key->rotation, neighbour->rotation, sizeof key->rotation);
}

/* Has the turn between two keys go the shorter way round. */
static void join_keys(MotionKey *key, MotionKey *next) {
    double cosine = 0;
    for (int i = 0; i < 4; i++)
        cosine += (double)key->rotation[i] * next->rotation[i];
    double chord = 0;
    for (int i = 0; i < 4; i++) {
        next->rotation[i] = cosine < 0 ? -next->rotation[i] : next->rotation[i];
        chord += pow((double)next->rotation[i] - key->rotation[i], 2);
    }
    key->arc = (float)(2 * asin(sqrt(chord) / 2));
}

void motion_keys_make(const Transform *steps, uint32_t count, Vector origin, MotionKey *keys) {
    for (uint32_t i = 0; i < count; i++) {
        Transform step = transform_between((Vector){0}, &steps[i], origin);
        keys[i] = decompose(&step);
    }
    for (uint32_t i = 1; i < count; i++)
        borrow_rotation(&keys[i], &keys[i - 1]);
    for (uint32_t i = count - 1; i > 0; i--)
        borrow_rotation(&keys[i - 1], &keys[i]);
    for (uint32_t i = 1; i < count; i++)
        join_keys(&keys[i - 1], &keys[i]);
}

static Vector stretch(const MotionKey *key, Vector p) {
    return (Vector){key->scale[0] * p.x + key->shear[0] * p.y + key->shear[1] * p.z,
                    key->scale[1] * p.y + key->shear[2] * p.z, key->scale[2] * p.z};
}

/* The rotation and the translation at `share` of the way from a key to the next. */
static Transform rigid_part(const MotionKey *key, double share) {
    double rotation[4], translation[3], arc = key->arc;
    double from = arc > 0 ? sin((1 - share) * arc) / arc : 1, to = arc > 0 ? sin(share * arc) / arc : 0;
    for (int i = 0; i < 4; i++)
        rotation[i] = from * key[0].rotation[i] + to * key[1].rotation[i];
    for (int i = 0; i < 3; i++)
        translation[i] = (1 - share) * key[0].translation[i] + share * key[1].translation[i];
    return transform_compose(translation, rotation, (double[]){1, 1, 1});
}

/* A curve strays from its chord by at most an eighth of its acceleration. That of a point which turns by an
 * angle, while it is stretched from p to q, is at most angle² max(|p|, |q|) + 2 angle |q - p|. */
static Bounds sweep_to_next(const MotionKey *key, const Bounds *box) {
    double angle = 2 * key->arc, pieces = fmax(ceil(angle / SWEEP_ANGLE), 1), acceleration = 0;
    Vector from[8], way[8];
    for (int corner = 0; corner < 8; corner++) {
        Vector to = stretch(key + 1, bounds_corner(box, corner));
        from[corner] = stretch(key, bounds_corner(box, corner));
        way[corner] = vector_from_to(from[corner], to);
        acceleration =
            fmax(acceleration, angle * angle * fmax(vector_length(from[corner]), vector_length(to)) +
                                   2 * angle * vector_length(way[corner]));
    }
    Bounds swept = BOUNDS_EMPTY;
    for (int piece = 0; piece <= pieces; piece++) {
        Transform rigid = rigid_part(key, piece / pieces);
        for (int corner = 0; corner < 8; corner++) {
            float point[3];
            vector_to_floats(transform_point(&rigid, vector_along(from[corner], way[corner], piece / pieces)),
                             point);
            bounds_include(&swept, point);
        }
    }
    float stray = (float)(acceleration / (8 * pieces * pieces));
    for (int axis = 0; axis < 3; axis++)
        swept.low[axis] -= stray, swept.high[axis] += stray;
    return swept;
}

Bounds motion_keys_sweep(const MotionKey *keys, uint32_t count, const Bounds *box) {
    Bounds swept = BOUNDS_EMPTY;
    for (uint32_t i = 0; i + 1 < count; i++) {
        Bounds piece = sweep_to_next(&keys[i], box);
        bounds_join(&swept, &piece);
    }
    return swept;
}
