/* From linear light to what a screen shows: exposure, a tone map, a backdrop and the sRGB curve. */
#pragma once

#include <stdbool.h>

#include "common/image/grade.h"
#include "common/image/image.h"
#include "common/image/srgb.h"
#include "common/image/view_table.h"

typedef enum ToneMap {
    TONE_MAP_NEUTRAL, /* Khronos PBR Neutral: true colours until close to white */
    TONE_MAP_AGX,     /* Blender's AgX: bright colours fade to white */
    TONE_MAP_SRGB,    /* none: clips at 1 */
    TONE_MAP_FILE,    /* the scene's own view transform; neutral for a scene that brings none */
} ToneMap;

/* {0} is the neutral tone map and nothing else. */
typedef struct Look {
    ToneMap tone_map;
    double exposure; /* in stops */
    bool is_metered; /* job_look replaces the exposure with the one that a frame's scene calls for */
    bool has_backdrop;
    /* Linear, 0 to 1. It goes behind the picture after the tone map, so white stays white. */
    double backdrop[3];
    /* One scene's view transform, which job_look fills in for TONE_MAP_FILE. Else both are NULL, but that
     * under TONE_MAP_SRGB a table may name the display. */
    const Grade *grade;
    const ViewTable *view_table;
} Look;

/* By how much grey is multiplied before the tone map: by the look's exposure and by its grade's. */
double look_gain(const Look *look);

/* For a format that has no alpha: the same look, with a white backdrop unless it has one. */
Look look_on_white(const Look *look);

/* Premultiplied linear RGBA to sRGB-encoded RGBA, 0 to 1, not premultiplied. NaN and negatives count as 0. */
void look_apply(const Look *look, const float linear[4], float shown[4]);

/* The same for a row of an image whose first four channels are RGBA, in 8 bits or 16 (high byte first). */
void look_develop_row(const Look *look, const FloatImage *image, uint32_t y, uint32_t bits, uint8_t *row);
