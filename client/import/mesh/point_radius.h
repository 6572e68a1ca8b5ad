/* A size for the points of a cloud whose file gives none. */
#pragma once

#include <stddef.h>

/* The radius at which spheres about close up the surface that the points were taken from. Where they are too
 * few to be a surface, they stay small beside the whole. There must be at least one, and all must be finite.
 */
float point_radius(const float (*positions)[3], size_t count);
