/* What an importer in Python may ask of its parent, so that every format finds, judges and decodes files in
 * the same way. The other side is python/sheaf/importers/conversion.py.
 *
 * A message is a count of words, and then each one's size and bytes. Counts and sizes are uint64_t. An
 * answer's first word is the error, which is empty on success. These follow it:
 *
 *   Request                             Answer
 *   take PATH KIND                      the path of the file, once scene_files.h has allowed it
 *   locate SPELLING HOLDER              a path from texture_search.h, or an empty word
 *   find_image SPELLING HOLDER USER     likewise, of an image that has been allowed
 *   note_missing SPELLING USER PLACES   nothing
 *   check FILE                          an empty word, unless a worker reads this image as it is
 *   inspect FILE                        the three bools of ImageTraits
 *   normals_of_heights FILE             FILE
 *   decode FILE                         LAYOUT PIXELS
 *   encode LAYOUT PIXELS                FILE
 *
 * An empty HOLDER is the scene's own file. A LAYOUT is the four uint32_t that begin an Image. */
#pragma once

#include "client/import/importer.h"

/* Returns once the other end is closed. */
void python_requests_serve(Source *source, int socket);
