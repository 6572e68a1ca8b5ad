/* The files that one scene takes. Every name that a scene holds is opened here, so that a stranger's scene
 * cannot make Sheaf send a file that is none of its assets.
 *
 * A scene may take any file in the tree of its own folder, and of each asset root. From elsewhere it may take
 * only a file whose content proves it to be of the kind that it is named as. What is judged is the file that
 * was opened, wherever links led. Errors are of kind ERROR_INPUT, and never quote a file's content. */
#pragma once

#include "client/import/file_kind.h"

typedef struct SceneFile {
    char *path; /* absolute, and through no link */
    struct stat status;
    FileKind kind; /* the first that it was taken as */
    bool outside;  /* of the scene's folder and the asset roots */
    bool scratch;  /* in the scratch folder or an unpacked archive, and so about to go */
    Hash fingerprint;
    Bytes bytes; /* `data` is NULL unless it has been read */
} SceneFile;

typedef struct SceneFiles SceneFiles;

/* The scene's own file is the first. The user named it, so it may be a link to anywhere; its folder is the
 * one that holds the link, as that is where its names are looked for. NULL on failure. */
SceneFiles *scene_files_new(const char *scene, const char *const *roots, size_t root_count, Error *error);
void scene_files_free(SceneFiles *files);

/* Fails unless each is a folder. */
bool asset_roots_check(const char *const *roots, size_t root_count, Error *error);

/* Allows the temporary folder in which the scene is converted. */
bool scene_files_add_scratch(SceneFiles *files, const char *folder, Error *error);

/* For a scene that came out of an archive. `folder`, which is absolute and through no link, holds what was
 * unpacked and takes the place of the scene's own. Nothing at all may then be taken from elsewhere but the
 * asset roots. */
void scene_files_confine(SceneFiles *files, const char *folder);

/* That folder, ending in a slash, or NULL. */
const char *scene_files_archive(const SceneFiles *files);

/* Whether the scene is confined, and a file that exists lies beyond its reach. */
bool scene_files_is_out_of_reach(const SceneFiles *files, const char *path);

/* As it was given to scene_files_new. */
const char *scene_files_name(const SceneFiles *files);

/* Both look for the file as input_find does, and give NULL if it is missing or refused. The second also reads
 * its bytes, once however often it is named. */
const SceneFile *scene_files_take(SceneFiles *files, const char *path, FileKind kind, Error *error);
const SceneFile *scene_files_read(SceneFiles *files, const char *path, FileKind kind, Error *error);

/* Each once, in the order taken. */
size_t scene_files_count(const SceneFiles *files);
const SceneFile *scene_files_at(const SceneFiles *files, size_t index);

/* The one whose bytes hold this address, or NULL. */
const SceneFile *scene_files_holding(const SceneFiles *files, const uint8_t *address);

/* Fails if any has been saved since it was taken, as the scene might then be a mixture of two versions. */
bool scene_files_check_unchanged(const SceneFiles *files, Error *error);
bool scene_file_check_unchanged(const SceneFile *file, Error *error);
