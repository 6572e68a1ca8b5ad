#include "cli/screen/picture.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "common/base/memory.h"

enum { CHEQUER_SIDE = 4 };

/* A guess is this bright, and a cell counts in it by this factor less for each cell of distance. */
#define GUESS_BRIGHTNESS 0.7
#define GUESS_FALLOFF 0.5

/* Half of a character: premultiplied RGBA as the screen shows it. */
typedef double Cell[4];

/* The look has been applied before this mean, so one firefly does not light up a whole character. */
static void average_cell(const SheafImage *image, const ByteImage *picture, uint32_t x, uint32_t y,
                         Cell cell) {
    uint32_t left = x * image->width / picture->width, top = y * image->height / picture->height;
    uint32_t right = MAX(left + 1, (x + 1) * image->width / picture->width);
    uint32_t bottom = MAX(top + 1, (y + 1) * image->height / picture->height);
    for (uint32_t row = top; row < bottom; row++)
        for (uint32_t column = left; column < right; column++) {
            const float *shown = image->pixels + ((size_t)row * image->width + column) * image->channels;
            double weight = (double)shown[3] / ((right - left) * (bottom - top));
            for (int channel = 0; channel < 4; channel++)
                cell[channel] += weight * (channel < 3 ? shown[channel] : 1);
        }
}

/* Spreads a line of cells both ways, as far as it goes. */
static void smear(Cell *cells, size_t count, size_t stride) {
    for (int channel = 0; channel < 4; channel++) {
        for (size_t i = 1; i < count; i++)
            cells[i * stride][channel] += GUESS_FALLOFF * cells[(i - 1) * stride][channel];
        for (size_t i = count - 1; i > 0; i--)
            cells[(i - 1) * stride][channel] += GUESS_FALLOFF * cells[i * stride][channel];
    }
}

static void paint(const Cell cell, const Cell guess, bool dark_square, uint8_t *pixel) {
    for (int channel = 0; channel < 3; channel++) {
        double chequer = dark_square ? 0.16 : 0.2;
        double behind = guess[3] > 0 ? GUESS_BRIGHTNESS * guess[channel] / guess[3] : chequer;
        pixel[channel] = (uint8_t)lround(255 * (cell[channel] + behind * (1 - cell[3])));
    }
}

ByteImage picture_fit(const SheafPreview *preview, int columns, int rows) {
    const SheafImage *image = &preview->image;
    double scale = fmin((double)columns / image->width, 2.0 * rows / image->height);
    uint32_t width = MAX(1, lround(image->width * scale)),
             height = 2 * MAX(1, lround(image->height * scale / 2));
    size_t count = (size_t)width * height;
    ByteImage picture = {width, height, .pixels = NEW_ARRAY(uint8_t, 4 * count)};
    Cell *cells = NEW_ARRAY(Cell, count);
    for (uint32_t y = 0; y < height; y++)
        for (uint32_t x = 0; x < width; x++)
            average_cell(image, &picture, x, y, cells[(size_t)y * width + x]);

    Cell *guesses = memory_copy(cells, count * sizeof(Cell));
    for (size_t y = 0; y < height; y++)
        smear(guesses + y * width, width, 1);
    for (size_t x = 0; x < width; x++)
        smear(guesses + x, height, width);
    for (size_t y = 0, i = 0; y < height; y++)
        for (size_t x = 0; x < width; x++, i++)
            paint(cells[i], preview->opaque ? guesses[i] : (Cell){0},
                  (x / CHEQUER_SIDE + y / CHEQUER_SIDE) % 2, picture.pixels + 4 * i);
    free(guesses);
    free(cells);
    return picture;
}

/* Of xterm's 256: the nearer of a colour of the 6 by 6 by 6 cube and one of the 24 greys. */
static int nearest_of_256(const uint8_t *colour) {
    int grey = MAX(0, MIN(23, ((colour[0] + colour[1] + colour[2]) / 3 - 3) / 10));
    int cube = 0, cube_miss = 0, grey_miss = 0;
    for (int channel = 0; channel < 3; channel++) {
        int step = colour[channel] < 48 ? 0 : MAX(1, (colour[channel] - 35) / 40);
        cube = 6 * cube + step;
        cube_miss += abs(colour[channel] - (step ? 55 + 40 * step : 0));
        grey_miss += abs(colour[channel] - (8 + 10 * grey));
    }
    return grey_miss < cube_miss ? 232 + grey : 16 + cube;
}

void picture_print_row(const Terminal *terminal, const ByteImage *picture, uint32_t row) {
    /* tmux takes any colour, and passes on the nearest that its own terminal has. */
    bool any_colour = getenv("COLORTERM") || getenv("TMUX");
    const uint8_t *upper = picture->pixels + 8 * (size_t)row * picture->width;
    const uint8_t *lower = upper + 4 * (size_t)picture->width;
    for (uint32_t x = 0; x < picture->width; x++, upper += 4, lower += 4) {
        if (any_colour)
            fprintf(terminal->stream, "\033[38;2;%d;%d;%d;48;2;%d;%d;%dm▀", upper[0], upper[1], upper[2],
                    lower[0], lower[1], lower[2]);
        else
            fprintf(terminal->stream, "\033[38;5;%d;48;5;%dm▀", nearest_of_256(upper), nearest_of_256(lower));
    }
    fputs(STYLE_RESET, terminal->stream);
}
