// The kernels' stages, compiled as C++ and run on the host, in a scene whose light is known exactly: an
// orthographic camera looks down -Z at a matte wall that covers the left half of an 8 by 8 film.
#define FEATURES FEATURE_ALL

#include <csetjmp>
#include <cstdarg>
#include <cstddef>
#include <vector>

#include "kernels/stages.h"

// A further shading stage, as a new row of the table would give it.
constexpr Stage STAGE_FOG = STAGE_COUNT;
#undef STAGE_TABLE
#define STAGE_TABLE(FIXED, SHADING) SHADING(SHADE, shade, CLASS_COUNT, 0) SHADING(FOG, fog, 1, 0)

#include "kernels/split/flow.h"

// It halves the light, and hands the same hit on to the surface's shading.
INLINE Transition stage_fog(const KernelGlobals *, Path *path, Hit hit, ShadowRay *) {
    path->throughput *= 0.5f;
    path->start = 0.99f * hit.t;
    return path_next(path, STAGE_SHADE);
}

#include "kernels/split/dispatch.h"

extern "C" {
#include <cmocka.h>
}

namespace {

constexpr float WALL_ALBEDO = 0.5f, WALL_DISTANCE = 3;
constexpr uint32_t SAMPLES = 4, PATHS = SAMPLES * FILM_BLOCK_PIXELS;
constexpr uint32_t ON_WALL = 3 * FILM_BLOCK_SIDE + 1, ON_SKY = 3 * FILM_BLOCK_SIDE + 6; // pixels

// One page with all of the scene. Its first Refs stand for no triangle.
struct alignas(REF_UNIT) ScenePage {
    uint32_t reserved[8];
    BvhNode root;
    Triangle triangles[2];
    uint32_t attributes[4];
    Sun sun;
    Material material;
};

#define REF_OF(member) Ref(offsetof(ScenePage, member) / REF_UNIT)

class Stages {
  public:
    ScenePage page = {};
    Launch launch = {};
    KernelGlobals globals = {&launch, &launch.scene};
    RayCounts rays = {};

    Stages() {
        // The root has one child, as large as its grid, which is a leaf of the first triangle.
        page.root = {{-128, -128, -128}, {127, 127, 127}, 0, 0, 0, {1 << 5}};
        for (auto &axis : page.root.high)
            axis[0] = 255;
        page.triangles[0] = triangle_left_of(0, -WALL_DISTANCE);
        page.attributes[3] = NO_INDEX;
        std::fill_n(page.material.base_colour, 3, WALL_ALBEDO);
        std::fill(std::begin(globals.pages), std::end(globals.pages), reinterpret_cast<const uint4 *>(&page));

        SceneData &scene = launch.scene;
        scene.lens = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, -1}, {-4, 4}, 1};
        scene.lens.orthographic = 1;
        scene.filter = PIXEL_FILTER_BOX;
        scene.nodes = REF_OF(root), scene.triangles = REF_OF(triangles), scene.materials = REF_OF(material);
        scene.bounces = scene.diffuse_bounces = 8;
        scene.clamp = scene.direct_clamp = scene.indirect_clamp = INFINITY;
        launch.film = {0, 0, FILM_BLOCK_SIDE, FILM_BLOCK_SIDE, 0, 0, 1, RGBA_CHANNELS};
        launch.work[0] = {0, 1, 0, SAMPLES};
    }

    // It faces +Z, and reaches far up, down and to the left of an edge at `x`.
    static Triangle triangle_left_of(float x, float z) {
        return {{x, -50, z},  uint32_t(-x),      {x, 50, z}, CLASS_MATTE << SURFACE_CLASS_SHIFT,
                {-100, 0, z}, REF_OF(attributes)};
    }

    void add_white_sky() {
        std::fill_n(launch.scene.sky.scale, 3, 1.0f);
    }

    // It shines from the left, at a cosine of 0.8 to the wall.
    void add_sun(float irradiance) {
        page.sun = {{-0.6f, 0, 0.8f}, 0, {irradiance, irradiance, irradiance}, 1};
        Lights &lights = launch.scene.lights;
        lights.suns = REF_OF(sun), lights.sun_count = 1, lights.sun_share = 1;
    }

    void add_aov(Aov aov, uint32_t components) {
        launch.film.aovs[aov] = launch.film.channels;
        launch.film.channels += components;
    }

    void render() {
        FilmData &film = launch.film;
        film.bright = film.channels;
        film.sums = film.bright + 3 * FILM_BRIGHT_TIERS;
        std::vector<int64_t> buffer(sizeof(BlockState) / sizeof(int64_t) + FILM_BLOCK_PIXELS * film.sums);
        globals.films[0] = reinterpret_cast<BlockState *>(buffer.data());
        for (uint32_t index = 0; index < PATHS; index++)
            trace_whole_path(&globals, 0, index, &rays);
        means.resize(FILM_BLOCK_PIXELS * film.channels);
        for (uint32_t pixel = 0; pixel < FILM_BLOCK_PIXELS; pixel++)
            film_resolve(&globals, 0, pixel, means.data());
    }

    float mean(uint32_t pixel, uint32_t channel) const {
        return means[pixel * launch.film.channels + channel];
    }

    // One round of a path: its ray is traced and the hit is shaded. Returns the two stages that were named.
    std::pair<Stage, Stage> step(Path *path, ShadowRay *shadow) const {
        Traversal walk;
        Hit hit;
        traverse(&globals, &walk, intersect_begin(&globals, path), false);
        Stage shading = intersect_end(&globals, path, &walk, &hit).stage;
        return {shading, dispatch_shading(&globals, shading, path, hit, shadow).stage};
    }

  private:
    std::vector<float> means;
};

void a_wall_under_a_white_sky_shows_its_albedo(void **) {
    Stages stages;
    stages.add_white_sky();
    stages.render();
    for (uint32_t pixel = 0; pixel < FILM_BLOCK_PIXELS; pixel++) {
        bool on_wall = pixel % FILM_BLOCK_SIDE < FILM_BLOCK_SIDE / 2;
        assert_float_equal(stages.mean(pixel, 0), (on_wall ? WALL_ALBEDO : 1), 1e-6f);
        assert_true(stages.mean(pixel, 3) == 1);
    }
    assert_int_equal(stages.rays.traced, PATHS + PATHS / 2);
    assert_int_equal(stages.rays.shadowed, 0);
}

void a_shadow_ray_brings_the_sun_unless_it_is_blocked(void **) {
    Stages stages;
    stages.add_sun(2);
    stages.launch.scene.bounces = 0;
    // Behind the camera, where it shades the two columns on the left.
    stages.page.triangles[1] = Stages::triangle_left_of(-5, 1);
    stages.page.root.meta[0] = 3 << 5;
    stages.render();
    assert_true(stages.mean(ON_WALL, 0) == 0);
    assert_float_equal(stages.mean(ON_WALL + 1, 0), (2 * 0.8f * WALL_ALBEDO / PI), 1e-6f);
    assert_int_equal(stages.rays.shadowed, PATHS / 2);
}

void aovs_hold_the_first_hit(void **) {
    Stages stages;
    stages.add_aov(AOV_ALBEDO, 3);
    stages.add_aov(AOV_NORMAL, 3);
    stages.add_aov(AOV_DEPTH, 1);
    stages.launch.scene.transparent = 1;
    stages.render();
    const float expected[] = {0, 0, 0, 1, WALL_ALBEDO, WALL_ALBEDO, WALL_ALBEDO, 0, 0, 1, WALL_DISTANCE};
    for (uint32_t channel = 0; channel < std::size(expected); channel++) {
        assert_float_equal(stages.mean(ON_WALL, channel), expected[channel], 1e-6f);
        assert_true(stages.mean(ON_SKY, channel) == 0);
    }
}

void an_unblended_aov_is_whole_at_an_edge_and_absent_from_later_passes(void **) {
    constexpr float EDGE = -1.5f; // down the middle of the third column
    Stages stages;
    stages.add_aov(AOV_ALBEDO, 3);
    stages.add_aov(AOV_DEPTH, 1);
    stages.page.triangles[0] = Stages::triangle_left_of(EDGE, -WALL_DISTANCE);
    stages.render();
    const uint32_t *first = stages.launch.film.aovs;
    uint32_t covered = 0;
    for (uint32_t pixel = 2; pixel < FILM_BLOCK_PIXELS; pixel += FILM_BLOCK_SIDE) {
        float depth = stages.mean(pixel, first[AOV_DEPTH]);
        assert_float_equal(stages.mean(pixel, first[AOV_ALBEDO]), (WALL_ALBEDO / 2), 1e-6f);
        Path first_sample;
        stage_generate(&stages.globals, 0, pixel, &first_sample);
        assert_true(depth == (first_sample.origin.x < EDGE ? WALL_DISTANCE : 0));
        covered += depth > 0;
    }
    assert_in_range(covered, 1, FILM_BLOCK_SIDE - 1);
    stages.launch.work[0].first_sample = SAMPLES;
    stages.render();
    assert_true(stages.mean(ON_WALL, first[AOV_DEPTH]) == 0);
}

void each_stage_names_the_next(void **) {
    Stages stages;
    stages.add_sun(1);
    Path path;
    ShadowRay shadow;
    assert_int_equal(stage_generate(&stages.globals, 0, ON_WALL, &path).stage, STAGE_INTERSECT);
    assert_true(stages.step(&path, &shadow) == std::pair(STAGE_SHADE, STAGE_INTERSECT));
    assert_true(shadow.is_cast);
    assert_true(stages.step(&path, &shadow) == std::pair(STAGE_SHADE, STAGE_ACCUMULATE));
    assert_false(shadow.is_cast);
}

void a_further_stage_takes_the_path_once_and_hands_on_its_hit(void **) {
    Stages stages;
    stages.add_white_sky();
    Path path;
    ShadowRay shadow;
    stage_generate(&stages.globals, 0, ON_WALL, &path);
    path_next(&path, STAGE_FOG);
    assert_true(stages.step(&path, &shadow) == std::pair(STAGE_FOG, STAGE_SHADE));
    assert_true(stages.step(&path, &shadow) == std::pair(STAGE_SHADE, STAGE_INTERSECT));
    assert_true(stages.step(&path, &shadow) == std::pair(STAGE_SHADE, STAGE_ACCUMULATE));
    assert_true(path.radiance.x == WALL_ALBEDO / 2);
    assert_int_equal(path.address & ADDRESS_PIXEL_MASK, ON_WALL);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(a_wall_under_a_white_sky_shows_its_albedo),
        cmocka_unit_test(a_shadow_ray_brings_the_sun_unless_it_is_blocked),
        cmocka_unit_test(aovs_hold_the_first_hit),
        cmocka_unit_test(an_unblended_aov_is_whole_at_an_edge_and_absent_from_later_passes),
        cmocka_unit_test(each_stage_names_the_next),
        cmocka_unit_test(a_further_stage_takes_the_path_once_and_hands_on_its_hit),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
