/* Which pages are on a device. A page stays for as long as anyone else holds it, since a later frame may then
 * use it, or until its room is needed.
 *
 * Where a frame is too large, as many of its pages of textures and grids as must stay in the host's memory,
 * and the device reads them from there. That is slower, and gives the same pixels. */
#pragma once

#include "worker/device/device.h"
#include "worker/render/frame_data.h"

typedef struct Resident {
    Page *page;
    Buffer *buffer;
    uint32_t pins;
    bool on_host;
} Resident;

typedef struct Residency {
    Device *device;
    const DeviceInfo *info;
    uint64_t room; /* bytes */
    uint64_t uploaded;
    FrameMemory memory; /* of the frame that was pinned last */
    ARRAY(Resident) residents;
} Residency;

/* Whether the frame could fit at all. ERROR_TOO_LARGE says how much it needs, and for what. */
bool residency_check(const Residency *residency, const RenderFrame *frame, Error *error);

/* Puts the frame's pages on the device and keeps them there until they are unpinned. Returns false, having
 * done nothing, where other pinned pages leave no room. */
bool residency_pin(Residency *residency, const RenderFrame *frame, Buffer *buffers[MAX_PAGES]);
void residency_unpin(Residency *residency, const RenderFrame *frame);

void residency_release(Residency *residency);
