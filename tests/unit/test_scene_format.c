/* Sheaf's scene format, from C. Run it from the top of the checkout. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "common/base/cancel_point.h"
#include "tests/fuzz/root_property.h"

#define RELEASE_1_ASSETS "tests/farm/fixtures/farm_1/assets/"
#define RELEASE_1_MANIFEST "a9823ef51226d8ddbfde3e246ffaf63e6798c9d3a781a824f5d81e62db74b0bb"

static void a_changed_root_is_refused_or_sound(void **state) {
    (void)state;
    enum { ROUNDS = 20000 };
    static const uint8_t VALUES[] = {0, 1, 2, 3, 4, 0x7f, 0x80, 0xff};
    Bytes seed = join_imported("tests/fuzz/seed.gltf");
    assert_true(check_root(seed.data, seed.size));
    unsigned loaded = 0;
    for (unsigned random = 1, round = 0; round < ROUNDS && seed.size; round++) {
        uint8_t *changed = memory_copy(seed.data, seed.size);
        for (unsigned changes = 1 + round % 2; changes--;)
            changed[rand_r(&random) % seed.size] = VALUES[rand_r(&random) % COUNT_OF(VALUES)];
        loaded += check_root(changed, seed.size);
        free(changed);
    }
    assert_in_range(loaded, ROUNDS / 10, ROUNDS - ROUNDS / 10);
    for (size_t size = 0; size < seed.size; size++)
        assert_false(check_root(seed.data, size));
    free((void *)seed.data);
}

/* Each of many objects has a triangle of its own. The one at `moved` stands aside. */
static WrittenScene write_crowd(uint32_t count, uint32_t moved) {
    NodeWriter *writer = node_writer_new();
    for (uint32_t i = 0; i < count; i++) {
        float corners[3][3] = {{0, 0, (float)i}, {1, 0, 0}, {0, 1, 0}};
        PartNode part = NODE_DEFAULT(Part);
        part.positions = (NodeArray){corners, .count = 3};
        ObjectNode object = NODE_DEFAULT(Object);
        object.mesh = node_writer_add(writer, NODE_TYPE(Mesh), &(MeshNode){.parts = {&part, .count = 1}});
        object.translation[0] = i == moved ? -1.0 : i;
        object.moves = i == moved;
        node_writer_add(writer, NODE_TYPE(Object), &object);
    }
    return node_writer_finish(writer, &NODE_DEFAULT(Scene));
}

static Scene *load(WrittenScene *written, Error *error) {
    return scene_load(written->assets.items[0].bytes, written_scene_read, written, error);
}

static void many_small_nodes_make_few_assets_and_a_change_disturbs_one(void **state) {
    (void)state;
    enum { COUNT = 150000 };
    WrittenScene before = write_crowd(COUNT, NO_INDEX), after = write_crowd(COUNT, COUNT / 2);
    assert_in_range(before.assets.count, 5, 40);
    assert_in_range(before.assets.items[0].bytes.size, 1, 10000);
    size_t new_assets = 0;
    for (size_t i = 1; i < after.assets.count; i++)
        new_assets += !written_scene_read(&before, &after.assets.items[i].hash, &(Bytes){0}, &(Error){0});
    assert_int_equal(new_assets, 1);
    written_scene_clear(&before);
    written_scene_clear(&after);
}

static void snapshots_mark_what_moves_and_agree_on_their_meshes(void **state) {
    (void)state;
    WrittenScene written[] = {write_crowd(3, NO_INDEX), write_crowd(3, 1)};
    Error error;
    Scene *scenes[] = {load(&written[0], &error), load(&written[1], &error)};
    assert_true(hash_equal(&scenes[0]->meshes[1].hash, &scenes[1]->meshes[1].hash));
    assert_false(hash_equal(&scenes[0]->meshes[1].hash, &scenes[0]->meshes[2].hash));
    Settings settings = settings_default();
    Pose *pose = pose_new(scenes[1], &settings, &(Shot){0}, 0, &error);
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(pose->instances[i].moves, i == 1);
    pose_free(pose);
    for (int i = 0; i < 2; i++) {
        scene_free(scenes[i]);
        written_scene_clear(&written[i]);
    }
}

/* One mesh, whose vertices compress to almost nothing. */
static WrittenScene write_zeros(size_t vertex_count) {
    NodeWriter *writer = node_writer_new();
    float *zeros = memory_new(vertex_count, 3 * sizeof(float));
    PartNode part = NODE_DEFAULT(Part);
    part.positions = (NodeArray){zeros, vertex_count, .worth_compressing = true};
    part.triangles = (NodeArray){zeros, .count = 1};
    node_writer_add(writer, NODE_TYPE(Mesh), &(MeshNode){.parts = {&part, .count = 1}});
    free(zeros);
    return node_writer_finish(writer, &NODE_DEFAULT(Scene));
}

static void an_array_out_of_proportion_to_its_bytes_is_refused(void **state) {
    (void)state;
    WrittenScene written = write_zeros(50000000);
    Error error;
    assert_null(load(&written, &error));
    assert_non_null(strstr(error.message, "meshes[0]: parts[0]: positions: it takes the scene to 6000"));
    written_scene_clear(&written);
}

static void a_load_can_be_cancelled(void **state) {
    (void)state;
    WrittenScene written = write_crowd(3, NO_INDEX);
    _Atomic bool cancelled = true;
    Error error;
    cancel_flag_set(&cancelled);
    Scene *scene = load(&written, &error);
    cancel_flag_set(NULL);
    assert_null(scene);
    assert_int_equal(error.kind, ERROR_CANCELLED);
    written_scene_clear(&written);
}

typedef ARRAY(Bytes) MappedFiles;

static bool map_release_1_asset(void *mapped, const Hash *hash, Bytes *bytes, Error *error) {
    char *path = string_format(RELEASE_1_ASSETS "%s", hash_text(hash).text);
    bool found = file_map(path, bytes, error);
    if (found)
        ARRAY_PUSH((MappedFiles *)mapped, *bytes);
    free(path);
    return found;
}

static void a_scene_that_release_1_stored_is_imported(void **state) {
    (void)state;
    MappedFiles mapped = {0};
    Hash hash;
    Bytes manifest = {0};
    Error error;
    assert_true(hash_parse(RELEASE_1_MANIFEST, &hash) &&
                map_release_1_asset(&mapped, &hash, &manifest, &error));
    Bundle *bundle = gltf_import_release_1(manifest, map_release_1_asset, &mapped, &error);
    Scene *scene = scene_load_bundle(bundle, &error);
    assert_non_null(scene);
    assert_int_equal(bundle->summary->triangles, 2 + 256);
    assert_int_equal(bundle->summary->animations.count, 1);
    assert_true(scene->image_count == 1 && scene->images[0].pixels);
    scene_free(scene);
    bundle_free(bundle);

    manifest.size--;
    assert_null(gltf_import_release_1(manifest, map_release_1_asset, &mapped, &error));
    assert_int_equal(error.kind, ERROR_INPUT);
    for (size_t i = 0; i < mapped.count; i++)
        file_unmap(mapped.items[i]);
    free(mapped.items);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_changed_root_is_refused_or_sound),
        cmocka_unit_test(many_small_nodes_make_few_assets_and_a_change_disturbs_one),
        cmocka_unit_test(snapshots_mark_what_moves_and_agree_on_their_meshes),
        cmocka_unit_test(an_array_out_of_proportion_to_its_bytes_is_refused),
        cmocka_unit_test(a_load_can_be_cancelled),
        cmocka_unit_test(a_scene_that_release_1_stored_is_imported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
