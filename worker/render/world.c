#include "worker/render/world.h"

#include <sys/param.h>

#include "common/base/cancel_point.h"
#include "common/base/memo.h"
#include "common/base/parallel.h"
#include "worker/render/lamps.h"
#include "worker/render/world_row.h"

/* How many times round the horizon a graph is run, by what it holds. An image is read at each of its texels,
 * since one of them may be the sun. */
enum { PLAIN_COLUMNS = 64, PATTERNED_COLUMNS = 512, MAX_COLUMNS = 8192 };

/* That of the finest cells that an Environment has. */
enum { MAX_MAP_WIDTH = 1024 };

/* Declares `operation`. */
#define EACH_OPERATION(scene)                                                                        \
    for (const ShaderOperation *operation = (scene)->shaders[(scene)->world].operations.items,       \
                               *end = operation + (scene)->shaders[(scene)->world].operations.count; \
         operation < end; operation++)

Vector world_describe(const Shaders *shaders, Sky *sky) {
    const CompiledShader *world = &shaders->items[shaders->scene->world];
    sky->hidden_from = shaders->scene->world_hidden_from;
    sky->graph = world->emission_varies ? world->block : 0;
    const float *colour = world->emission;
    return sky->graph ? (Vector){1, 1, 1}
                      : (Vector){fmax(colour[0], 0), fmax(colour[1], 0), fmax(colour[2], 0)};
}

static double number_of(const ShaderOperation *operation, const char *name) {
    return operation_input(operation, name)->numbers[0];
}

/* `strength` is a guess at what the rest of the graph multiplies it by. Returns false where it has no sun. */
static bool make_sun(const ShaderOperation *texture, double strength, const Sky *sky, Lamp *lamp) {
    const ShaderInput *disc = operation_input(texture, "disc");
    double elevation = number_of(texture, "sun_elevation"), radiance = 0;
    double azimuth = number_of(texture, "sun_azimuth") + 2 * M_PI * sky->turn;
    for (size_t i = 0; i < (size_t)3 * disc->index; i++)
        radiance += strength * disc->table[i] / (3.0 * disc->index);
    *lamp = (Lamp){.flags = LAMP_OF_WORLD,
                   .hidden_from = sky->hidden_from,
                   .max_bounces = UINT32_MAX,
                   .graph = sky->graph,
                   .inverse_guess = (float)(1 / radiance)};
    Vector toward = {cos(elevation) * cos(azimuth), sin(elevation), -cos(elevation) * sin(azimuth)};
    lamp_make_distant(lamp, toward, fmin(fmax(number_of(texture, "sun_radius"), 0), M_PI_2));
    vector_to_floats(vector_scale(VECTOR_FROM(sky->scale), radiance / lamp->inverse_area), lamp->intensity);
    return radiance > 0 && isnormal(lamp->intensity[0]) && isnormal(lamp->inverse_guess);
}

/* Two lamps in one place would each give all of the world's light there. */
static bool overlaps_any(const Lamp *lamp, const Lamp *others, size_t count) {
    for (const Lamp *other = others; other < others + count; other++)
        if (vector_length(vector_subtract(VECTOR_FROM(lamp->position), VECTOR_FROM(other->position))) <
            sqrt(2.0 * lamp->radius) + sqrt(2.0 * other->radius))
            return true;
    return false;
}

size_t world_suns(const Shaders *shaders, const Sky *sky, Lamp suns[MAX_WORLD_SUNS]) {
    size_t count = 0;
    if (!sky->graph)
        return 0;
    EACH_OPERATION(shaders->scene) {
        if (count < MAX_WORLD_SUNS && operation->kind == KIND_sky_texture &&
            make_sun(operation, shaders->items[shaders->scene->world].emission[0], sky, &suns[count]))
            count += !overlaps_any(&suns[count], suns, count);
    }
    return count;
}

typedef struct MapTask {
    WorldView view;
    uint32_t columns;
    FloatImage map;
} MapTask;

static void fill_row(void *context, size_t row) {
    MapTask *task = context;
    if (cancel_point(&(Error){0}))
        world_row_fill(&task->view, task->map.width, (uint32_t)row, howmany(task->columns, task->map.width),
                       task->map.pixels + row * task->map.width * 3);
}

static bool make_map(void *value, void *context, Error *error) {
    MapTask *task = context;
    uint32_t width = MIN(task->columns, MAX_MAP_WIDTH);
    task->map = (FloatImage){.width = width, .height = width / 2, .channels = 3};
    task->map.pixels = NEW_ARRAY(float, (size_t)width * task->map.height * 3);
    parallel_for(task->map.height, fill_row, task);
    WorldMap *made = value;
    made->environment = cancel_point(error) ? environment_from_map(&task->map, error) : NULL;
    free(task->map.pixels);
    return made->environment != NULL;
}

static void clear_map(void *value) {
    environment_release(((WorldMap *)value)->environment);
}

static const MemoType WORLD_MAP = {sizeof(WorldMap), make_map, clear_map};

/* Adds to the key what an operation reads besides its own words, and makes the task fine enough for it. */
static void note_operation(const Scene *scene, const ShaderOperation *operation, MapTask *task, Hash *key) {
    const ShaderKind *kind = &SHADER_KINDS[operation->kind];
    if (kind->role == ROLE_POINT && operation->kind != KIND_light_path)
        task->columns = MAX(task->columns, PATTERNED_COLUMNS);
    for (uint32_t port = 0; port < kind->port_count; port++) {
        uint32_t image = operation->inputs[port].index;
        if (kind->ports[port].kind != PORT_IMAGE || image == NO_INDEX)
            continue;
        const ImageReading *reading = &scene->image_readings[image];
        memo_key_add(key, &scene->image_hashes[image], sizeof(Hash));
        for (uint32_t i = 0; i < reading->tile_count; i++)
            memo_key_add(key, &scene->image_hashes[reading->tiles[i].image], sizeof(Hash));
        while (task->columns < MIN(scene->images[image].width, MAX_COLUMNS))
            task->columns *= 2;
    }
}

static bool reads_output(const Scene *scene, NodeKind kind, const char *name) {
    const ShaderOperation *operations = scene->shaders[scene->world].operations.items;
    EACH_OPERATION(scene) {
        for (uint32_t port = 0; port < SHADER_KINDS[operation->kind].port_count; port++) {
            const ShaderInput *input = &operation->inputs[port];
            if (input->source != NO_INDEX && operations[input->source].kind == kind &&
                input->output == shader_kind_output(kind, name))
                return true;
        }
    }
    return false;
}

/* The map must depend on nothing that its key lacks, or the order of frames would show. So a graph that reads
 * neither the camera nor an object is run without them, and any other has them in its key. */
static void note_surroundings(const Shaders *shaders, const RenderFrame *frame, MapTask *task, Hash *key) {
    const Scene *scene = shaders->scene;
    Graphs *graphs = &task->view.scene.graphs;
    if (!reads_output(scene, KIND_texture_coordinate, "camera") &&
        !reads_output(scene, KIND_texture_coordinate, "window")) {
        task->view.scene.lens = (Lens){0};
        graphs->film_size[0] = graphs->film_size[1] = 1;
    }
    size_t objects =
        reads_output(scene, KIND_texture_coordinate, "object") ? shaders->needs.objects.count : 0;
    if (objects)
        memo_key_add(key, pages_at(frame->pages, graphs->instances),
                     objects * graphs->instance_rows * REF_UNIT);
    else
        memset(graphs->origin, 0, sizeof graphs->origin);
    memo_key_add(key, &task->view.scene.lens, sizeof(Lens));
    memo_key_add(key, graphs->film_size, sizeof graphs->film_size);
    memo_key_add(key, graphs->origin, sizeof graphs->origin);
}

const WorldMap *world_map_get(const Shaders *shaders, const RenderFrame *frame, Error *error) {
    MapTask task = {.view.scene = frame->scene, .columns = PLAIN_COLUMNS};
    task.view.scene.sky.turn = 0;
    for (size_t i = 0; i < MAX_PAGES; i++)
        task.view.pages[i] = frame->pages[i] ? page_bytes(frame->pages[i]).data : NULL;
    Hash key = shaders->items[shaders->scene->world].hash;
    EACH_OPERATION(shaders->scene) {
        note_operation(shaders->scene, operation, &task, &key);
    }
    note_surroundings(shaders, frame, &task, &key);
    Lamp suns[MAX_WORLD_SUNS];
    Sky plain = {.scale = {1, 1, 1}, .graph = task.view.scene.sky.graph};
    task.view.suns = suns;
    task.view.sun_count = (uint32_t)world_suns(shaders, &plain, suns);
    return memo_get(&WORLD_MAP, &key, &task, error);
}
