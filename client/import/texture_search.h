/* Finds the textures that a scene names, for every importer, and keeps the list of those that are missing.
 *
 * A name is taken as the file spells it: relative or absolute, with either kind of slash, as a file: URI,
 * percent-encoded or not, and in any letter case. Models are usually moved after they were saved, so where
 * there is nothing at that path, these are tried in each of the *bases*, which are the folder of the file
 * that holds the name, the scene's folder and the asset roots:
 *
 *   1. ever shorter ends of the path, down to the bare file name;
 *   2. the file name in the folders where programs and model sites put textures, such as textures/.
 *
 * For a scene from an archive, what lies outside it does not count, and last of all the whole is searched.
 *
 * An importer does without a texture that is missing, and carries on. When it is done, source.c reports them
 * all at once. */
#pragma once

#include "client/import/scene_files.h"
#include "common/job/field.h"
#include "common/scene/summary.h"

typedef struct TextureSearch TextureSearch;

typedef struct TextureName {
    const char *spelling; /* as the file has it */
    const char *holder;   /* the path of that file, such as an .mtl; NULL for the scene's own */
    const char *user;     /* for messages, such as `material "oak"` or `images[2].uri` */
} TextureName;

/* All of the arguments must outlive it. */
TextureSearch *texture_search_new(SceneFiles *files, const char *scene, const Strings *asset_roots);
void texture_search_free(TextureSearch *search);

/* Finds an image that is to be rendered, and has scene_files.h judge and read it. If it is missing, `*file`
 * is NULL and the search notes it. This fails only for a file that is refused or cannot be read, and its
 * error then begins with the `user`. */
bool texture_search_read(TextureSearch *search, TextureName name, const SceneFile **file, Error *error);

/* Only looks, and notes nothing: for a file of another kind, an image that is not rendered, or one of several
 * names for one image. Gives a path to free, which scene_files.h has yet to judge, or NULL. */
char *texture_search_locate(const TextureSearch *search, TextureName name);

/* Carry the list of what is missing from a child's search to its parent's, as JSON. */
struct json_t *texture_search_export(const TextureSearch *search);
void texture_search_import(TextureSearch *search, const struct json_t *missing);

/* For an importer that has looked elsewhere, as in a package. `places` is a clause that says where. */
void texture_search_note_missing(TextureSearch *search, TextureName name, const char *places);

/* With `allow_missing`, each missing texture becomes a warning. Without it they are an ERROR_INPUT, and where
 * there are several, each is first logged on a line of its own. */
bool texture_search_report(const TextureSearch *search, bool allow_missing, SceneSummary *summary,
                           Error *error);
