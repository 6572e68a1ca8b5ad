/* Recognises images and movies. A signature of a few bytes can turn up in any file, so each test also needs a
 * header that agrees with itself, and a format with no real signature must account for the whole file. */
#include <ctype.h>

#include "client/import/file_probe.h"
#include "common/image/decode.h"

static bool whole_file_passes(const Probe *probe, bool (*test)(Bytes file)) {
    Bytes bytes = {0};
    bool passes = input_read_range(probe->file, 0, probe->size, &bytes, &(Error){0}) && test(bytes);
    input_free(bytes);
    return passes;
}

static bool passes_decoder(Bytes file) {
    return image_check(file, &(Image){0}, &(Error){0});
}

static bool is_png_jpeg_or_webp(const Probe *probe) {
    return (PROBE_HOLDS(probe, 0, "\x89PNG") || PROBE_HOLDS(probe, 0, "\xFF\xD8\xFF") ||
            PROBE_HOLDS(probe, 8, "WEBP")) &&
           whole_file_passes(probe, passes_decoder);
}

/* Truevision's "TGA File Format Specification", version 2.0. */
enum { TGA_HEADER_SIZE = 18, TGA_FOOTER_SIZE = 26, TGA_RUN_LENGTH = 8, TGA_REPEAT = 0x80 };
#define TGA_SIGNATURE "TRUEVISION-XFILE."

static uint64_t tga_word(const uint8_t *at) {
    return at[0] | at[1] << 8;
}

static bool tga_pixels_fill(Bytes file) {
    const uint8_t *header = file.data;
    uint64_t left = tga_word(header + 12) * tga_word(header + 14), pixel_size = (header[16] + 7) / 8;
    uint64_t at = TGA_HEADER_SIZE + header[0] + header[1] * tga_word(header + 5) * ((header[7] + 7) / 8);
    if (!(header[2] & TGA_RUN_LENGTH)) {
        at += left * pixel_size;
        left = 0;
    }
    while (left && at < file.size) {
        uint64_t count = file.data[at] % TGA_REPEAT + 1;
        if (count > left)
            return false;
        at += 1 + (file.data[at] & TGA_REPEAT ? 1 : count) * pixel_size;
        left -= count;
    }
    bool has_footer =
        at + TGA_FOOTER_SIZE <= file.size &&
        memcmp(file.data + file.size - sizeof TGA_SIGNATURE, TGA_SIGNATURE, sizeof TGA_SIGNATURE) == 0;
    return !left && (at == file.size || has_footer);
}

static bool is_tga(const Probe *probe) {
    enum { COLOUR_MAPPED = 1, GREY = 3 };
    const uint8_t *header = probe->head;
    int type = header[2] & ~TGA_RUN_LENGTH, bits = header[16];
    return probe->size > TGA_HEADER_SIZE && type >= COLOUR_MAPPED && type <= GREY && header[1] <= 1 &&
           (header[1] || type != COLOUR_MAPPED) && tga_word(header + 12) && tga_word(header + 14) &&
           (bits == 8 || bits == 15 || bits == 16 || bits == 24 || bits == 32) &&
           whole_file_passes(probe, tga_pixels_fill);
}

/* Binary PGM and PPM: a width, a height and a maximum as text, and then just that many samples. */
static bool is_netpbm(const Probe *probe) {
    if (!PROBE_HOLDS(probe, 0, "P5") && !PROBE_HOLDS(probe, 0, "P6"))
        return false;
    char *at = (char *)probe->head + strlen("P6");
    double numbers[3];
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        while (isspace((unsigned char)*at) || *at == '#')
            at += *at == '#' ? strcspn(at, "\n") : 1;
        numbers[i] = (double)strtoul(at, &at, 10);
    }
    double size =
        numbers[0] * numbers[1] * (probe->head[1] == '6' ? 3 : 1) * (numbers[2] > UINT8_MAX ? 2 : 1);
    return size > 0 && numbers[2] > 0 && (double)(at + 1 - (char *)probe->head) + size == (double)probe->size;
}

/* The second header gives its own size, which tells its version; the oldest has sides of 16 bits. */
static bool is_bmp(const Probe *probe) {
    if (!PROBE_HOLDS(probe, 0, "BM"))
        return false;
    uint64_t header = probe_number(probe, 14, 4, ORDER_LITTLE),
             start = probe_number(probe, 10, 4, ORDER_LITTLE);
    uint64_t planes = probe_number(probe, header == 12 ? 22 : 26, 2, ORDER_LITTLE);
    return (header == 12 || header == 40 || header == 52 || header == 56 || header == 108 || header == 124) &&
           planes == 1 && start > header && start < probe->size;
}

/* After the palette comes an extension or a picture, and the file ends with an empty block and a trailer. */
static bool is_gif(const Probe *probe) {
    enum { PALETTE_AT = 13, HAS_PALETTE = 0x80 };
    uint8_t flags = probe->head[10];
    uint8_t first = probe->head[PALETTE_AT + (flags & HAS_PALETTE ? 3 << (flags % 8 + 1) : 0)];
    return (PROBE_HOLDS(probe, 0, "GIF87a") || PROBE_HOLDS(probe, 0, "GIF89a")) &&
           (first == '!' || first == ',') && probe_number(probe, probe->size - 2, 2, ORDER_BIG) == ';';
}

/* Its first directory has a width and a height. Tags are sorted, and only two may come before those. */
static bool is_tiff(const Probe *probe) {
    enum { CLASSIC = 42, BIG_TIFF = 43, WIDTH_TAG = 256, HEIGHT_TAG = 257, TAGS_SEARCHED = 4 };
    if (!PROBE_HOLDS(probe, 0, "II") && !PROBE_HOLDS(probe, 0, "MM"))
        return false;
    ByteOrder order = probe->head[0] == 'M' ? ORDER_BIG : ORDER_LITTLE;
    uint64_t version = probe_number(probe, 2, 2, order), word = version == BIG_TIFF ? 8 : 4;
    uint64_t entries = probe_number(probe, word, word, order) + (version == BIG_TIFF ? 8 : 2);
    int found = 0;
    for (uint64_t i = 0; i < TAGS_SEARCHED; i++) {
        uint64_t tag = probe_number(probe, entries + i * (4 + 2 * word), 2, order);
        found += tag == WIDTH_TAG || tag == HEIGHT_TAG;
    }
    return (version == CLASSIC || version == BIG_TIFF) && found == 2;
}

/* Sheaf's own decoder would turn down layouts that Blender reads, so this walks the first header: a list of
 * a name, a type, a size and a value. */
static bool is_exr(const Probe *probe) {
    enum { MAX_ATTRIBUTES = 4096, MAX_NAME_SIZE = 256 };
    if (!PROBE_HOLDS(probe, 0, "\x76\x2F\x31\x01\x02"))
        return false;
    uint64_t at = 8;
    for (int i = 0; i < MAX_ATTRIBUTES; i++) {
        char name[2 * MAX_NAME_SIZE + 2] = {0};
        input_peek(probe->file, at, name, sizeof name - 2);
        const char *type = name + strlen(name) + 1;
        if (!*name || strcmp(name, "dataWindow") == 0)
            return *name && strcmp(type, "box2i") == 0;
        at += strlen(name) + strlen(type) + 2;
        at += 4 + probe_number(probe, at, 4, ORDER_LITTLE);
    }
    return false;
}

static bool is_radiance(const Probe *probe) {
    return PROBE_HOLDS(probe, 0, "#?") && PROBE_CONTAINS(probe, "\nFORMAT=32-bit_rle_") &&
           (PROBE_CONTAINS(probe, "\n\n-Y ") || PROBE_CONTAINS(probe, "\n\n+Y "));
}

/* The signature, then the sizes of the header and of its pixel format. */
static bool is_dds(const Probe *probe) {
    return PROBE_HOLDS(probe, 0, "DDS \x7C\0\0\0") && PROBE_HOLDS(probe, 76, "\x20\0\0\0");
}

/* A version of 1 or 2, six reserved bytes, and the high byte of a count of channels. */
static bool is_photoshop(const Probe *probe) {
    return PROBE_HOLDS(probe, 0, "8BPS\0\1\0\0\0\0\0\0\0") || PROBE_HOLDS(probe, 0, "8BPS\0\2\0\0\0\0\0\0\0");
}

/* In a container, or a bare codestream, which ends with its own marker. */
static bool is_jpeg_2000(const Probe *probe) {
    return (PROBE_HOLDS(probe, 0, "\0\0\0\x0CjP  \r\n\x87\n") && PROBE_HOLDS(probe, 16, "ftyp")) ||
           (PROBE_HOLDS(probe, 0, "\xFF\x4F\xFF\x51") &&
            probe_number(probe, probe->size - 2, 2, ORDER_BIG) == 0xFFD9);
}

/* Both come in either byte order, and give where their pixels start. */
static bool is_dpx_or_cineon(const Probe *probe) {
    bool big = PROBE_HOLDS(probe, 0, "SDPX") || PROBE_HOLDS(probe, 0, "\x80\x2A\x5F\xD7");
    bool little = PROBE_HOLDS(probe, 0, "XPDS") || PROBE_HOLDS(probe, 0, "\xD7\x5F\x2A\x80");
    uint64_t start = big || little ? probe_number(probe, 4, 4, big ? ORDER_BIG : ORDER_LITTLE) : 0;
    return start && start < probe->size && start <= UINT32_MAX >> 8; /* four letters would be more */
}

/* The signature, run-length coding or none, one or two bytes a sample, and from one to three dimensions. */
static bool is_iris(const Probe *probe) {
    enum { HEADER_SIZE = 512 };
    const uint8_t *header = probe->head;
    return PROBE_HOLDS(probe, 0, "\x01\xDA") && header[2] <= 1 && (header[3] == 1 || header[3] == 2) &&
           !header[4] && header[5] >= 1 && header[5] <= 3 && probe->size > HEADER_SIZE;
}

static bool is_ktx2(const Probe *probe) {
    return PROBE_HOLDS(probe, 0, "\xABKTX 20\xBB\r\n\x1A\n");
}

/* AVIF, MP4 and QuickTime: boxes, each of a size and a type, that end where the file does. */
static bool is_iso_media(const Probe *probe) {
    enum { TO_THE_END = 0, WIDE_SIZE = 1, BOX_HEADER_SIZE = 8, MAX_BOXES = 1 << 16 };
    if (!PROBE_HOLDS(probe, 4, "ftyp") && !PROBE_HOLDS(probe, 4, "moov"))
        return false;
    uint64_t at = 0;
    for (int i = 0; i < MAX_BOXES && at < probe->size; i++) {
        uint64_t size = probe_number(probe, at, 4, ORDER_BIG);
        if (size == WIDE_SIZE)
            size = probe_number(probe, at + BOX_HEADER_SIZE, 8, ORDER_BIG);
        else if (size == TO_THE_END && at)
            size = probe->size - at;
        if (size < BOX_HEADER_SIZE || size > probe->size - at)
            return false;
        at += size;
    }
    return at == probe->size;
}

/* Matroska and WebM, AVI, Ogg Theora, and an MPEG program stream. */
static bool is_other_movie(const Probe *probe) {
    return (PROBE_HOLDS(probe, 0, "\x1A\x45\xDF\xA3") &&
            (PROBE_CONTAINS(probe, "matroska") || PROBE_CONTAINS(probe, "webm"))) ||
           (PROBE_HOLDS(probe, 0, "RIFF") && PROBE_HOLDS(probe, 8, "AVI LIST")) ||
           (PROBE_HOLDS(probe, 0, "OggS") && PROBE_CONTAINS(probe, "\x80theora")) ||
           (PROBE_HOLDS(probe, 0, "\0\0\1\xBA") && PROBE_CONTAINS(probe, "\0\0\1\xE0"));
}

bool probe_is_image(const Probe *probe) {
    return is_png_jpeg_or_webp(probe) || is_exr(probe) || is_radiance(probe) || is_tiff(probe) ||
           is_bmp(probe) || is_gif(probe) || is_dds(probe) || is_photoshop(probe) || is_jpeg_2000(probe) ||
           is_dpx_or_cineon(probe) || is_iris(probe) || is_ktx2(probe) || is_netpbm(probe) ||
           is_iso_media(probe) || is_other_movie(probe) || is_tga(probe);
}
