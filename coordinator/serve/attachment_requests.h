/* Serves attachments on their way out. Listing a frame's checks their files, and one that is lost or damaged
 * has the frame rendered again. Reading is by id, so no state is kept in between. */
#pragma once

#include "coordinator/serve/grants.h"
#include "coordinator/serve/router.h"

typedef struct AttachmentRequests AttachmentRequests;

AttachmentRequests *attachment_requests_new(Router *router, Tasks *tasks, Records *records, JobLoader *loader,
                                            Grants *grants);
void attachment_requests_free(AttachmentRequests *self);
