/* Works out a PURE node on the host, by the function that the kernels have for it. */
#pragma once

#include <stdint.h>

/* `words` are those that follow its Instruction. Their operands are constants, and their slots are places in
 * `stack`. */
void shader_fold(uint32_t kind, const uint32_t *block, const uint32_t *words, float *stack);
