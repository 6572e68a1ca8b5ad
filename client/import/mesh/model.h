/* What the readers of OBJ, PLY and STL fill in: polygons whose corners index pools of values, in the file's
 * own axes. model_import.h turns it into a scene. A model that has no faces is a cloud of its positions. */
#pragma once

#include "client/import/mesh/line_reader.h"
#include "client/import/mesh/surface.h"
#include "common/scene/transform.h"

typedef struct Float2 {
    float values[2];
} Float2;

typedef struct Float3 {
    float values[3];
} Float3;

/* All but the position may be NO_INDEX. */
typedef struct Corner {
    uint32_t position, normal, uv, colour;
} Corner;

#define CORNER_AT(position) ((Corner){position, NO_INDEX, NO_INDEX, NO_INDEX})

/* Start from {0}, which is the unnamed object, the plain surface and flat shading. */
typedef struct FaceStyle {
    uint32_t object, surface;
    uint32_t smoothing_group; /* faces of one group share the normals that the file does not give */
} FaceStyle;

typedef struct Face {
    FaceStyle style;
    uint32_t first_corner;
    uint32_t corner_count : 31;
    uint32_t has_twin : 1; /* as twins.h has it */
} Face;

typedef struct Model {
    ARRAY(Vector) positions; /* doubles, which hold survey coordinates to well under a millimetre */
    ARRAY(Float3) normals;
    ARRAY(Float2) uvs;     /* V points up */
    ARRAY(Float3) colours; /* sRGB, in the range that the file uses */
    ARRAY(float) radii;    /* a cloud may have a radius for each position, and a colour likewise */
    ARRAY(Corner) corners;
    ARRAY(Face) faces;
    ARRAY(const char *) objects; /* their names */
    ARRAY(Surface) surfaces;
    bool has_byte_colours; /* they run to at least 255, however dark they all are */
    size_t triangle_count;
    ARRAY(char *) strings;
} Model;

/* It has the unnamed object and the plain surface. */
Model *model_new(void);
void model_free(Model *model);

/* Copies that last as long as the model. A name is made printable. */
char *model_keep(Model *model, Text text);
const char *model_keep_name(Model *model, Text text);

/* These give the new value's index. One that is not finite becomes zero, which for a normal means flat. */
uint32_t model_add_normal(Model *model, const double normal[3]);
uint32_t model_add_uv(Model *model, const double uv[2]);
uint32_t model_add_colour(Model *model, const double colour[3]);

/* Makes a face of the corners that were pushed since the last one, whose indices must be in range. With fewer
 * than three there is no face. It fails past a limit, and for a position or a UV that is out of range. */
bool model_end_face(Model *model, FaceStyle style, Error *error);

/* Whether a position can be drawn. Depth cameras write NaN for what they did not see. */
bool position_is_sound(Vector position);

/* What a file's colours are out of, going by the greatest: 1, 255 or 65,535. */
double colour_range(double greatest);

/* Faces that follow one another in the file, and have one key. */
typedef struct FaceRun {
    uint64_t key;
    uint32_t first, count;
} FaceRun;

typedef ARRAY(FaceRun) FaceRuns;
typedef uint64_t FaceKey(const Model *model, const Face *face);

/* All the faces, in order of key and then as the file has them. Free the items. */
FaceRuns model_sort_faces(const Model *model, FaceKey *key_of);

static inline Corner *face_corners(const Model *model, const Face *face) {
    return model->corners.items + face->first_corner;
}

static inline Vector corner_position(const Model *model, const Corner *corner) {
    return model->positions.items[corner->position];
}
