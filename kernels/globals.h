/* The one way from a stage to the scene, the paths and the films. */
#pragma once

#include "kernels/compat.h"

#include "kernels/launch.h"
#include "kernels/maths.h"

/* A constant, so the code for a feature that the program was built without folds away. */
#define HAS(feature) ((FEATURES & FEATURE_##feature) != 0)

enum { PAGE_COUNT = HAS(MANY_PAGES) ? MAX_PAGES : PAGES_USUAL };

#define FIELD_POINTER(type, name) GLOBAL type *name;

/* One of the two copies of the paths that launch.h describes. */
typedef struct Bank {
    PATH_FIELDS(FIELD_POINTER)
} Bank;

typedef struct KernelGlobals {
    const Launch *launch;
    const SceneData *scene;
    GLOBAL const uint4 *pages[PAGE_COUNT];
    Bank paths, next_paths; /* like the fields below, from the start of this thread's partition */
    ROUND_FIELDS(FIELD_POINTER)
    GLOBAL Progress *progress;
    GLOBAL Partition *partition;
    GLOBAL BlockState *films[FILM_COUNT];
    uint32_t turn; /* of the path in hand, among those that its shading stage takes */
    float time;    /* of the path or the ray in hand, as kernels/motion/data.h counts it */
} KernelGlobals;

/* An entry point calls this for each path or ray that it takes up, so that stages see the scene at its time.
 */
INLINE void globals_set_time(KernelGlobals *kg, float time) {
    if (HAS(MOTION))
        kg->time = time;
}

/* What a Ref to a material, a texture or geometry points at. A GPU picks among the usual three pages by
 * comparisons, since an index that is not a constant would move all of KernelGlobals from registers into
 * memory. */
INLINE AnyPointer scene_at(const KernelGlobals *kg, Ref ref) {
#if defined(TARGET_CPU) || HAS(MANY_PAGES)
    return kg->pages[ref >> REF_PAGE_SHIFT] + (ref & REF_OFFSET_MASK);
#else
    GLOBAL const uint4 *page = kg->pages[PAGE_FIRST_SHARED], *second = kg->pages[PAGE_FIRST_SHARED + 1],
                       *third = kg->pages[PAGE_FIRST_SHARED + 2];
    page = ref >> REF_PAGE_SHIFT == PAGE_FIRST_SHARED + 1 ? second : page;
    page = ref >> REF_PAGE_SHIFT == PAGE_FIRST_SHARED + 2 ? third : page;
    return page + (ref & REF_OFFSET_MASK);
#endif
}

/* For a Ref whose page is known. */
#define PAGE_AT(kg, page, ref) ((AnyPointer)((kg)->pages[page] + ((ref)&REF_OFFSET_MASK)))

INLINE GLOBAL const Material *material_of(const KernelGlobals *kg, uint32_t surface) {
    return (GLOBAL const Material *)scene_at(kg, kg->scene->materials) + (surface & SURFACE_MATERIAL_MASK);
}

INLINE GLOBAL const MaterialTables *material_tables(const KernelGlobals *kg) {
    return scene_at(kg, kg->scene->tables);
}

INLINE GLOBAL const Object *object_at(const KernelGlobals *kg, uint32_t index) {
    return (GLOBAL const Object *)scene_at(kg, kg->scene->objects) + index;
}

INLINE bool has_objects(const KernelGlobals *kg) {
    return HAS(OBJECTS) && kg->scene->object_count;
}
INLINE bool has_ground(const KernelGlobals *kg) {
    return HAS(EXTRAS) && kg->scene->has_ground;
}
INLINE uint32_t surface_class(uint32_t surface) {
    return surface >> SURFACE_CLASS_SHIFT & (CLASS_COUNT - 1);
}
