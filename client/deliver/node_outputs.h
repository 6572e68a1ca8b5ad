/* Where the files of a compositor's File Output nodes go, and whether they may.
 *
 * They go into the folder of their frame's image. A job of several shots would give each the same names, so
 * there each shot has a folder that is named after its first image.
 *
 * A scene chooses the names, and is not trusted: none leads through a link or to a hidden file, and none
 * replaces a file that Sheaf did not write. Such files hold no tag, so their folder has a ledger: a hidden
 * file with a line for the hash of each. */
#pragma once

#include "client/deliver/order.h"

/* `name` is one that attachment.h has passed, without its prefix. Gives the path, to be freed, once it may be
 * written and the ledger has `contents`. A refusal is ERROR_INPUT. */
char *node_output_claim(const DeliveryOrder *order, uint32_t index, const char *name, Bytes contents,
                        Error *error);
