#include "client/import/file_kind.h"

#include <ctype.h>
#include <sys/param.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "client/import/file_probe.h"

/* These two fill `start` with the first bytes that the stream holds, as far as it is sound. */
static void unpack_gzip(Bytes packed, uint8_t *start, size_t size) {
    enum { EXPECT_GZIP = 16 };
    z_stream stream = {
        .next_in = (uint8_t *)packed.data, .avail_in = packed.size, .next_out = start, .avail_out = size};
    if (inflateInit2(&stream, MAX_WBITS + EXPECT_GZIP) == Z_OK)
        inflate(&stream, Z_SYNC_FLUSH);
    inflateEnd(&stream);
}

static void unpack_zstd(Bytes packed, void *start, size_t size) {
    ZSTD_DStream *stream = ZSTD_createDStream();
    if (stream)
        ZSTD_decompressStream(stream, &(ZSTD_outBuffer){start, size, 0},
                              &(ZSTD_inBuffer){packed.data, packed.size, 0});
    ZSTD_freeDStream(stream);
}

/* "BLENDER-v402" gives the size of a pointer, the byte order and the version. From 5.0 it is as in
 * "BLENDER17-01v0500". The whole file may be compressed. */
static bool is_blend(const Probe *probe) {
    uint8_t header[sizeof "BLENDER17-01v0"] = {0};
    bool gzip = PROBE_HOLDS(probe, 0, "\x1F\x8B"), zstd = PROBE_HOLDS(probe, 0, "\x28\xB5\x2F\xFD");
    Bytes packed = {0}; /* zstd gives nothing of a block until it has all of it */
    if (!gzip && !zstd)
        memcpy(header, probe->head, sizeof header);
    else if (!input_read_range(probe->file, 0, MIN(probe->size, (size_t)2 * ZSTD_BLOCKSIZE_MAX), &packed,
                               &(Error){0}))
        return false;
    else if (gzip)
        unpack_gzip(packed, header, sizeof header);
    else
        unpack_zstd(packed, header, sizeof header);
    input_free(packed);
    const uint8_t *layout = header + strlen("BLENDER");
    const uint8_t *order = *layout == '-' || *layout == '_' ? layout + 1 : layout + strlen("17-01");
    return memcmp(header, "BLENDER", strlen("BLENDER")) == 0 && tolower(*order) == 'v' && isdigit(order[1]);
}

/* TrueType and OpenType list their tables after a header, and every font maps its characters in "cmap". */
static bool is_sfnt(const Probe *probe) {
    enum { HEADER_SIZE = 12, TABLE_SIZE = 16, CMAP = 0x636D6170, MAX_TABLES = 256 };
    uint64_t start = PROBE_HOLDS(probe, 0, "ttcf") ? probe_number(probe, HEADER_SIZE, 4, ORDER_BIG) : 0;
    if (!start && !PROBE_HOLDS(probe, 0, "\0\1\0\0") && !PROBE_HOLDS(probe, 0, "OTTO") &&
        !PROBE_HOLDS(probe, 0, "true"))
        return false;
    uint64_t count = probe_number(probe, start + 4, 2, ORDER_BIG);
    for (uint64_t i = 0; count <= MAX_TABLES && i < count; i++)
        if (probe_number(probe, start + HEADER_SIZE + i * TABLE_SIZE, 4, ORDER_BIG) == CMAP)
            return true;
    return false;
}

/* A WOFF file gives its own size. Type 1 is text, which a .pfb has behind a header of six bytes. */
static bool is_font(const Probe *probe) {
    if (PROBE_HOLDS(probe, 0, "wOFF") || PROBE_HOLDS(probe, 0, "wOF2"))
        return probe_number(probe, 8, 4, ORDER_BIG) == probe->size;
    size_t text = PROBE_HOLDS(probe, 0, "\x80\x01") ? 6 : 0;
    return PROBE_HOLDS(probe, text, "%!PS-AdobeFont-") || PROBE_HOLDS(probe, text, "%!FontType1-") ||
           is_sfnt(probe);
}

static bool is_openvdb(const Probe *probe) {
    return PROBE_HOLDS(probe, 0, " BDV\0\0\0\0");
}

/* A .usdz is a zip archive, whose first member is the scene. */
static bool is_usd(const Probe *probe) {
    enum { NAME_SIZE_AT = 26, NAME_AT = 30 };
    if (!PROBE_HOLDS(probe, 0, "PK\3\4"))
        return PROBE_HOLDS(probe, 0, "PXR-USDC") || PROBE_HOLDS(probe, 0, "#usda 1.");
    size_t size = MIN(probe_number(probe, NAME_SIZE_AT, 2, ORDER_LITTLE), PROBE_HEAD_SIZE - NAME_AT);
    return memmem(probe->head + NAME_AT, size, ".usd", strlen(".usd"));
}

/* It has no signature: two counts, a time for each frame, and a position for each point in each frame. */
static bool is_mdd(const Probe *probe) {
    double frames = (double)probe_number(probe, 0, 4, ORDER_BIG);
    double points = (double)probe_number(probe, 4, 4, ORDER_BIG);
    return frames > 0 && points > 0 && 8 + frames * (4 + 12 * points) == (double)probe->size;
}

/* Skips a count, and as many elements of three 32-bit numbers. */
static bool skip_triples(gzFile stream, uint32_t *count) {
    return gzread(stream, count, sizeof *count) == sizeof *count &&
           gzseek(stream, (z_off_t)*count * 3 * (z_off_t)sizeof(float), SEEK_CUR) >= 0;
}

/* A liquid's surface has no signature: it is its positions, as many normals, and its triangles. */
static bool is_fluid_mesh(gzFile stream) {
    uint32_t positions, normals, triangles;
    return skip_triples(stream, &positions) && skip_triples(stream, &normals) && normals == positions &&
           skip_triples(stream, &triangles) && gzseek(stream, -1, SEEK_CUR) >= 0 && gzgetc(stream) >= 0 &&
           gzgetc(stream) < 0;
}

/* Mantaflow's files are gzip. Those of grids, particles and their data begin with a signature, and the one
 * that gives a frame's domain ends with the cache's version. */
static bool is_fluid(const Probe *probe) {
    enum { SIGNATURE_SIZE = 4, DOMAIN_SIZE = 204 };
    static const char SIGNATURES[][SIGNATURE_SIZE] = {"MNT2", "MNT3", "M4T2", "M4T3", "PB02", "PD01", "MD01"};
    int descriptor = PROBE_HOLDS(probe, 0, "\x1F\x8B") ? dup(probe->file->descriptor) : -1;
    gzFile stream = descriptor >= 0 && lseek(descriptor, 0, SEEK_SET) == 0 ? gzdopen(descriptor, "rb") : NULL;
    if (!stream) {
        if (descriptor >= 0)
            close(descriptor);
        return false;
    }
    uint8_t start[DOMAIN_SIZE + 1] = {0};
    bool is_known = gzread(stream, start, sizeof start) == DOMAIN_SIZE &&
                    memcmp(start + DOMAIN_SIZE - SIGNATURE_SIZE, "C01", SIGNATURE_SIZE) == 0;
    for (size_t i = 0; i < COUNT_OF(SIGNATURES); i++)
        is_known |= memcmp(start, SIGNATURES[i], SIGNATURE_SIZE) == 0;
    is_known = is_known || (gzrewind(stream) == 0 && is_fluid_mesh(stream));
    gzclose(stream);
    return is_known;
}

/* Alembic, PC2, Blender's point caches and sculpted detail, and what its fluids and oceans bake to. */
static bool is_cache(const Probe *probe) {
    return PROBE_HOLDS(probe, 0, "Ogawa\xFF\0\1") || PROBE_HOLDS(probe, 0, "POINTCACHE2\0") ||
           (PROBE_HOLDS(probe, 0, "BPHYSICS") && !probe->head[9]) || is_usd(probe) || is_mdd(probe) ||
           PROBE_HOLDS(probe, 0, "BCDF") || is_fluid(probe) || is_openvdb(probe) ||
           (PROBE_HOLDS(probe, 0, "\x76\x2F\x31\x01") && probe_is_image(probe));
}

/* Its first line names the standard, but for the oldest. All have this line before their numbers. */
static bool is_ies(const Probe *probe) {
    return PROBE_CONTAINS(probe, "\nTILT=NONE") || PROBE_CONTAINS(probe, "\nTILT=INCLUDE");
}

static const struct {
    const char *name, *description;
    bool (*test)(const Probe *probe);
} KINDS[FILE_KIND_COUNT] = {
    [FILE_OTHER] = {"other", NULL, NULL},
    [FILE_IMAGE] = {"image", "an image", probe_is_image},
    [FILE_LIBRARY] = {"library", "a Blender file", is_blend},
    [FILE_FONT] = {"font", "a font", is_font},
    [FILE_VOLUME] = {"volume", "an OpenVDB volume", is_openvdb},
    [FILE_CACHE] = {"cache", "a geometry cache", is_cache},
    [FILE_PROFILE] = {"profile", "an IES light profile", is_ies},
};

const char *file_kind_name(FileKind kind) {
    return KINDS[kind].name;
}

FileKind file_kind_parse(const char *name) {
    for (FileKind kind = 0; kind < FILE_KIND_COUNT; kind++)
        if (strcmp(name, KINDS[kind].name) == 0)
            return kind;
    return FILE_OTHER;
}

const char *file_kind_description(FileKind kind) {
    return KINDS[kind].description;
}

bool file_is_of_kind(const InputFile *file, FileKind kind) {
    Probe probe = {.file = file, .size = file->status.st_size};
    return KINDS[kind].test && input_peek(file, 0, probe.head, PROBE_HEAD_SIZE) && KINDS[kind].test(&probe);
}
