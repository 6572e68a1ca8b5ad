/* A whole frame from one renderer, with no farm round it. */
#pragma once

#include "worker/device/device.h"
#include "worker/render/renderer.h"

typedef struct BareFrame {
    FloatImage image; /* the region, with all the film's channels */
    uint64_t paths, rays;
    double seconds; /* of learning and sampling, without compiling */
} BareFrame;

/* Each pass is as deep as a pass can be, and is cut into chunks of `chunk_blocks`. */
bool bare_render(Renderer *renderer, RenderFrame *frame, const Settings *settings, uint32_t chunk_blocks,
                 BareFrame *bare, Error *error);

/* The guided copy of a frame, with no render. It lives as long as the frame. */
RenderFrame *bare_learn(Device *device, const DeviceInfo *info, RenderFrame *frame, Error *error);

/* The variance of one render over its squared mean plus 0.01, from two with different seeds. */
double noise_between(const FloatImage *a, const FloatImage *b);
