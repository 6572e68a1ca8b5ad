/* One denoising lease, on a thread of its own: it fetches the raw frame, filters it and posts an Outcome. */
#pragma once

#include "common/base/mailbox.h"
#include "common/job/settings.h"
#include "common/net/farm_key.h"
#include "common/net/message.h"

typedef struct DenoiseTask DenoiseTask;

DenoiseTask *denoise_task_start(const FarmKey *key, uint64_t run, const LeaseMessage *lease,
                                const Settings *settings, Mailbox *outcomes);

/* An Outcome still follows. */
void denoise_task_cancel(DenoiseTask *task);

/* True from just before its Outcome is posted. */
bool denoise_task_has_ended(const DenoiseTask *task);

/* Once it has ended, this returns at once. False, with nothing freed, if it runs past `deadline`. */
bool denoise_task_free(DenoiseTask *task, double deadline);

uint64_t denoise_task_lease(const DenoiseTask *task);
