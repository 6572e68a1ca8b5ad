/* The scenes that a command's operands name. "@FILE" stands for those in the file, one to a line; blank lines
 * and lines that begin with # are passed over. A relative path there is looked for beside the list first. */
#pragma once

#include "cli/options/command.h"

typedef ARRAY(char *) SceneList;

/* Free the list whatever comes of it. Errors are ERROR_INPUT. */
bool scene_list_read(const Strings *operands, SceneList *list, Error *error);
void scene_list_free(SceneList *list);
