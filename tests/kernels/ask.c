/* Asks one of the kernels of questions.cl about a scene. Beside what tests/bench/support/bare_scene.h reads:
 *
 *     ask SCENE --kernel NAME --rows FILE
 *
 * The file holds rows of 16 floats, and standard output gets a row for each. */
#include <stdio.h>
#include <string.h>

#include "common/base/embedded.h"
#include "common/base/file.h"
#include "tests/bench/support/bare_render.h"
#include "tests/bench/support/bare_scene.h"
#include "worker/render/pool.h"

typedef struct Options {
    char kernel[NAME_SIZE], rows[NAME_SIZE];
} Options;

static const Field OPTIONS[] = {
    {.name = "kernel", .argument = "NAME", .type = &VALUE_NAME, .offset = offsetof(Options, kernel)},
    {.name = "rows", .argument = "FILE", .type = &VALUE_NAME, .offset = offsetof(Options, rows)},
    {0},
};

/* In place of the library's: sources come from the working folder, where the tests' kernels are too. */
Bytes embedded_file(const char *path) {
    static ARRAY(EmbeddedFile) files;
    for (size_t i = 0; i < files.count; i++)
        if (strcmp(files.items[i].path, path) == 0)
            return files.items[i].bytes;
    Bytes file;
    Error error;
    need(file_map(path, &file, &error), &error);
    Bytes text = {(uint8_t *)strndup((const char *)file.data, file.size), file.size};
    file_unmap(file);
    ARRAY_PUSH(&files, (EmbeddedFile){.path = string_copy(path), .bytes = text});
    return text;
}

int main(int count, char **arguments) {
    (void)count;
    Options options = {0};
    BareScene bare = bare_scene_open(arguments, OPTIONS, &options);
    RenderFrame *built = bare_scene_frame(&bare);
    Error error;
    Bytes rows = {0};
    Device *device = device_open(bare.device, false, &error);
    need(device && file_map(options.rows, &rows, &error), &error);
    /* Rays need nothing that is learnt, and learning compiles every kernel that shades. */
    bool learns = strcmp(options.kernel, "rays") != 0;
    const RenderFrame *frame = learns ? bare_learn(device, bare.device, built, &error) : built;
    need(frame, &error);
    char defines[32];
    snprintf(defines, sizeof defines, "-DFEATURES=%d", FEATURE_ALL & ~FEATURE_MANY_PAGES);
    Kernel *kernel = device_kernel(device, &(Source){"tests/kernels/questions.cl", .registers = 128}, defines,
                                   options.kernel, &error);
    need(kernel, &error);

    Download *download = download_new(device, rows.size);
    Buffer *buffers[BUFFER_COUNT] = {[BUFFER_STATE] = device_share(device, rows.data, rows.size)};
    for (size_t i = 0; i < PAGES_USUAL; i++)
        if (frame->pages[i])
            buffers[BUFFER_FIRST_PAGE + i] =
                device_share(device, page_bytes(frame->pages[i]).data, page_bytes(frame->pages[i]).size);
    buffers[BUFFER_MEANS] = download_buffer(download);
    Launch launch = {.scene = frame->scene, .pool_size = (uint32_t)(rows.size / sizeof(float[16]))};
    device_launch(device, kernel, 8,
                  &(Arguments){&launch, sizeof launch, buffers, BUFFER_FIRST_PAGE + PAGES_USUAL}, NULL);
    const void *answers;
    device_wait(device, download_start(download, rows.size, &answers));
    need(device_check(device, &error), &error);
    fwrite(answers, 1, rows.size, stdout);

    buffers[BUFFER_MEANS] = NULL;
    for (size_t i = 0; i < BUFFER_COUNT; i++)
        buffer_free(buffers[i]);
    download_free(download);
    device_close(device);
    file_unmap(rows);
    render_frame_release(built);
    bare_scene_close(&bare);
    return 0;
}
