/* The scenes that a user names. "@FILE" stands for those in the file, one to a line; blank lines
 * and lines that begin with # are passed over. A relative path there is looked for beside the list first. */
#pragma once

#include "common/base/memory.h"

typedef ARRAY(char *) SceneList;

/* Free the list whatever comes of it. Errors are ERROR_INPUT. */
bool scene_list_read(char *const *names, size_t count, SceneList *list, Error *error);
void scene_list_free(SceneList *list);
