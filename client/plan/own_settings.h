/* A .blend's own settings are its defaults, and the options override them. */
#pragma once

#include "client/options.h"

/* Gives a series its rate, transparency and sample count, and what Blender can do with its frames. */
void own_settings_fill_series(const SheafOptions *options, const Source *source, Series *series);

/* An option replaces all that the file says on its subject, so that --clamp 0 leaves no clamp at all.
 * `own` may be NULL. */
Sampling own_settings_sampling(const SheafOptions *options, const SourceDefaults *own);

/* For the settings that hold for a whole job, once the scene's series are in it. Where scenes differ, no
 * picture gets more noise than its file asks for. */
void own_settings_merge(const SheafOptions *options, const SourceDefaults *own, bool is_first, Job *job);

/* The names of the settings that override a file in Blender, in a fixed order. Free `items`. */
Strings own_settings_overridden(const SheafOptions *options);

/* Fails, with ERROR_INPUT, on an option that Blender's engines cannot honour. */
bool own_settings_check_for_blender(const SheafOptions *options, Engine engine, Error *error);
