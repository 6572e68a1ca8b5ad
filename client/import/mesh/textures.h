/* Makes a scene's images of the files that maps name. A file goes as it is where a worker can take it so.
 * Else it is written anew at its own depth: for its format, because a texture's channels come from several
 * files, or because a map changes its values. Each image is made once. Errors name the map as its file spells
 * it. */
#pragma once

#include "client/import/bundle.h"
#include "client/import/mesh/surface.h"

/* A map whose file has been found. `file` is NULL for one that is absent or missing. */
typedef struct FoundMap {
    const Map *map;
    const SceneFile *file;
} FoundMap;

/* Where one of a texture's channels comes from. Without a file it is 1. */
typedef struct ChannelSource {
    FoundMap from;
    int channel;
    bool is_colour;
} ChannelSource;

typedef struct Textures Textures;

/* The bundle keeps the bytes of the images that are written anew. */
Textures *textures_new(NodeWriter *writer, Bundle *bundle);
void textures_free(Textures *textures);

bool textures_inspect(Textures *textures, FoundMap found, ImageTraits *traits, Error *error);

/* These fill in all of `texture` but its input. At least one of the sources must have a file. */
bool textures_pack(Textures *textures, const ChannelSource sources[4], TextureNode *texture, Error *error);
bool textures_from_heights(Textures *textures, ChannelSource heights, TextureNode *normals, Error *error);
