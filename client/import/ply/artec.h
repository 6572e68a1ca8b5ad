/* The UVs of Artec's scanners, which follow the faces in two elements:
 *
 *     multi_texture_vertex   u, and v from the top
 *     multi_texture_face     tx, the image's number; tn, the face's; and texture_vertex_indices
 *
 * Nothing names the images. Those of scan.ply are scan_0.jpg, scan_1.jpg and so on, or PNG or BMP files. */
#pragma once

#include "client/import/mesh/model_import.h"
#include "client/import/ply/rows.h"

/* Start with the first three, and the rest 0. */
typedef struct ArtecReader {
    Model *model;
    const TextureSearch *search;
    const char *path;
    size_t first_uv, uv_count;        /* in the model's pool */
    uint32_t surfaces[UINT8_MAX + 1]; /* for each image, or 0 until a face wears it */
} ArtecReader;

/* Each takes the latest row of its element. */
bool artec_take_vertex(ArtecReader *reader, const PlyRows *rows, Error *error);
bool artec_take_face(ArtecReader *reader, const PlyRows *rows, Error *error);
