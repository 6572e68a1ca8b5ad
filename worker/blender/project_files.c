#include "worker/blender/project_files.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "common/base/file.h"
#include "common/scene/project.h"

/* A project can be at fault too, as when it names a file and a folder alike. */
static bool fail_to_write(const char *place, Error *error) {
    ErrorKind kind = errno == ENOSPC || errno == EDQUOT ? ERROR_NO_ROOM
                     : errno == EEXIST || errno == ENOTDIR || errno == EISDIR || errno == ENAMETOOLONG
                         ? ERROR_INPUT
                         : ERROR_DISK;
    return error_from_errno(error, kind, "cannot lay out %s", place);
}

static bool make_parents(char *path) {
    char *slash = strrchr(path, '/');
    *slash = '\0';
    bool made = folder_make(path, S_IRWXU, &(Error){0});
    *slash = '/';
    return made;
}

static bool write_copy(const char *path, Bytes bytes) {
    FILE *file = fopen(path, "wbxe");
    bool written = file && (!bytes.size || fwrite(bytes.data, 1, bytes.size, file) == bytes.size);
    return file && fclose(file) == 0 && written;
}

/* Each file is unmapped before the next, since a process may have only some tens of thousands of mappings. */
static bool lay_out_file(const ProjectFileNode *file, const char *folder, Fetcher *fetcher, Error *error) {
    Bytes bytes = {0};
    if (file->content.bytes.size && !fetcher_get(fetcher, &file->content.hash, &bytes, error))
        return false;
    char *path = string_format("%s/%s", folder, file->place);
    bool laid =
        (make_parents(path) && ((bytes.size && asset_cache_link(fetcher->cache, &file->content.hash, path)) ||
                                write_copy(path, bytes))) ||
        fail_to_write(file->place, error);
    free(path);
    fetched_assets_release(fetcher_keep_assets(fetcher));
    return laid;
}

json_t *project_files_lay_out(const Hash *root, const char *folder, Fetcher *fetcher, Error *error) {
    Bytes bytes;
    Project *project = fetcher_get(fetcher, root, &bytes, error) && fetcher_make_room(fetcher, bytes, error)
                           ? project_open(bytes, fetcher_read, fetcher, error)
                           : NULL;
    if (!project)
        return NULL;
    FetchedAsset *nodes = fetcher_keep_assets(fetcher);
    bool laid = true;
    for (size_t i = 0; laid && i < project->node->files.count; i++)
        laid = lay_out_file(&project->node->files.items[i], folder, fetcher, error);
    json_t *description = laid ? project_describe(project) : NULL;
    project_close(project);
    fetched_assets_release(nodes);
    return description;
}
