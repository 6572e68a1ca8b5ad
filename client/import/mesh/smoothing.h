/* Normals for the faces of smoothing groups. */
#pragma once

#include "client/import/mesh/model.h"

/* Gives each corner in a group that has no normal the mean of those of the group's faces at its position. */
void model_smooth(Model *model);
