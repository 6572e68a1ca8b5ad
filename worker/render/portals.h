/* Finds the windows of a room: rectangles through which most of the probe's rays reach the sky. */
#pragma once

#include "worker/render/probe.h"

/* Returns how many it found. Radiance above `peak` counts as `peak` in their weights. */
uint32_t portals_find(const Probe *probe, double peak, Portal portals[MAX_PORTALS]);

/* Whether one lies that way from a stop, or within `margin` radians of it. */
bool portals_admit(const Portal *portals, uint32_t count, const Stop *from, Vector direction, double margin);
