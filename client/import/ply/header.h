/* The header of a PLY file: which elements follow it, and which properties each of their rows has. */
#pragma once

#include "client/import/mesh/line_reader.h"

typedef enum PlyFormat { PLY_UNSTATED, PLY_TEXT, PLY_LITTLE_ENDIAN, PLY_BIG_ENDIAN } PlyFormat;

typedef struct PlyType {
    uint8_t size; /* in bytes */
    bool is_signed, is_real;
} PlyType;

/* What a property means to Sheaf, under whichever of its names. Those of one vector are in order. */
typedef enum PlyRole {
    PLY_IGNORED,
    PLY_X,
    PLY_Y,
    PLY_Z,
    PLY_NORMAL_X,
    PLY_NORMAL_Y,
    PLY_NORMAL_Z,
    PLY_RED,
    PLY_GREEN,
    PLY_BLUE,
    PLY_SPLAT_RED,
    PLY_SPLAT_GREEN,
    PLY_SPLAT_BLUE, /* a Gaussian splat's first spherical harmonic */
    PLY_U,
    PLY_V,
    PLY_RADIUS,
    PLY_TEXTURE,  /* which of the header's a face wears */
    PLY_MATERIAL, /* or which row of the element "material" */
    PLY_FACE,     /* the one that a row of artec.h's is for */
    PLY_FIRST_LIST,
    PLY_INDICES = PLY_FIRST_LIST,
    PLY_CORNER_UVS,
    PLY_CORNER_COLOURS,
    PLY_UV_INDICES,
    PLY_ROLE_COUNT,
} PlyRole;

typedef struct PlyProperty {
    PlyType type;
    PlyType count_type; /* its size is 0 unless the property is a list */
    PlyRole role;
} PlyProperty;

typedef struct PlyElement {
    Text name;
    size_t count;
    ARRAY(PlyProperty) properties;
    PlyType types[PLY_ROLE_COUNT]; /* of size 0 for the roles that it lacks */
} PlyElement;

typedef struct PlyHeader {
    PlyFormat format;
    ARRAY(PlyElement) elements;
    ARRAY(Text) textures; /* from MeshLab's comments of the form "TextureFile NAME" */
} PlyHeader;

/* Start from {0}, and clear it whether or not this succeeds. It leaves `lines` at the first byte of the rows.
 */
bool ply_header_read(PlyHeader *header, LineReader *lines, Error *error);
void ply_header_clear(PlyHeader *header);

/* Whether it has `count` roles, from `first` on. */
bool ply_element_has(const PlyElement *element, PlyRole first, int count);
