/* KHR_animation_pointer, where it drives a material, a light or a camera.
 *
 * What glTF animates is seldom what Sheaf stores: a colour and a strength make an emission, and three
 * properties a texture's matrix. So the channels are played into the document, which is read again at enough
 * times for straight lines to join the results. Each number that changes becomes a track. */
#pragma once

#include "client/import/gltf/reader.h"
#include "common/scene/track.h"

/* What follows "/nodes/N/". */
#define VISIBILITY_POINTER "extensions/KHR_node_visibility/visible"

/* A channel, with the place in the document that it sets. */
typedef struct Pointer {
    const json_t *subject; /* the material, light or camera */
    json_t *holder;        /* that, or an object within it */
    const char *key;
    Track keys;
} Pointer;

typedef ARRAY(Pointer) Pointers;

/* The channel's pointer, or NULL where it has none. */
const char *pointer_of(Document *document, const json_t *channel);

/* If the pointer goes into an element of the list that `prefix` names, such as "/nodes/", this gives the
 * element's index and what follows it. Else it gives NO_INDEX. */
uint32_t pointer_index(const char *pointer, const char *prefix, size_t count, const char **rest);

/* Fills in all but the keys. False where the pointer leads to nothing that a track could drive. */
bool pointer_resolve(Reader *reader, const char *text, Pointer *pointer);

/* Gives the animation its value tracks. Free the list; the tracks' keys are in the scratch. */
void pointers_sample(Reader *reader, const Pointers *pointers, AnimationNode *animation);
