/* What graphs read of the objects in a pose: the ShaderInstances of kernels/shader/program.h. First come
 * those of the objects that graphs name, and then one for each of the pose's instances. */
#pragma once

#include "common/scene/pose.h"
#include "worker/render/pages.h"
#include "worker/render/shader/shaders.h"

/* The index of the first of the pose's instances. */
static inline uint32_t shader_instances_first(const Shaders *shaders) {
    return shaders->needs.objects.count;
}

static inline uint32_t shader_instance_links(LightLinks links) {
    return links.light_set | links.shadow_set << LINKS_SHADOW_SET_SHIFT |
           (uint32_t)links.unlit_by << LINK_BITS_SHIFT;
}

/* Sets its two matrices. `origin` is that of all that the kernels see. */
void shader_instance_place(const Transform *in_scene, Vector origin, ShaderInstance *instance);

/* Adds them and the graphs' blocks to the section, and sets the members of `graphs` that find those. */
bool shader_instances_add(const Shaders *shaders, const Pose *pose, Vector origin, Section *section,
                          Graphs *graphs, Error *error);
