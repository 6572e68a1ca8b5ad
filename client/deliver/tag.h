/* An image carries a tag that names its frame and all that was done to it, by which a later command knows it
 * for its own. A farm's frame is named by its job. One of `sheaf render` is named by what it shows, so that
 * it is still known when another scene of its batch has been mended. Free the tags. */
#pragma once

#include "client/deliver/order.h"
#include "common/net/message.h"

char *frame_tag(const DeliveryOrder *order, uint32_t index, FrameForm form, uint32_t samples);

/* Whether the file is that frame, with the samples that the job asks for. */
bool file_is_frame(const char *path, const DeliveryOrder *order, uint32_t index, FrameForm form);

/* Whether Sheaf wrote it: as a frame before denoising; as any frame of the job that has this token. */
bool file_is_raw_frame(const char *path);
bool file_is_of_job(const char *path, const Hash *token);

/* For the movie of the shot that begins at `first_index`, where the order is that of `sheaf render`. */
char *movie_tag(const DeliveryOrder *order, uint32_t first_index);
bool file_is_movie(const char *path, const DeliveryOrder *order, uint32_t first_index);
