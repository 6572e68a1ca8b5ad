/* The questions that need no device: the kernels' headers answer them as C++. */
#pragma once

#include <stdbool.h>

#include "kernels/scene_data.h"

enum { ROW_FLOATS = 16 };

/* Answers one row. Returns false where there is no question of that name. */
bool host_answer(const char *question, const SceneData *scene, const void *const pages[MAX_PAGES],
                 const float asked[ROW_FLOATS], float told[ROW_FLOATS]);
