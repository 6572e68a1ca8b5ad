/* AVIF, through libavif. That brings five codecs with it, so it is loaded only when an image needs it. */
#include <avif/avif.h>
#include <dlfcn.h>
#include <pthread.h>

#include "common/image/formats/decoders.h"

/* clang-format off */
#define AVIF_FUNCTIONS(F) \
    F(DecoderCreate) F(DecoderDestroy) F(DecoderSetIOMemory) F(DecoderParse) F(DecoderNextImage) \
    F(RGBImageSetDefaults) F(ImageYUVToRGB) F(ResultToString)
/* clang-format on */

#define AVIF_MEMBER(name) __typeof__(avif##name) *name; /* NOLINT(bugprone-macro-parentheses) */

static struct {
    AVIF_FUNCTIONS(AVIF_MEMBER)
    bool is_loaded;
} library;

/* The Makefile gives the name of the version whose headers these are. */
static void load(void) {
    void *handle = dlopen(AVIF_LIBRARY, RTLD_NOW);
    library.is_loaded = handle;
#define FIND(name) library.is_loaded = library.is_loaded && (library.name = dlsym(handle, "avif" #name));
    AVIF_FUNCTIONS(FIND)
}

static bool check(avifResult result, Error *error) {
    return result == AVIF_RESULT_OK ||
           error_set(error, ERROR_INPUT, "the AVIF image is damaged or cut off: %s",
                     library.ResultToString(result));
}

static bool convert(const avifImage *planes, Image *image, Error *error) {
    *image = (Image){planes->width, planes->height, .type = planes->depth > 8 ? PIXEL_UINT16 : PIXEL_UINT8};
    image->pixels = memory_new(image_bytes(image), 1);
    avifRGBImage rgba;
    library.RGBImageSetDefaults(&rgba, planes);
    rgba.depth = 8 * pixel_type_size(image->type);
    rgba.pixels = image->pixels;
    rgba.rowBytes = image_bytes(image) / image->height;
    return check(library.ImageYUVToRGB(planes, &rgba), error);
}

bool avif_decode(Bytes file, Image *image, Error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (!library.is_loaded)
        return error_set(error, ERROR_FAILED, "an AVIF image needs " AVIF_LIBRARY "; install libavif");
    avifDecoder *decoder = library.DecoderCreate();
    /* Older writers leave out properties that say nothing of the pixels. */
    decoder->strictFlags = AVIF_STRICT_DISABLED;
    decoder->ignoreExif = decoder->ignoreXMP = AVIF_TRUE;
    bool decoded = check(library.DecoderSetIOMemory(decoder, file.data, file.size), error) &&
                   check(library.DecoderParse(decoder), error) &&
                   image_size_check(decoder->image->width, decoder->image->height, error) &&
                   check(library.DecoderNextImage(decoder), error) && convert(decoder->image, image, error);
    library.DecoderDestroy(decoder);
    return decoded;
}
