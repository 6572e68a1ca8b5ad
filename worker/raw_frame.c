#include "worker/raw_frame.h"

#include "common/job/film_layout.h"

bool raw_frame_fetch(const FarmKey *key, const OpenFrameMessage *which, const Settings *settings,
                     Cancellation *cancellation, FloatImage *image, Error *error) {
    Connection *connection = cancellation_connect(cancellation, key);
    FetchedFrame fetched = {0};
    bool got = client_fetch_frame(connection, which, &fetched, error);
    connection_free(connection);
    if (got)
        *image = fetched.image;
    if (image->pixels && image->channels == film_layout(settings).channels)
        return true;
    /* Whatever went wrong, it was not this worker or the job: the frame may be being rendered again. */
    return error_set(error, ERROR_CANCELLED, "the raw frame could not be fetched");
}
