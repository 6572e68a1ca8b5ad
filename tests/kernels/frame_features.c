/* Prints the FEATURE_ bits that a frame's kernels would be built with, as a number. Beside what
 * tests/bench/support/bare_scene.h reads:
 *
 *     frame_features SCENE
 */
#include <stdio.h>

#include "tests/bench/support/bare_scene.h"
#include "worker/render/frame_data.h"

int main(int count, char **arguments) {
    (void)count;
    BareScene bare = bare_scene_open(arguments, (const Field[]){{0}}, NULL);
    RenderFrame *frame = bare_scene_frame(&bare);
    printf("%u\n", frame->features);
    render_frame_release(frame);
    bare_scene_close(&bare);
    return 0;
}
