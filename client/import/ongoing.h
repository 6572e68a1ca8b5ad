/* A converter at work, which may go on after the import has returned and leave its scene in parts. Each of
 * its files takes its name only when it is whole. Any thread may use it, but one at a time. */
#pragma once

#include "client/import/conversion.h"

/* How often to look for a file: little beside a frame's export, and next to no processor time. */
#define ONGOING_POLL_SECONDS 0.01

/* NULL where it cannot be started. */
Ongoing *ongoing_start(const Converter *converter, const char *path, const SourceOptions *options,
                       const char *folder, int socket, Error *error);

/* Both kill the converter if need be. The second also removes its folder, and takes NULL. */
void ongoing_free(Ongoing *self);
void ongoing_discard(Ongoing *self);

const char *ongoing_folder(const Ongoing *self);

/* Whether the file at `path` may yet appear. If not, it is either there or never will be. */
bool ongoing_is_pending(const Ongoing *self, const char *path);

/* As conversion_end. Call it once at most. */
json_t *ongoing_end(Ongoing *self, Error *error);
