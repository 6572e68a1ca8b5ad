/* Keeps the process within a limit on its addresses (`ulimit -v`), which batch schedulers set to the memory
 * that a job asked for. Each thread reserves tens of megabytes that it never touches, so on a machine of many
 * cores threads alone would reach such a limit. Without one, none of this has any effect. */
#pragma once

/* Bounds the allocator's arenas and threads' stacks. Call it before any thread starts. */
void address_space_economize(void);

/* How many threads a library should keep to, where one for each processor would not fit; else 0. */
unsigned address_space_max_threads(void);
