/* Reads the records of closure_questions.h from standard input, and writes an answer for each query. */
#include <stdio.h>

#include "tests/kernels/closure_questions.h"
#include "worker/render/closure_tables.h"

enum { MAX_NODES = 32 };

int main(void) {
    static ClosureTables tables;
    closure_tables_fill(&tables);
    AskedPoint point;
    AskedNode nodes[MAX_NODES];
    while (fread(&point, sizeof point, 1, stdin) == 1) {
        size_t count = (size_t)point.node_count;
        if (count > MAX_NODES || fread(nodes, sizeof *nodes, count, stdin) != count)
            return 1;
        for (unsigned i = 0; i < (unsigned)point.query_count; i++) {
            ClosureQuery query;
            if (fread(&query, sizeof query, 1, stdin) != 1)
                return 1;
            ClosureAnswer answer = closure_answer(&tables, &point, nodes, &query, i);
            fwrite(&answer, sizeof answer, 1, stdout);
        }
    }
    return 0;
}
