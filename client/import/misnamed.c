#include "client/import/misnamed.h"

#include <string.h>

#include "client/import/input.h"

enum { MAX_EXTENSIONS = 5, LONGEST_MARK = 20 };

typedef struct Signature {
    const char *mark, *verdict;
    const char *extensions[MAX_EXTENSIONS]; /* of the files that may rightly begin so */
} Signature;

static const Signature SIGNATURES[] = {
    {"ply\n", "a PLY file, so name it .ply", {".ply"}},
    {"ply\r", "a PLY file, so name it .ply", {".ply"}},
    {"solid", "an STL file, so name it .stl", {".stl"}},
    {"glTF", "binary glTF, so name it .glb", {".glb", ".gltf"}},
    {"Kaydara FBX", "an FBX file, so name it .fbx", {".fbx"}},
    {"; FBX", "an FBX file, so name it .fbx", {".fbx"}},
    {"PXR-USDC", "a USD file, so name it .usd", {".usd", ".usdc"}},
    {"#usda", "a USD file, so name it .usd", {".usd", ".usda"}},
    {"BLENDER", "a Blender file, so name it .blend", {".blend"}},
    {"PK\3\4", "a ZIP archive, so name it .zip", {".zip", ".kmz", ".zae", ".3mf", ".usdz"}},
    {"\x1f\x8b", "compressed with gzip, so unpack it first", {".blend"}},
    {"7z\xbc\xaf", "a 7-Zip archive, so unpack it first", {NULL}},
    {"Rar!", "a RAR archive, so unpack it first", {NULL}},
};

static bool fits(const Signature *signature, const char *extension) {
    for (size_t i = 0; i < MAX_EXTENSIONS && signature->extensions[i]; i++)
        if (strcasecmp(extension, signature->extensions[i]) == 0)
            return true;
    return false;
}

bool explain_if_misnamed(const char *path, Error *error) {
    const Error refusal = *error;
    char head[LONGEST_MARK] = {0};
    InputFile *file = error->kind == ERROR_INPUT ? input_open(path, &(Error){0}) : NULL;
    if (file)
        input_peek(file, 0, head, sizeof head);
    input_close(file);
    for (const Signature *signature = SIGNATURES; signature < SIGNATURES + COUNT_OF(SIGNATURES); signature++)
        if (strncmp(head, signature->mark, strlen(signature->mark)) == 0 &&
            !fits(signature, strrchr(path, '.')))
            return error_set(error, ERROR_INPUT, "it seems to be %s (%s)", signature->verdict,
                             refusal.message);
    return false;
}
