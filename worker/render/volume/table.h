/* The volumes of a pose, as kernels/volume/data.h lays them out. */
#pragma once

#include "common/scene/pose.h"
#include "worker/render/materials.h"

/* Adds their table and their majorants to the section, and sets `graphs->volumes`. The section must already
 * have the pose's ShaderInstances and the blocks. `origin` is that of all that the kernels see. */
bool volume_table_add(const Materials *materials, const Pose *pose, Vector origin, Section *section,
                      Graphs *graphs, Error *error);

/* The FEATURE_ bits that a frame with those volumes needs. */
uint32_t volume_features(const Materials *materials, const VolumeTable *volumes);
