#include "client/deliver/metadata.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

#include "client/deliver/pattern.h"
#include "common/base/file.h"
#include "common/base/version.h"
#include "common/job/settings_json.h"
#include "common/scene/camera_record.h"
#include "common/scene/load.h"

enum {
    CACHED_SCENES = 4,
    METADATA_MAX_SIZE =
        1 << 20, /* many times what is written, so that no large file of the user's is parsed */
};

struct SceneCache {
    pthread_mutex_t lock;
    Hash hashes[CACHED_SCENES];
    Scene *scenes[CACHED_SCENES];
    size_t loads;
};

typedef struct Downloads {
    Connection *connection;
    ARRAY(uint8_t *) buffers;
    Bytes latest;
} Downloads;

SceneCache *scene_cache_new(void) {
    SceneCache *cache = NEW(SceneCache);
    pthread_mutex_init(&cache->lock, NULL);
    return cache;
}

void scene_cache_free(SceneCache *cache) {
    for (size_t i = 0; i < CACHED_SCENES; i++)
        if (cache->scenes[i])
            scene_free(cache->scenes[i]);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

static bool keep_piece(void *context, uint64_t offset, uint64_t size, Bytes piece, Error *error) {
    Downloads *downloads = context;
    if (!downloads->latest.data) {
        ARRAY_PUSH(&downloads->buffers, NEW_ARRAY(uint8_t, size + 1));
        downloads->latest = (Bytes){downloads->buffers.items[downloads->buffers.count - 1], size};
    }
    if (offset + piece.size > downloads->latest.size)
        return error_set(error, ERROR_FAILED, "an asset changed its size on the way");
    if (piece.size)
        memcpy(downloads->buffers.items[downloads->buffers.count - 1] + offset, piece.data, piece.size);
    return true;
}

static bool download(void *context, const Hash *hash, Bytes *bytes, Error *error) {
    Downloads *downloads = context;
    downloads->latest = (Bytes){0};
    if (!client_download_asset(downloads->connection, hash, 0, keep_piece, downloads, error))
        return false;
    *bytes = downloads->latest;
    Hash actual = hash_of(bytes->data, bytes->size);
    return hash_equal(&actual, hash) ||
           error_set(error, ERROR_FAILED, "the farm's copy of the scene is damaged");
}

static const Scene *cached_scene(SceneCache *cache, Connection *connection, const Hash *hash, Error *error) {
    for (size_t i = 0; i < CACHED_SCENES; i++)
        if (cache->scenes[i] && hash_equal(&cache->hashes[i], hash))
            return cache->scenes[i];
    size_t place = cache->loads++ % CACHED_SCENES;
    if (cache->scenes[place])
        scene_free(cache->scenes[place]);
    Downloads downloads = {.connection = connection};
    Bytes root;
    cache->hashes[place] = *hash;
    cache->scenes[place] =
        download(&downloads, hash, &root, error) ? scene_load(root, download, &downloads, error) : NULL;
    for (size_t i = 0; i < downloads.buffers.count; i++)
        free(downloads.buffers.items[i]);
    free(downloads.buffers.items);
    return cache->scenes[place];
}

static json_t *json_row(double x, double y, double z, double w) {
    /* Adding zero turns -0 into 0. */
    return json_pack("[ffff]", x + 0.0, y + 0.0, z + 0.0, w + 0.0);
}

/* As in glTF, the camera looks down its -Z with +Y up. */
static void add_matrices(json_t *object, const CameraRecord *camera) {
    const double *at = camera->position, *ahead = camera->forward;
    const double *axes[] = {camera->right, camera->up, (double[]){-ahead[0], -ahead[1], -ahead[2]}};
    json_t *to_world = json_array(), *to_camera = json_array();
    for (int i = 0; i < 3; i++) {
        const double *axis = axes[i];
        json_array_append_new(to_world, json_row(axes[0][i], axes[1][i], axes[2][i], at[i]));
        json_array_append_new(to_camera, json_row(axis[0], axis[1], axis[2],
                                                  -(axis[0] * at[0] + axis[1] * at[1] + axis[2] * at[2])));
    }
    json_array_append_new(to_world, json_row(0, 0, 0, 1));
    json_array_append_new(to_camera, json_row(0, 0, 0, 1));
    json_object_set_new(object, "camera_to_world", to_world);
    json_object_set_new(object, "world_to_camera", to_camera);
}

static void add_camera(json_t *object, const CameraRecord *camera, const Settings *settings) {
    double height = settings->height, focal = height / (2 * camera->half_height);
    double centre_x = settings->width / 2.0 - camera->shift[0] * height - settings->region.x;
    double centre_y = height / 2 + camera->shift[1] * height - settings->region.y;
    add_matrices(object, camera);
    json_object_update_new(
        object,
        json_pack("{s:[[fff][fff][fff]] s:s s:o s:f s:f}", "intrinsics", focal, 0.0, centre_x, 0.0, focal,
                  centre_y, 0.0, 0.0, 1.0, "projection",
                  camera->orthographic ? "orthographic" : "perspective", "fov",
                  camera->orthographic ? json_null() : json_real(atan(camera->half_height) * 360 / M_PI),
                  "lens_radius", camera->lens_radius, "focus_distance", camera->focus_distance));
}

json_t *frame_description(const Job *job, uint32_t index, uint32_t samples) {
    Frame frame = job_frame(job, index);
    frame.settings.samples = samples;
    json_t *settings = settings_json(&frame.settings);
    return json_pack("{s:s s:s s:s s:s s:s s:i s:f s:i s:i s:o}", "sheaf", SHEAF_VERSION, "engine",
                     engine_name(frame.settings.engine), "scene", job_series(job, index)->name.text, "camera",
                     shot_camera_label(&frame.shot), "variant", shot_variant_label(&frame.shot), "frame",
                     frame.number, "time", frame.number / frame.settings.fps, "width", frame.settings.width,
                     "height", frame.settings.height, "settings", settings);
}

/* A scene that the farm has dropped is no failure. */
static bool pose_camera(SceneCache *cache, Connection *connection, const Frame *frame, CameraRecord *camera,
                        bool *known, Error *error) {
    pthread_mutex_lock(&cache->lock);
    const Scene *scene = cached_scene(cache, connection, &frame->shot.scene, error);
    Pose *pose = scene ? pose_new(scene, &frame->settings, &frame->shot, frame->number, error) : NULL;
    *known = pose;
    if (pose) {
        *camera = camera_record_of(&pose->camera);
        pose_free(pose);
    }
    pthread_mutex_unlock(&cache->lock);
    return *known || (!scene && error->kind == ERROR_INPUT);
}

bool metadata_add_camera(json_t *description, SceneCache *cache, Connection *connection,
                         const DeliveryOrder *order, uint32_t index, bool *known, Error *error) {
    Message *answer = client_ask(
        connection, &(Message){MESSAGE_READ_CAMERA, .read_camera = {order->id, order->token, index}},
        MESSAGE_CAMERA, error);
    if (!answer)
        return false;
    CameraRecord camera;
    *known = camera_record_read(answer->camera.record, &camera);
    message_free(answer);
    Frame frame = job_frame(order->job, index);
    if (!*known && frame.settings.engine == ENGINE_SHEAF &&
        !pose_camera(cache, connection, &frame, &camera, known, error))
        return false;
    if (*known)
        add_camera(description, &camera, &frame.settings);
    return true;
}

/* NULL for a file that Sheaf did not write. */
static json_t *read_metadata(const char *path) {
    Bytes file;
    if (!file_map(path, &file, &(Error){0}))
        return NULL;
    json_t *object =
        file.size <= METADATA_MAX_SIZE ? json_loadb((const char *)file.data, file.size, 0, NULL) : NULL;
    file_unmap(file);
    if (json_unpack_ex(object, NULL, JSON_VALIDATE_ONLY, "{s:s s:s s:i s:{}}", "sheaf", "scene", "frame",
                       "settings") == 0)
        return object;
    json_decref(object);
    return NULL;
}

bool file_is_metadata(const char *path) {
    json_t *object = read_metadata(path);
    bool is_metadata = object;
    json_decref(object);
    return is_metadata;
}

bool metadata_file_describes(const char *path, const json_t *description) {
    static const char *const KEYS[] = {"scene", "camera", "variant", "frame", "width", "height"};
    json_t *object = read_metadata(path);
    bool same = object;
    for (size_t i = 0; i < COUNT_OF(KEYS) && same; i++)
        same = json_equal(json_object_get(object, KEYS[i]), json_object_get(description, KEYS[i]));
    json_decref(object);
    return same;
}
