/* ETC1S under BasisLZ, as the appendices of the KTX 2.0 specification have it. Each block names an endpoint
 * (a colour and a contrast) and a selector (one of four shades for each texel) in two codebooks. */
#include "common/image/formats/basis.h"
#include "common/image/formats/huffman.h"

typedef struct Endpoint {
    uint8_t colour[3], contrast; /* of 5 bits each, and of 3 */
} Endpoint;

enum { CODE_PREDICTIONS, CODE_ENDPOINT_STEP, CODE_SELECTOR, CODE_SELECTOR_RUN, CODE_COUNT };

typedef struct Codebooks {
    Endpoint *endpoints;
    uint32_t *selectors; /* two bits for each texel, the first lowest */
    uint32_t endpoint_count, selector_count, history_size;
    Huffman codes[CODE_COUNT];
} Codebooks;

static void free_codes(Huffman *codes, size_t count) {
    for (size_t i = 0; i < count; i++)
        free(codes[i].symbols);
}

/* Each is a step from the one before. A colour's step has one of three codes, by where it starts. */
static bool read_endpoints(Cursor bits, Codebooks *books) {
    Huffman codes[4];
    for (size_t i = 0; i < COUNT_OF(codes); i++)
        codes[i] = huffman_read(&bits);
    bool is_grey = cursor_take(&bits, 1);
    books->endpoints = NEW_ARRAY(Endpoint, books->endpoint_count);
    Endpoint endpoint = {{16, 16, 16}, 0};
    for (uint32_t i = 0; i < books->endpoint_count; i++) {
        endpoint.contrast = (endpoint.contrast + huffman_take(&bits, &codes[3])) % 8;
        for (int channel = 0; channel < 3; channel++) {
            uint8_t *value = &endpoint.colour[channel];
            const Huffman *code = &codes[(*value > 9) + (*value > 21)];
            *value = is_grey && channel ? endpoint.colour[0] : (*value + huffman_take(&bits, code)) % 32;
        }
        books->endpoints[i] = endpoint;
    }
    free_codes(codes, COUNT_OF(codes));
    return !bits.overrun;
}

static bool read_selectors(Cursor bits, Codebooks *books) {
    bool is_known = cursor_take(&bits, 2) == 0, is_raw = cursor_take(&bits, 1);
    Huffman code = is_raw ? (Huffman){0} : huffman_read(&bits);
    uint32_t *selectors = books->selectors = NEW_ARRAY(uint32_t, books->selector_count);
    for (uint32_t i = 0; i < books->selector_count; i++) {
        bool is_coded = i && !is_raw;
        selectors[i] = is_coded ? selectors[i - 1] : cursor_take(&bits, 32);
        for (int row = 0; is_coded && row < BLOCK_SIDE_TEXELS; row++)
            selectors[i] ^= huffman_take(&bits, &code) << 8 * row;
    }
    free(code.symbols);
    return is_known && !bits.overrun;
}

static bool read_codes(Cursor bits, Codebooks *books) {
    for (int i = 0; i < CODE_COUNT; i++)
        books->codes[i] = huffman_read(&bits);
    books->history_size = cursor_take(&bits, 13);
    return !bits.overrun && books->history_size;
}

/* The state of the decoding of one slice. */
typedef struct Slice {
    Cursor bits;
    const Codebooks *books;
    uint32_t columns;
    uint8_t *predictions; /* for each pair of columns: two bits for each of the 2 by 2 blocks */
    uint32_t last_predictions, last_endpoint;
    uint64_t predictions_left, selectors_left; /* of the runs that are under way */
    uint32_t *endpoint_rows;                   /* the indices of this row of blocks and the one above */
    uint32_t *history, history_next;           /* recent selectors, the most used first */
} Slice;

enum { SHORTEST_RUN = 3 };

/* In groups of so many bits, each followed by one that says whether there are more. */
static uint64_t take_varint(Cursor *bits, unsigned group) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 32; shift += group) {
        value |= (uint64_t)cursor_take(bits, group) << shift;
        if (!cursor_take(bits, 1))
            break;
    }
    return value;
}

static uint8_t take_predictions(Slice *slice) {
    enum { RUN = 256 };
    if (!slice->predictions_left) {
        uint32_t symbol = huffman_take(&slice->bits, &slice->books->codes[CODE_PREDICTIONS]);
        slice->predictions_left = symbol == RUN ? SHORTEST_RUN + take_varint(&slice->bits, 4) : 1;
        slice->last_predictions = symbol == RUN ? slice->last_predictions : symbol;
    }
    slice->predictions_left--;
    return (uint8_t)slice->last_predictions;
}

static const Endpoint *take_endpoint(Slice *slice, size_t column, size_t row) {
    enum { FROM_LEFT, FROM_ABOVE, FROM_ABOVE_LEFT, BY_STEP };
    const Codebooks *books = slice->books;
    if (column % 2 == 0 && row % 2 == 0)
        slice->predictions[column / 2] = take_predictions(slice);
    int prediction = slice->predictions[column / 2] >> (row % 2 * 4 + column % 2 * 2) & 3;
    const uint32_t *above = slice->endpoint_rows + (row + 1) % 2 * slice->columns;
    uint32_t index = slice->last_endpoint;
    if (prediction == BY_STEP)
        index =
            (index + huffman_take(&slice->bits, &books->codes[CODE_ENDPOINT_STEP])) % books->endpoint_count;
    else if ((prediction != FROM_ABOVE && !column) || (prediction != FROM_LEFT && !row))
        slice->bits.overrun = true;
    else if (prediction != FROM_LEFT)
        index = above[column - (prediction == FROM_ABOVE_LEFT)];
    slice->last_endpoint = slice->endpoint_rows[row % 2 * slice->columns + column] = index;
    return &books->endpoints[index];
}

/* A symbol is an index in the codebook, or past those a place in the history, or past those a run of the
 * history's first. */
static uint32_t take_selector_symbol(Slice *slice) {
    enum { LONG_RUN = 63 };
    const Codebooks *books = slice->books;
    if (!slice->selectors_left) {
        uint32_t symbol = huffman_take(&slice->bits, &books->codes[CODE_SELECTOR]);
        if (symbol < books->selector_count + books->history_size)
            return symbol;
        uint32_t run = huffman_take(&slice->bits, &books->codes[CODE_SELECTOR_RUN]);
        slice->selectors_left = SHORTEST_RUN + (run == LONG_RUN ? take_varint(&slice->bits, 7) : run);
    }
    slice->selectors_left--;
    return books->selector_count;
}

/* New ones go round the history's second half, and one that is used again moves halfway to the front. */
static uint32_t take_selector(Slice *slice) {
    const Codebooks *books = slice->books;
    uint32_t index = take_selector_symbol(slice);
    if (index < books->selector_count) {
        slice->history[slice->history_next++] = index;
        if (slice->history_next == books->history_size)
            slice->history_next /= 2;
    } else {
        uint32_t place = index - books->selector_count;
        index = slice->history[place];
        slice->history[place] = slice->history[place / 2];
        slice->history[place / 2] = index;
    }
    return books->selectors[index];
}

/* Green is repeated as alpha, which is where a second slice keeps it. */
static void shade_block(const Endpoint *endpoint, uint32_t selector, TexelBlock texels) {
    /* ETC1's table of modifiers: the small and the large one of each contrast. */
    static const int MODIFIERS[8][2] = {{2, 8},   {5, 17},  {9, 29},   {13, 42},
                                        {18, 60}, {24, 80}, {33, 106}, {47, 183}};
    const int *modifiers = MODIFIERS[endpoint->contrast];
    const int shades[] = {-modifiers[1], -modifiers[0], modifiers[0], modifiers[1]};
    for (int i = 0; i < BLOCK_TEXELS; i++, selector >>= 2) {
        for (int channel = 0; channel < 3; channel++) {
            int value = widen_to_byte(endpoint->colour[channel], 5) + shades[selector & 3];
            texels[i][channel] = value < 0 ? 0 : value > UINT8_MAX ? UINT8_MAX : (uint8_t)value;
        }
        texels[i][3] = texels[i][1];
    }
}

static bool decode_slice(const Codebooks *books, Bytes data, Image *image, bool is_alpha) {
    uint32_t columns = blocks_across(image->width);
    Slice slice = {.bits.bytes = data,
                   .books = books,
                   .columns = columns,
                   .predictions = NEW_ARRAY(uint8_t, columns),
                   .endpoint_rows = NEW_ARRAY(uint32_t, 2 * (size_t)columns),
                   .history = NEW_ARRAY(uint32_t, books->history_size),
                   .history_next = books->history_size / 2};
    for (size_t row = 0; row < blocks_across(image->height) && !slice.bits.overrun; row++)
        for (size_t column = 0; column < columns; column++) {
            TexelBlock texels;
            const Endpoint *endpoint = take_endpoint(&slice, column, row);
            shade_block(endpoint, take_selector(&slice), texels);
            for (int i = 0; i < BLOCK_TEXELS && !is_alpha; i++)
                texels[i][3] = UINT8_MAX;
            block_store(image, column, row, texels, is_alpha ? 3 : 0, is_alpha ? 1 : 4);
        }
    free(slice.predictions);
    free(slice.endpoint_rows);
    free(slice.history);
    return !slice.bits.overrun;
}

bool etc1s_decode(Bytes global_data, uint64_t image_count, Bytes level, Image *image) {
    enum { ENDPOINTS, SELECTORS, CODES, EXTENSIONS, SECTION_COUNT, DESCRIPTION_BYTES = 20 };
    Cursor header = {.bytes = global_data}, whole_level = {.bytes = level};
    Codebooks books = {.endpoint_count = cursor_take(&header, 16)};
    books.selector_count = cursor_take(&header, 16);
    uint32_t sizes[SECTION_COUNT];
    for (int i = 0; i < SECTION_COUNT; i++)
        sizes[i] = cursor_take(&header, 32);
    Cursor description = {.bytes = cursor_take_bytes(&header, image_count * DESCRIPTION_BYTES), .bit = 32};
    Bytes slices[2];
    for (int i = 0; i < 2; i++) {
        uint32_t offset = cursor_take(&description, 32);
        slices[i] = cursor_slice(&whole_level, offset, cursor_take(&description, 32));
    }
    Cursor sections[SECTION_COUNT];
    for (int i = 0; i < SECTION_COUNT; i++)
        sections[i] = (Cursor){.bytes = cursor_take_bytes(&header, sizes[i])};
    bool decoded = !header.overrun && !whole_level.overrun && books.endpoint_count && books.selector_count &&
                   read_endpoints(sections[ENDPOINTS], &books) &&
                   read_selectors(sections[SELECTORS], &books) && read_codes(sections[CODES], &books) &&
                   decode_slice(&books, slices[0], image, false) &&
                   (!slices[1].size || decode_slice(&books, slices[1], image, true));
    free_codes(books.codes, CODE_COUNT);
    free(books.endpoints);
    free(books.selectors);
    return decoded;
}
