/* Notices a frame that has come out nearly all white or black, and says which option to try. */
#pragma once

#include "common/image/look.h"
#include "common/job/settings.h"

/* Words to follow the file's name, to be freed; NULL for a frame that looks right. `has_world` says that the
 * scene brings its own environment. */
char *exposure_hint(const FloatImage *image, const Look *look, const Settings *settings, bool has_world);
