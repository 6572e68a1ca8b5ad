/* Which of an archive's files is the model.
 *
 * Sites pack one model in several formats, so the format that carries the most wins. Within it, a file wins
 * over those in deeper folders, which are its parts or extras. */
#pragma once

#include "client/import/zip/archive.h"
#include "common/scene/summary.h"

typedef struct ModelChoice {
    ARRAY(const char *) models; /* the archive's members that Sheaf reads, the likeliest first */
    size_t chosen;
    bool was_asked_for;
} ModelChoice;

/* `wanted` is what --scene says, or NULL. It may be a model's path, file name or number, unless there is only
 * one model, when it is otherwise left for that model's own scenes. Free the list whether or not this
 * succeeds. */
bool model_choose(ModelChoice *choice, const Archive *archive, const char *wanted, Error *error);

/* Lists the models as the scenes to choose from, and warns if one of another name was passed over. */
void model_choice_describe(const ModelChoice *choice, SceneSummary *summary);
