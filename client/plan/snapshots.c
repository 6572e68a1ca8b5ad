#include "client/plan/snapshots.h"

#include <stdio.h>

static int compare_number(const void *key, const void *element) {
    int32_t number = *(const int32_t *)key, frame = ((const Snapshot *)element)->frame;
    return (number > frame) - (number < frame);
}

const Snapshot *snapshots_find(const Bundle *bundle, int32_t number) {
    if (bundle->snapshots.count == 1)
        return bundle->snapshots.items;
    return bsearch(&number, bundle->snapshots.items, bundle->snapshots.count, sizeof(Snapshot),
                   compare_number);
}

/* By way of text, since the parser checks the limits and joins the numbers into ranges. */
bool snapshots_list_frames(const Bundle *bundle, FrameList *frames, Error *error) {
    char *text;
    size_t size;
    FILE *numbers = open_memstream(&text, &size);
    for (size_t i = 0; i < bundle->snapshots.count; i++)
        fprintf(numbers, "%s%d", i ? "," : "", bundle->snapshots.items[i].frame);
    fclose(numbers);
    bool valid = frame_list_parse(text, frames, error);
    free(text);
    return valid;
}

bool snapshots_check_frames(const Bundle *bundle, const FrameList *frames, Error *error) {
    const Snapshot *all = bundle->snapshots.items;
    size_t count = bundle->snapshots.count;
    for (uint32_t i = 0; count > 1 && i < frames->count; i++) {
        int32_t number = frame_list_number(frames, i);
        if (!snapshots_find(bundle, number))
            return error_set(error, ERROR_INPUT, "it has no frame %d: its %zu frames lie from %d to %d",
                             number, count, all[0].frame, all[count - 1].frame);
    }
    return true;
}

void snapshots_add(Job *job, const Source *source, Series *series) {
    const Bundle *bundle = source->bundle;
    series->scene = snapshots_find(bundle, frame_list_number(&series->frames, 0))->root;
    if (bundle->snapshots.count == 1 && !source->ongoing)
        return;
    series->snapshots = (uint32_t)job->snapshots.count + 1;
    job->snapshots_to_come = source->ongoing ? series->frames.count - 1 : 0;
    for (uint32_t i = 0; i < series->frames.count - job->snapshots_to_come; i++)
        ARRAY_PUSH(&job->snapshots, snapshots_find(bundle, frame_list_number(&series->frames, i))->root);
    for (uint32_t i = 0; i < job->snapshots_to_come; i++)
        ARRAY_PUSH(&job->snapshots, (Hash){0});
}
