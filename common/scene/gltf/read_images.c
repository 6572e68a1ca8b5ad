/* The images that the scene's primitives wear: all are checked, and then decoded side by side. */
#include <inttypes.h>

#include "common/base/cancel_point.h"
#include "common/base/memory_budget.h"
#include "common/base/parallel.h"
#include "common/image/decode.h"
#include "common/scene/gltf/reader.h"
#include "common/scene/limits.h"

typedef struct ImageTask {
    Bytes file; /* empty where no primitive wears it */
    ByteImage *image;
    Error error;
} ImageTask;

static void mark_worn_materials(const Scene *scene, bool *worn) {
    for (const Mesh *mesh = scene->meshes; mesh < scene->meshes + scene->mesh_count; mesh++)
        for (uint32_t i = 0; i < mesh->primitive_count; i++) {
            const Primitive *primitive = &mesh->primitives[i];
            worn[primitive->material] = true;
            for (uint32_t variant = 0; primitive->variant_materials && variant < scene->variant_count;
                 variant++)
                worn[primitive->variant_materials[variant]] = true;
        }
}

static void check_image(Reader *reader, uint32_t index, ImageTask *task) {
    if (task->image || !container_image(reader->container, index, &task->file))
        return;
    task->image = &reader->scene->images[index];
    if (!byte_image_check(task->file, task->image, &task->error))
        container_fail_image(reader->container, index, task->error.message);
    reader->summary->images++;
    reader->summary->texture_pixels += (uint64_t)task->image->width * task->image->height;
    if (reader->summary->texture_pixels > LIMIT_SCENE_PIXELS) {
        error_set(&task->error, ERROR_INPUT,
                  "it takes the scene past the limit of %" PRIu64 " texture pixels", LIMIT_SCENE_PIXELS);
        container_fail_image(reader->container, index, task->error.message);
    }
}

static void decode_image(void *context, size_t index) {
    ImageTask *task = (ImageTask *)context + index;
    if (task->image && !cancel_requested())
        byte_image_decode(task->file, task->image, &task->error);
}

/* A file of a few kilobytes can decode to a gigabyte. Its texels will then stand in memory twice: here, and
 * in the form that goes to devices. */
static void decode_images(Reader *reader, ImageTask *tasks) {
    Document *document = reader->document;
    uint64_t size = reader->summary->texture_pixels * 4;
    bool fits = memory_check_device(size, document->error) && memory_claim(size, size, document->error);
    if (fits)
        parallel_for(reader->scene->image_count, decode_image, tasks);
    document->failed = !fits || !cancel_point(document->error);
    for (uint32_t i = 0; i < reader->scene->image_count && !document->failed; i++)
        if (tasks[i].image && !tasks[i].image->pixels)
            container_fail_image(reader->container, i, tasks[i].error.message);
}

bool read_images(Reader *reader) {
    Scene *scene = reader->scene;
    scene->image_count = document_count(reader->document, "images");
    scene->images = NEW_ARRAY(ByteImage, scene->image_count);
    ImageTask *tasks = NEW_ARRAY(ImageTask, scene->image_count);
    bool *worn = NEW_ARRAY(bool, scene->material_count);
    mark_worn_materials(scene, worn);
    for (uint32_t i = 0; i < scene->material_count; i++) {
        Material *material = &scene->materials[i];
        if (!worn[i])
            material->textured = 0;
        for (int slot = 0; slot < TEXTURE_SLOT_COUNT && !reader->document->failed; slot++)
            if (material->textured & 1u << slot)
                check_image(reader, material->textures[slot].image, &tasks[material->textures[slot].image]);
    }
    if (reader->depth == READ_EVERYTHING && !reader->document->failed)
        decode_images(reader, tasks);
    free(worn);
    free(tasks);
    return !reader->document->failed;
}
