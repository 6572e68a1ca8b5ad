#include "common/job/view_transforms.h"

#include <stdatomic.h>
#include <string.h>

struct StoredTable {
    ViewTable *_Atomic unpacked;
    size_t size;
    uint8_t packed[];
};

void view_transforms_free(ViewTransforms *transforms) {
    for (size_t i = 0; i < transforms->grades.count; i++)
        free(transforms->grades.items[i]);
    for (size_t i = 0; i < transforms->tables.count; i++) {
        free(transforms->tables.items[i]->unpacked);
        free(transforms->tables.items[i]);
    }
    free(transforms->grades.items);
    free(transforms->tables.items);
}

bool view_transforms_append_grade(ViewTransforms *transforms, Bytes grade, Error *error) {
    Grade *unpacked = grade_unpack(grade, error);
    if (unpacked)
        ARRAY_PUSH(&transforms->grades, unpacked);
    return unpacked;
}

bool view_transforms_append_table(ViewTransforms *transforms, Bytes table, Error *error) {
    size_t total = table.size;
    for (size_t i = 0; i < transforms->tables.count; i++)
        total += transforms->tables.items[i]->size;
    if (transforms->tables.count == JOB_MAX_VIEW_TABLES || total > JOB_MAX_VIEW_TABLES_SIZE)
        return error_set(error, ERROR_INPUT, "a job holds at most %d different view transforms, in %d MiB",
                         JOB_MAX_VIEW_TABLES, JOB_MAX_VIEW_TABLES_SIZE >> 20);
    ViewTable *checked = view_table_unpack(table, error);
    if (!checked)
        return false;
    free(checked);
    StoredTable *stored = memory_new(1, sizeof *stored + table.size);
    stored->size = table.size;
    memcpy(stored->packed, table.data, table.size);
    ARRAY_PUSH(&transforms->tables, stored);
    return true;
}

static bool bytes_equal(Bytes a, Bytes b) {
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

bool view_transforms_add(ViewTransforms *transforms, Bytes grade, Bytes table, ViewTransformId *id,
                         Error *error) {
    uint32_t g = 0, t = 0;
    while (g < transforms->grades.count && !bytes_equal(grade, grade_packed(transforms->grades.items[g])))
        g++;
    while (t < transforms->tables.count &&
           !bytes_equal(table, stored_table_packed(transforms->tables.items[t])))
        t++;
    *id = (ViewTransformId){g + 1, t + 1};
    return (g < transforms->grades.count || view_transforms_append_grade(transforms, grade, error)) &&
           (t < transforms->tables.count || view_transforms_append_table(transforms, table, error));
}

bool view_transforms_have(const ViewTransforms *transforms, ViewTransformId id) {
    return !id.grade == !id.table && id.grade <= transforms->grades.count &&
           id.table <= transforms->tables.count;
}

Bytes stored_table_packed(const StoredTable *table) {
    return (Bytes){table->packed, table->size};
}

const ViewTable *stored_table_unpacked(StoredTable *table) {
    if (!table->unpacked) {
        /* It was checked when it was stored. Of two threads that get here together, one keeps its copy. */
        ViewTable *unpacked = view_table_unpack(stored_table_packed(table), &(Error){0});
        if (!atomic_compare_exchange_strong(&table->unpacked, &(ViewTable *){NULL}, unpacked))
            free(unpacked);
    }
    return table->unpacked;
}
