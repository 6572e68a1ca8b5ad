/* The messages of python/sheaf/blender/serve.py: a line of JSON, and then the bytes of the files that it
 * lists. What comes from Blender is bounded before it is read. A message that breaks the form fails as a
 * crash does. */
#pragma once

#include <jansson.h>

#include "common/job/attachment.h"
#include "worker/blender/process.h"

/* Starts with only its process set. Free `buffer` at the end. */
typedef struct Channel {
    BlenderProcess *process;
    uint8_t *buffer; /* what has been received and not yet taken */
    size_t size;
} Channel;

/* Starts as {0}. The files' names point into the header. */
typedef struct Answer {
    json_t *header;
    AttachedFiles files;
} Answer;

/* Takes `request`, and lists the files in it. */
bool channel_send(Channel *channel, json_t *request, const AttachedFile *files, size_t count, Error *error);

/* Its files may have `max_size` bytes in all. Clear the answer whatever comes of it. */
bool channel_receive(Channel *channel, uint64_t max_size, Answer *answer, Error *error);
void answer_clear(Answer *answer);

/* Empty where it has no such text. */
const char *answer_text(const Answer *answer, const char *key);

/* Fails, for an answer that Blender should not have given. */
bool answer_reject(const char *fault, Error *error);
