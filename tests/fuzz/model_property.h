/* An OBJ, MTL, PLY or STL file must be refused, or else load to a scene that keeps scene_property.h. */
#pragma once

#include <stdio.h>
#include <unistd.h>

#include "tests/fuzz/scene_property.h"
#include "tests/support/model_file.h"

typedef enum ModelFile {
    MODEL_OBJ,
    MODEL_MTL,
    MODEL_PLY,
    MODEL_STL,
    MODEL_IMAGE,
    MODEL_FILE_COUNT
} ModelFile;

static const char *const MODEL_NAMES[] = {"m.obj", "m.mtl", "m.ply", "m.stl", "a.ppm"};

/* A sound file of each kind, which uses much of its format. */
static const char *const MODEL_SEEDS[] = {
    ("mtllib m.mtl b.mtl\no a\nv 0 0 0 1 0 0\nv 2 0 0\nv 2,0 2 0\nv 1 1 0\nv 0 2 1e-1 # c\n#MRGB ff102030\nvt 0 0\n"
     "vt 1 1 0\nvn 0 0 1\nusemtl a\ns 1\nf 1/1 2/2 3/1 \\\n 4/2 -1/1\ng b\nusemtl B\ns off\nf 5//1 4//1 3//1 2//1 1//1\n"
     "l 1 2\np 1\n"),
    ("# Blender\nnewmtl a\nKd xyz 1 .5 0\nKa 1\nKs 1 1 1\nKe 0 0 1\nNs 9\nNi 2\nTf 1 1 1\nillum 3\nd -halo 1\n"
     "map_Kd -s 2 1 -o 1 0 0 -clamp on a.ppm\nmap_d -mm 0 2 -imfchan l a.ppm\nbump a.ppm -bm 2\nnewmtl b\nTr 1\nPr 1\n"
     "Pm 1\nPs 1\nPc 1\naniso 1\nmap_Ns \"a.ppm\"\nmap_Pm C:\\a.ppm\nnorm -t 1 a.ppm\nmap_Ke a%2eppm\nmap_Ks a.ppm\n"),
    ("ply\nformat ascii 1.0\ncomment TextureFile a.ppm\nelement face 1\nproperty list uchar int vertex_indices\n"
     "property list uchar float texcoord\nproperty list uchar float color\nproperty int texnumber\nelement vertex 4\n"
     "property float x\nproperty double y\nproperty short z\nproperty uchar red\nproperty char green\n"
     "property ushort blue\nproperty float radius\nelement tristrips 1\nproperty list int int vertex_indices\n"
     "property int material_index\nelement material 1\nproperty uchar r\nproperty uchar g\nproperty uchar b\n"
     "end_header\n3 0 1 2 6 0 0 1 0 1 1 9 0 0 0 1 1 1 0 1 0 0\n0 0 0 1 1 1 0\n1 0 0 1 1 1 1\n1 1 0 1 1 1 1\n"
     "0 1 1 1 1 1 1\n5 0 1 3 2 -1 0\n1 2 3\n"),
    ("solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 1 1 1.0E+00\nendloop\nendfacet\n"
     "endsolid a\n"),
    "P6 2 1 255\nabcdef",
};

static char model_folder[] = "/tmp/sheaf-fuzz-XXXXXX";

static inline const char *model_path(ModelFile file) {
    static char paths[MODEL_FILE_COUNT][sizeof model_folder + sizeof "/m.obj"];
    snprintf(paths[file], sizeof paths[file], "%s/%s", model_folder, MODEL_NAMES[file]);
    return paths[file];
}

static inline void write_model_file(ModelFile file, const void *data, size_t size) {
    unlink(model_path(file));
    FILE *stream = fopen(model_path(file), "wb");
    bool written = stream && fwrite(data, 1, size, stream) == size && fclose(stream) == 0;
    assert(written);
}

static inline void remove_model_folder(void) {
    for (ModelFile file = 0; file < MODEL_FILE_COUNT; file++)
        unlink(model_path(file));
    rmdir(model_folder);
}

/* Call it once, before the rest. The folder begins with the seeds. Gives 0 on success. */
static inline int make_model_folder(void) {
    if (!mkdtemp(model_folder))
        return -1;
    for (ModelFile file = 0; file < MODEL_FILE_COUNT; file++)
        write_model_file(file, MODEL_SEEDS[file], strlen(MODEL_SEEDS[file]));
    return atexit(remove_model_folder);
}

/* Asserts the property, and tells whether the file loaded. A library is read by way of the OBJ file. */
static inline bool check_model(ModelFile file, const void *data, size_t size) {
    write_model_file(file, data, size);
    Error error;
    return check_scene(scene_load_model(model_path(file == MODEL_MTL ? MODEL_OBJ : file), &error), &error);
}
