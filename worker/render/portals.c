/* A window lies in a wall, so the candidates are the planes that hold the most vertices. On each, rays that
 * escape count for the cell that they cross, and blocked rays count against it. The rectangle of greatest sum
 * is cut at its gaps, to part windows in a row, and its rays are taken out before the next is sought. */
#include "worker/render/portals.h"

#include <string.h>

enum {
    MAX_CANDIDATES = 256, /* planes that get votes; a wall has had one long before furniture fills the list */
    MAX_PLANES = 24,      /* that are searched, which is several for each side of a room */
    CELLS = 32,           /* each way across a plane: about as fine as a thousand escapes can fill */
    MIN_ESCAPES = 10,     /* fewer may be a crack, and outline nothing */
    BLOCKED_RAY_STRIDE = 4, /* blocked rays are so many that one in this many stands for them all */
    SCATTER_PRIME = 7919,   /* above the count of vertices, so that stepping by it visits each once */
};

/* A vertex lies in a plane if their normals are within 2.5 degrees, and it is within this share of the room's
 * size from it, which takes in a wall's panelling. */
#define COPLANAR_COSINE 0.999
#define COPLANAR_DISTANCE 0.005

/* A ray that starts nearer than this share of the room's size to a plane starts on it, and does not cross it.
 */
#define MIN_DEPTH 1e-3

/* An opening is cut at a gap that is wider than this share of it, and where this many escapes would be
 * expected: chance leaves such a gap about once in e^8. */
#define MIN_GAP 0.1
#define MIN_ESCAPES_IN_GAP 8

/* An opening that lets out a smaller share of all escapes is not worth what each portal adds to shading. */
#define MIN_OPENING_SHARE 0.02

typedef struct Plane {
    Vector origin, axes[2], outward;
    uint32_t votes;
} Plane;

typedef struct Rectangle {
    double low[2], high[2];
} Rectangle;

typedef struct Crossing {
    double at[2];
    const ObservedRay *ray;
} Crossing;

typedef struct Search {
    ARRAY(const ObservedRay *) rays; /* that cross no portal yet: all that escape, and some of the rest */
    Crossing *crossings;             /* of those, with one plane */
    size_t crossing_count;
    double reach; /* of the vertices, from corner to corner */
    double penalty, peak;
    Portal *portals;
    uint32_t portal_count;
} Search;

static Plane plane_behind(const PathVertex *vertex) {
    Plane plane = {.origin = vertex->position, .outward = vector_scale(vertex->normal, -1)};
    plane.axes[0] = vector_direction(
        vector_cross(plane.outward, fabs(plane.outward.y) < 0.99 ? (Vector){0, 1, 0} : (Vector){0, 0, 1}));
    plane.axes[1] = vector_cross(plane.outward, plane.axes[0]);
    return plane;
}

static size_t commonest_planes(const Observations *seen, double reach, Plane *chosen) {
    Plane planes[MAX_CANDIDATES];
    size_t count = 0, kept = 0;
    for (size_t i = 0; i < seen->vertex_count; i++) {
        /* In a scattered order, so that every part of the view has its turn before the list is full. */
        const PathVertex *vertex = &seen->vertices[i * SCATTER_PRIME % seen->vertex_count];
        Plane *plane = planes;
        while (plane < planes + count &&
               (vector_dot(plane->outward, vertex->normal) > -COPLANAR_COSINE ||
                fabs(vector_dot(plane->outward, vector_from_to(plane->origin, vertex->position))) >
                    COPLANAR_DISTANCE * reach))
            plane++;
        if (plane == planes + MAX_CANDIDATES)
            continue;
        if (plane == planes + count)
            planes[count++] = plane_behind(vertex);
        plane->votes++;
    }
    for (; kept < MAX_PLANES && count; kept++) {
        size_t best = 0;
        for (size_t i = 1; i < count; i++)
            best = planes[i].votes > planes[best].votes ? i : best;
        chosen[kept] = planes[best];
        planes[best] = planes[--count];
    }
    return kept;
}

static void cross_plane(Search *search, const Plane *plane) {
    search->crossing_count = 0;
    for (size_t i = 0; i < search->rays.count; i++) {
        const ObservedRay *ray = search->rays.items[i];
        Vector offset = vector_from_to(plane->origin, ray->from->position);
        double depth = -vector_dot(offset, plane->outward),
               speed = vector_dot(ray->direction, plane->outward);
        if (depth > MIN_DEPTH * search->reach && speed * search->reach > depth) {
            Vector at = vector_along(offset, ray->direction, depth / speed);
            search->crossings[search->crossing_count++] =
                (Crossing){{vector_dot(at, plane->axes[0]), vector_dot(at, plane->axes[1])}, ray};
        }
    }
}

static bool holds(const Rectangle *rectangle, const Crossing *crossing) {
    return crossing->at[0] >= rectangle->low[0] && crossing->at[0] <= rectangle->high[0] &&
           crossing->at[1] >= rectangle->low[1] && crossing->at[1] <= rectangle->high[1];
}

/* Shrinks it onto the escapes in it, and returns their number. */
static size_t wrap_escapes(const Search *search, Rectangle *rectangle) {
    Rectangle tight = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    size_t count = 0;
    for (const Crossing *crossing = search->crossings; crossing < search->crossings + search->crossing_count;
         crossing++) {
        if (!crossing->ray->unblocked || !holds(rectangle, crossing))
            continue;
        for (int axis = 0; axis < 2; axis++) {
            tight.low[axis] = fmin(tight.low[axis], crossing->at[axis]);
            tight.high[axis] = fmax(tight.high[axis], crossing->at[axis]);
        }
        count++;
    }
    *rectangle = tight;
    return tight.low[0] < tight.high[0] && tight.low[1] < tight.high[1] ? count : 0;
}

static int cell_of(const Rectangle *grid, const Crossing *crossing, int axis) {
    return (int)fmin((crossing->at[axis] - grid->low[axis]) / (grid->high[axis] - grid->low[axis]) * CELLS,
                     CELLS - 1);
}

/* Narrows it to the cells of greatest sum (Kadane's algorithm, over each run of rows), and returns that sum.
 */
static double narrow(const Search *search, Rectangle *rectangle) {
    if (wrap_escapes(search, rectangle) < MIN_ESCAPES)
        return 0;
    Rectangle grid = *rectangle;
    double cells[CELLS][CELLS] = {0}, best = 0;
    for (const Crossing *crossing = search->crossings; crossing < search->crossings + search->crossing_count;
         crossing++)
        if (holds(&grid, crossing))
            cells[cell_of(&grid, crossing, 1)][cell_of(&grid, crossing, 0)] +=
                crossing->ray->unblocked ? 1 : -search->penalty;
    double wide = (grid.high[0] - grid.low[0]) / CELLS, high = (grid.high[1] - grid.low[1]) / CELLS;
    for (int top = 0; top < CELLS; top++) {
        double columns[CELLS] = {0};
        for (int bottom = top; bottom < CELLS; bottom++) {
            double sum = 0;
            for (int left = 0, right = 0; right < CELLS; right++) {
                sum += columns[right] += cells[bottom][right];
                if (sum > best) {
                    best = sum;
                    *rectangle =
                        (Rectangle){{grid.low[0] + left * wide, grid.low[1] + top * high},
                                    {grid.low[0] + (right + 1) * wide, grid.low[1] + (bottom + 1) * high}};
                }
                if (sum <= 0)
                    sum = 0, left = right + 1;
            }
        }
    }
    return best;
}

/* The middle of the widest run of cells along an axis that no escape crosses. Returns that run's share. */
static double widest_gap(const Search *search, const Rectangle *rectangle, int axis, double *middle) {
    bool used[CELLS] = {0};
    for (const Crossing *crossing = search->crossings; crossing < search->crossings + search->crossing_count;
         crossing++)
        if (crossing->ray->unblocked && holds(rectangle, crossing))
            used[cell_of(rectangle, crossing, axis)] = true;
    int widest = 0;
    for (int cell = 0, run = 0; cell < CELLS; cell++) {
        run = used[cell] ? 0 : run + 1;
        if (run > widest) {
            widest = run;
            *middle = rectangle->low[axis] +
                      (rectangle->high[axis] - rectangle->low[axis]) * (cell + 1 - run / 2.0) / CELLS;
        }
    }
    return (double)widest / CELLS;
}

static void add_portal(Search *search, const Plane *plane, const Rectangle *rectangle, size_t escapes) {
    double light = 0, aimed = 0, halves[2];
    for (const Crossing *crossing = search->crossings; crossing < search->crossings + search->crossing_count;
         crossing++) {
        if (holds(rectangle, crossing)) {
            light += crossing->ray->unblocked ? fmin(crossing->ray->light / search->peak, 1) : 0;
            aimed += crossing->ray->unblocked ? 1 : BLOCKED_RAY_STRIDE;
        }
    }
    Vector centre = plane->origin;
    for (int axis = 0; axis < 2; axis++) {
        centre = vector_along(centre, plane->axes[axis], (rectangle->low[axis] + rectangle->high[axis]) / 2);
        /* The opening reaches a little beyond the last ray seen to cross it. */
        halves[axis] = (rectangle->high[axis] - rectangle->low[axis]) * (0.51 + 2.0 / (double)escapes);
    }
    Portal *portal = &search->portals[search->portal_count++];
    *portal = (Portal){.brightness = (float)fmax(light / aimed, 1e-6),
                       .half_width = (float)halves[0],
                       .half_height = (float)halves[1]};
    vector_to_floats(centre, portal->centre);
    vector_to_floats(plane->axes[0], portal->across);
    vector_to_floats(plane->axes[1], portal->up);
}

static void
add_portals(Search *search, const Plane *plane,
            Rectangle rectangle) { /* NOLINT(misc-no-recursion): each cut takes a share of the escapes */
    size_t escapes = wrap_escapes(search, &rectangle);
    if (escapes < MIN_ESCAPES || search->portal_count == MAX_PORTALS)
        return;
    for (int axis = 0; axis < 2; axis++) {
        double middle = 0, gap = widest_gap(search, &rectangle, axis, &middle);
        if (gap > MIN_GAP && gap * (double)escapes > MIN_ESCAPES_IN_GAP) {
            Rectangle before = rectangle, after = rectangle;
            before.high[axis] = after.low[axis] = middle;
            add_portals(search, plane, before);
            add_portals(search, plane, after);
            return;
        }
    }
    add_portal(search, plane, &rectangle, escapes);
}

/* Returns whether it added any. */
static bool take_best_opening(Search *search, const Plane *planes, size_t plane_count, double min_sum) {
    const Plane *best = NULL;
    Rectangle opening = {0};
    for (const Plane *plane = planes; plane < planes + plane_count; plane++) {
        Rectangle rectangle = {{-INFINITY, -INFINITY}, {INFINITY, INFINITY}};
        cross_plane(search, plane);
        double sum = narrow(search, &rectangle);
        if (sum > min_sum)
            min_sum = sum, best = plane, opening = rectangle;
    }
    if (!best)
        return false;
    uint32_t before = search->portal_count;
    cross_plane(search, best);
    narrow(search, &opening);
    add_portals(search, best, opening);
    size_t kept = 0;
    for (size_t i = 0; i < search->rays.count; i++)
        if (!portals_admit(search->portals + before, search->portal_count - before,
                           search->rays.items[i]->from, search->rays.items[i]->direction, 0))
            search->rays.items[kept++] = search->rays.items[i];
    search->rays.count = kept;
    return search->portal_count > before;
}

static double reach_of(const Observations *seen) {
    Bounds bounds = BOUNDS_EMPTY;
    for (size_t i = 0; i < seen->vertex_count; i++) {
        float position[3];
        vector_to_floats(seen->vertices[i].position, position);
        bounds_include(&bounds, position);
    }
    return vector_length(bounds_size(&bounds));
}

uint32_t portals_find(const Observations *seen, double peak, Portal portals[MAX_PORTALS]) {
    const RayList *rays = &seen->rays[AIM_HEMISPHERE];
    Search search = {.reach = reach_of(seen), .peak = peak, .portals = portals};
    double escapes = 0;
    for (size_t i = 0; i < rays->count; i++) {
        escapes += rays->items[i].unblocked;
        if (rays->items[i].unblocked || (i + i / seen->vertex_count) % BLOCKED_RAY_STRIDE == 0)
            ARRAY_PUSH(&search.rays, &rays->items[i]);
    }
    /* An opening must let through far more of the rays aimed at it than the room does as a whole. */
    search.penalty = BLOCKED_RAY_STRIDE * sqrt(escapes / (double)rays->count);
    search.crossings = NEW_ARRAY(Crossing, search.rays.count);
    Plane planes[MAX_PLANES];
    size_t plane_count = commonest_planes(seen, search.reach, planes);
    for (bool found = true; found && search.portal_count < MAX_PORTALS;)
        found =
            take_best_opening(&search, planes, plane_count, fmax(MIN_ESCAPES, MIN_OPENING_SHARE * escapes));
    free(search.crossings);
    free(search.rays.items);
    return search.portal_count;
}

bool portals_admit(const Portal *portals, uint32_t count, const PathVertex *from, Vector direction,
                   double margin) {
    for (const Portal *portal = portals; portal < portals + count; portal++) {
        Vector across = VECTOR_FROM(portal->across), up = VECTOR_FROM(portal->up),
               outward = vector_cross(across, up);
        Vector offset = vector_from_to(VECTOR_FROM(portal->centre), from->position);
        double depth = -vector_dot(offset, outward), speed = vector_dot(direction, outward),
               more = margin * depth / speed;
        Vector at = vector_along(offset, direction, depth / speed);
        if (depth > 0 && speed > 0 && fabs(vector_dot(at, across)) <= portal->half_width + more &&
            fabs(vector_dot(at, up)) <= portal->half_height + more)
            return true;
    }
    return false;
}
