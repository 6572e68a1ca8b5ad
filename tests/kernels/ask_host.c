/* As ask.c, for the questions of host_questions.cpp. It compiles no kernel.
 *
 *     ask_host SCENE --kernel NAME --rows FILE */
#include <stdio.h>

#include "common/base/file.h"
#include "tests/bench/support/bare_scene.h"
#include "tests/kernels/host_questions.h"
#include "worker/render/frame_data.h"

typedef struct Options {
    char kernel[NAME_SIZE], rows[NAME_SIZE];
} Options;

static const Field OPTIONS[] = {
    {.name = "kernel", .argument = "NAME", .type = &VALUE_NAME, .offset = offsetof(Options, kernel)},
    {.name = "rows", .argument = "FILE", .type = &VALUE_NAME, .offset = offsetof(Options, rows)},
    {0},
};

int main(int count, char **arguments) {
    (void)count;
    Options options = {0};
    BareScene bare = bare_scene_open(arguments, OPTIONS, &options);
    RenderFrame *frame = bare_scene_frame(&bare);
    const void *pages[MAX_PAGES];
    for (size_t i = 0; i < MAX_PAGES; i++)
        pages[i] = frame->pages[i] ? page_bytes(frame->pages[i]).data : NULL;
    Error error;
    Bytes rows;
    need(file_map(options.rows, &rows, &error), &error);
    for (size_t row = 0; row < rows.size / sizeof(float[ROW_FLOATS]); row++) {
        float told[ROW_FLOATS] = {0};
        need(host_answer(options.kernel, &frame->scene, pages, (const float *)rows.data + row * ROW_FLOATS,
                         told) ||
                 error_set(&error, ERROR_INPUT, "no question is named %s", options.kernel),
             &error);
        fwrite(told, sizeof told, 1, stdout);
    }
    file_unmap(rows);
    render_frame_release(frame);
    bare_scene_close(&bare);
    return 0;
}
