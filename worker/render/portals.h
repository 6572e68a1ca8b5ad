/* Finds the windows of a room: rectangles through which most of the observed rays reach the sky. */
#pragma once

#include "worker/render/observations.h"

/* Returns how many it found. Radiance above `peak` counts as `peak` in their weights. */
uint32_t portals_find(const Observations *seen, double peak, Portal portals[MAX_PORTALS]);

/* Whether one lies that way from a vertex, or within `margin` radians of it. */
bool portals_admit(const Portal *portals, uint32_t count, const PathVertex *from, Vector direction,
                   double margin);
