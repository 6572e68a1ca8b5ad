/* The tables that the closures of shader graphs look up. */
#pragma once

#include "kernels/closure/tables.h"

/* They are worked out once in a process, when first asked for. Any thread may call. */
void closure_tables_fill(ClosureTables *tables);
