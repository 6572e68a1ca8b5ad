/* From a graph's output to the steps of one of its programs.
 *
 * Mix and Add Shader nodes become a weight for each closure. A closure whose weight is the constant 0 gets no
 * step, and one whose weight turns out to be 0 is skipped along with all that only it needs. */
#pragma once

#include "worker/render/shader/steps.h"

/* Only the steps that are marked live count. Free them whether or not this succeeds. */
bool shader_steps(const Shader *shader, ShaderProgram program, Steps *steps, Error *error);
