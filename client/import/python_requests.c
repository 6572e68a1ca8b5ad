#include "client/import/python_requests.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

#include "client/import/image_child.h"
#include "client/import/image_maps.h"
#include "common/image/decode.h"
#include "common/image/encode.h"

enum { MAX_WORDS = 4 };

/* It owns its bytes. In a request, a zero follows them. */
typedef struct Word {
    char *data;
    uint64_t size;
} Word;

typedef struct Words {
    uint64_t count;
    Word items[MAX_WORDS];
} Words;

typedef struct Layout {
    uint32_t width, height, type, linear;
} Layout;

static bool transfer(int socket, void *data, size_t size, bool sending) {
    for (char *at = data, *end = at + size; at < end;) {
        ssize_t count = sending ? send(socket, at, end - at, MSG_NOSIGNAL) : recv(socket, at, end - at, 0);
        if (count == 0 || (count < 0 && errno != EINTR))
            return false;
        at += count > 0 ? count : 0;
    }
    return true;
}

static bool receive_words(int socket, Words *words) {
    if (!transfer(socket, &words->count, sizeof words->count, false) || words->count > MAX_WORDS)
        return false;
    for (Word *word = words->items; word < words->items + words->count; word++)
        if (!transfer(socket, &word->size, sizeof word->size, false) ||
            !transfer(socket, word->data = memory_new(word->size + 1, 1), word->size, false))
            return false;
    return true;
}

static bool send_words(int socket, Words *words) {
    bool sent = transfer(socket, &words->count, sizeof words->count, true);
    for (Word *word = words->items; sent && word < words->items + words->count; word++)
        sent = transfer(socket, &word->size, sizeof word->size, true) &&
               (!word->size || transfer(socket, word->data, word->size, true));
    return sent;
}

static void free_words(Words *words) {
    for (size_t i = 0; i < MAX_WORDS; i++)
        free(words->items[i].data);
}

static Word word_of_text(const char *text) {
    return (Word){string_copy(text), strlen(text)};
}

static Bytes bytes_of(Word word) {
    return (Bytes){(const uint8_t *)word.data, word.size};
}

static TextureName texture_name(const Word *given) {
    return (TextureName){given[0].data, given[1].size ? given[1].data : NULL, given[2].data};
}

static bool take(Source *source, const Word *given, Word *results, Error *error) {
    const SceneFile *file =
        scene_files_take(source->files, given[0].data, file_kind_parse(given[1].data), error);
    results[0] = word_of_text(file ? file->path : "");
    return file;
}

static bool locate(Source *source, const Word *given, Word *results, Error *error) {
    (void)error;
    char *found = texture_search_locate(source->textures, texture_name(given));
    /* The child works in another folder. */
    char *absolute = found ? realpath(found, NULL) : NULL;
    results[0] = word_of_text(absolute ? absolute : "");
    free(absolute);
    free(found);
    return true;
}

static bool find_image(Source *source, const Word *given, Word *results, Error *error) {
    const SceneFile *file;
    bool allowed = texture_search_read(source->textures, texture_name(given), &file, error);
    results[0] = word_of_text(allowed && file ? file->path : "");
    return allowed;
}

static bool note_missing(Source *source, const Word *given, Word *results, Error *error) {
    (void)results, (void)error;
    texture_search_note_missing(source->textures, (TextureName){given[0].data, .user = given[1].data},
                                given[2].data);
    return true;
}

static bool check(Source *source, const Word *given, Word *results, Error *error) {
    (void)source;
    results[0] = word_of_text(image_check(bytes_of(given[0]), &(Image){0}, error) ? "yes" : "");
    return true;
}

static bool decode(Source *source, const Word *given, Word *results, Error *error) {
    (void)source;
    Image image;
    if (!image_decode_apart(bytes_of(given[0]), &image, error))
        return false;
    Layout layout = {image.width, image.height, image.type, image.linear};
    results[0] = (Word){memory_copy(&layout, sizeof layout), sizeof layout};
    results[1] = (Word){image.pixels, image_bytes(&image)};
    return true;
}

static bool inspect(Source *source, const Word *given, Word *results, Error *error) {
    (void)source;
    Image image;
    if (!image_decode_apart(bytes_of(given[0]), &image, error))
        return false;
    ImageTraits traits = image_traits(&image);
    results[0] = (Word){memory_copy(&traits, sizeof traits), sizeof traits};
    free(image.pixels);
    return true;
}

static bool word_of_image(const Image *image, Word *word, Error *error) {
    EncodedImage file = {0};
    bool encoded = image_encode_texture(image, &file, error);
    *word = (Word){(char *)file.data, file.size};
    return encoded;
}

static bool normals_of_heights(Source *source, const Word *given, Word *results, Error *error) {
    (void)source;
    Image heights;
    if (!image_decode_apart(bytes_of(given[0]), &heights, error))
        return false;
    Image normals = image_normals_of_heights(&heights, CHANNEL_LUMINANCE, 1);
    bool encoded = word_of_image(&normals, results, error);
    free(normals.pixels);
    free(heights.pixels);
    return encoded;
}

static bool encode(Source *source, const Word *given, Word *results, Error *error) {
    (void)source;
    Layout layout = {0};
    memcpy(&layout, given[0].data, given[0].size == sizeof layout ? sizeof layout : 0);
    Image image = {layout.width, layout.height, (PixelType)layout.type, layout.linear, given[1].data};
    if (layout.type > PIXEL_FLOAT || image_bytes(&image) != given[1].size)
        return error_set(error, ERROR_FAILED, "the importer's pixels do not fit their layout");
    return word_of_image(&image, results, error);
}

static const struct {
    const char *name;
    size_t given, results;
    bool (*answer)(Source *source, const Word *given, Word *results, Error *error);
} REQUESTS[] = {
    {"take", 2, 1, take},
    {"locate", 2, 1, locate},
    {"find_image", 3, 1, find_image},
    {"note_missing", 3, 0, note_missing},
    {"check", 1, 1, check},
    {"inspect", 1, 1, inspect},
    {"normals_of_heights", 1, 1, normals_of_heights},
    {"decode", 1, 2, decode},
    {"encode", 2, 1, encode},
};

static bool answer_request(Source *source, const Words *request, Words *answer, Error *error) {
    for (size_t i = 0; i < COUNT_OF(REQUESTS); i++)
        if (request->count == 1 + REQUESTS[i].given &&
            strcmp(request->items[0].data, REQUESTS[i].name) == 0) {
            answer->count += REQUESTS[i].results;
            return REQUESTS[i].answer(source, request->items + 1, answer->items + 1, error);
        }
    return error_set(error, ERROR_FAILED, "the importer made an unknown request");
}

void python_requests_serve(Source *source, int socket) {
    for (bool connected = true; connected;) {
        Words request = {0}, answer = {.count = 1};
        Error error;
        connected = receive_words(socket, &request);
        if (connected && !answer_request(source, &request, &answer, &error))
            answer.items[0] = word_of_text(error.message);
        connected = connected && send_words(socket, &answer);
        free_words(&answer);
        free_words(&request);
    }
}
