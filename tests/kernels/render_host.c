/* Renders a small picture with the kernels as C++, and so compiles none. Beside what
 * tests/bench/support/bare_scene.h reads:
 *
 *     render_host SCENE
 *
 * Standard output gets the width, the height and the number of channels, and then the rows of pixels, all as
 * floats. There is no learning pass: the suns and the emitters have fixed shares, and the sky is not sampled.
 */
#include <stdio.h>

#include "tests/bench/support/bare_scene.h"
#include "tests/kernels/host_paths.h"
#include "worker/render/film.h"

static void share_lights(Lights *lights) {
    lights->emitter_share = lights->emitter_count ? 1 : 0;
    lights->sun_share = lights->sun_count ? 1 - lights->emitter_share / 2 : 0;
}

static void write_rows(const FilmLayout *layout, const float *means) {
    const Region *region = &layout->region;
    float head[] = {(float)region->width, (float)region->height, (float)layout->channels};
    fwrite(head, sizeof head, 1, stdout);
    for (size_t y = region->y; y < region->y + region->height; y++) {
        for (size_t x = region->x; x < region->x + region->width; x++) {
            size_t block =
                (y / BLOCK_SIDE - layout->block_y) * layout->columns + x / BLOCK_SIDE - layout->block_x;
            size_t pixel = block * BLOCK_PIXELS + y % BLOCK_SIDE * BLOCK_SIDE + x % BLOCK_SIDE;
            fwrite(means + pixel * layout->channels, sizeof(float), layout->channels, stdout);
        }
    }
}

int main(int count, char **arguments) {
    (void)count;
    BareScene bare = bare_scene_open(arguments, (const Field[]){{0}}, NULL);
    RenderFrame *frame = bare_scene_frame(&bare);
    uint32_t blocks = frame->layout.columns * frame->layout.rows;
    Launch launch = {frame->scene, film_data(frame),
                     .work = {{.block_count = blocks, .sample_count = frame->samples}}};
    share_lights(&launch.scene.lights);
    const void *pages[MAX_PAGES];
    for (size_t i = 0; i < MAX_PAGES; i++)
        pages[i] = frame->pages[i] ? page_bytes(frame->pages[i]).data : NULL;
    float *means = memory_new(blocks, block_size(frame->layout.channels));
    host_trace_film(&launch, pages, means);
    write_rows(&frame->layout, means);
    free(means);
    render_frame_release(frame);
    bare_scene_close(&bare);
    return 0;
}
