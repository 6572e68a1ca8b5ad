#include "client/import/ply/artec.h"

bool artec_take_vertex(ArtecReader *reader, const PlyRows *rows, Error *error) {
    double u = rows->values[PLY_U], v = rows->values[PLY_V];
    if (!position_is_sound((Vector){u, v, 0}))
        return error_set(error, ERROR_INPUT, "(%g, %g) is no UV", u, v);
    reader->first_uv = model_add_uv(reader->model, (double[]){u, 1 - v}) - reader->uv_count++;
    return true;
}

/* Where there is no such image, it is the last of these that is missed. */
static const char *image_name(const ArtecReader *reader, uint32_t number) {
    static const char *const EXTENSIONS[] = {"png", "bmp", "jpg"};
    const char *scene = basename(reader->path), *name = NULL;
    char *found = NULL;
    for (size_t i = 0; i < COUNT_OF(EXTENSIONS) && !found; i++) {
        name = ARRAY_PUSH(
            &reader->model->strings,
            string_format("%.*s_%u.%s", (int)(strrchr(scene, '.') - scene), scene, number, EXTENSIONS[i]));
        found = texture_search_locate(reader->search, (TextureName){.spelling = name});
    }
    free(found);
    return name;
}

static uint32_t surface_of(ArtecReader *reader, uint32_t image) {
    if (!reader->surfaces[image]) {
        Surface surface = surface_plain(NULL);
        surface.maps[MAP_COLOUR] = MAP_NAMED(image_name(reader, image));
        reader->surfaces[image] = reader->model->surfaces.count;
        ARRAY_PUSH(&reader->model->surfaces, surface);
    }
    return reader->surfaces[image];
}

bool artec_take_face(ArtecReader *reader, const PlyRows *rows, Error *error) {
    Model *model = reader->model;
    const PlyList *uvs = &rows->lists[PLY_UV_INDICES];
    double image = rows->values[PLY_TEXTURE], index = rows->values[PLY_FACE];
    if (!ply_check_index(image, COUNT_OF(reader->surfaces), "images at most", error) ||
        !ply_check_index(index, model->faces.count, "faces", error))
        return false;
    Face *face = &model->faces.items[(size_t)index];
    if (uvs->count != face->corner_count)
        return error_set(error, ERROR_INPUT, "it has %zu UVs for %d corners", uvs->count, face->corner_count);
    for (size_t i = 0; i < uvs->count; i++) {
        if (!ply_check_index(uvs->items[i], reader->uv_count, "UVs", error))
            return false;
        face_corners(model, face)[i].uv = reader->first_uv + (size_t)uvs->items[i];
    }
    face->style.surface = surface_of(reader, (uint32_t)image);
    return true;
}
