/* Follows a job to its end, and writes its frames as they finish. Meanwhile it sends what is left to send. */
#pragma once

#include "client/deliver/order.h"
#include "client/farm/job.h"

/* An order for all of the job's frames, which a caller may then adjust. */
DeliveryOrder delivery_order_of(const SheafJob *job, const Job *description, const OutputOptions *output);

/* sheaf_job_wait, which also carries out `order` unless that is NULL. */
bool job_follow(SheafJob *job, const DeliveryOrder *order, const SheafObserver *observer, Error *error);
