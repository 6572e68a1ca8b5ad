/* What the statements of a .mtl mean, which depends on the program that wrote them. */
#pragma once

#include "client/import/obj/mtl.h"

/* Appends a surface to the model for each of the library's materials. `path` must last as long as the model.
 */
void mtl_add_surfaces(const MtlLibrary *library, const char *path, Model *model);
