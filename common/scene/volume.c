#include "common/scene/volume.h"

#include <string.h>

#include "common/base/memo.h"

const SceneVolume *volumes_of_object(const Volumes *volumes, uint32_t object) {
    bool has_one = volumes->of_objects && volumes->of_objects[object] != UINT32_MAX;
    return has_one ? &volumes->items[volumes->of_objects[object]] : NULL;
}

const SceneGrid *volume_find_grid(const SceneVolume *volume, const char *name) {
    for (uint32_t i = 0; volume && i < volume->grid_count; i++)
        if (strcmp(volume->grids[i].name, name) == 0)
            return &volume->grids[i];
    return NULL;
}

void volumes_clear(Volumes *volumes) {
    for (SceneVolume *volume = volumes->items; volume < volumes->items + volumes->count; volume++) {
        for (uint32_t i = 0; i < volume->grid_count; i++) {
            free(volume->grids[i].name);
            memo_release(volume->grids[i].voxels);
        }
        free(volume->grids);
        free(volume->name);
    }
    free(volumes->items);
    free(volumes->of_objects);
}
