/* Open Image Denoise 2, loaded at run time so that Sheaf builds and runs without it. The library is the file
 * that SHEAF_DENOISER names, else libOpenImageDenoise.so.2 wherever the dynamic linker finds it, else one
 * that is borrowed from a Blender. */
#pragma once

#include <stdatomic.h>

#include "common/image/image.h"
#include "common/job/settings.h"

/* The error says how to get the library. Any thread may ask. */
bool denoiser_available(Error *error);

/* Unless the process has the library, it takes the one that this Blender brings, if any. Blender is not run.
 */
void denoiser_borrow_from(const char *blender_program);

/* Replaces the colour of a whole frame that was rendered with `settings`, and its alpha where that is the
 * ground's shadow. It gives up soon after `*cancelled` is set. */
bool denoise(FloatImage *frame, const Settings *settings, atomic_bool *cancelled, Error *error);
