/* Writes a job's frames on several threads, each with its own connection, while its owner goes on following
 * the job. The owner offers whatever has finished, as often as it likes: a frame is written once. */
#pragma once

#include "client/deliver/frame_files.h"

typedef struct Delivery Delivery;

/* The observer hears of each file, from delivery_collect and delivery_finish. */
Delivery *delivery_new(const DeliveryOrder *order, const SheafObserver *observer, Error *error);

/* Before the first offer. The farm of a `sheaf render` that resumes is told which frames have their files. */
bool delivery_skip_existing(Delivery *delivery, Connection *connection, Error *error);

/* Drops the frames that have not been begun. NULL is allowed. */
void delivery_free(Delivery *delivery);

/* With `partial` they are written as far as they have come, and passed over if they have not begun. */
void delivery_offer(Delivery *delivery, const FrameRun *runs, size_t count, bool partial);

/* Takes in what the threads have done, waiting up to `seconds` for the rest. Fails if a frame has. */
bool delivery_collect(Delivery *delivery, double seconds, Error *error);

/* False too where a frame that was offered proved not to be there: offer it again once it is. */
bool delivery_is_complete(const Delivery *delivery);

/* How many frames now have their files. */
uint32_t delivery_count(const Delivery *delivery);

/* Once complete: makes the movies, and logs what was written. */
bool delivery_finish(Delivery *delivery, Error *error);
