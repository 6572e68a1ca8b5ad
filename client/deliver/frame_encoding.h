/* From a fetched frame to the bytes of its image, as an order asks for it. */
#pragma once

#include "client/deliver/order.h"
#include "common/net/client.h"

Look frame_look(const DeliveryOrder *order, uint32_t index);

/* `layers` is the frame's layers.exr, or empty. Any thread may call this. */
bool frame_encode_image(const DeliveryOrder *order, uint32_t index, FrameForm form, const FetchedFrame *frame,
                        Bytes layers, EncodedImage *encoded, Error *error);
