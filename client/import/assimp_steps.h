/* OBJ, FBX, PLY and STL. Assimp reads them and writes their geometry and animation as glTF; Sheaf writes the
 * materials, which Assimp's exporter garbles. All of it runs in the converter's child, which frees nothing
 * but bulk. */
#pragma once

#include <assimp/cfileio.h>
#include <assimp/scene.h>

#include "client/import/conversion.h"

typedef struct Import {
    const struct aiScene *scene;
    const char *folder; /* the scene's */
    SceneFiles *files;
    json_t *gltf, *warnings;
    json_t *textures; /* by what each was made from, its index */
    Error error;
} Import;

/* Opens files for Assimp without their byte-order marks, which would cost it their first line. Assimp takes
 * a file that is refused for a missing one and carries on, so that is left in the import's error. */
struct aiFileIO assimp_file_io(Import *import);

/* Assimp allocates whatever a header announces, and makes up or leaves out what a cut-off file lacks. */
bool ply_check(Bytes file, Error *error);
bool stl_check(Bytes file, Error *error);

/* Replaces the document's materials, textures and images. */
bool import_materials(Import *import);

/* Takes the images of every kind of map, be it rendered or not, so that each is judged and none is
 * overwritten. */
bool import_take_images(Import *import);

/* Where one of a texture's channels comes from: an image as the scene names it, or for a NULL name, 255. */
typedef struct ChannelSource {
    const char *name;
    int channel;
} ChannelSource;

/* A material's reference to a texture of these red, green, blue and alpha channels. NULL on failure. */
json_t *import_texture(Import *import, const ChannelSource sources[4]);

typedef struct ImageTraits {
    bool has_alpha;
    bool is_normal_map;
} ImageTraits;

bool import_inspect_image(Import *import, const char *name, ImageTraits *traits);
