/* Looks for a PLY file that breaks model_property.h. */
#include "tests/fuzz/model_property.h"

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    add_seed(MODEL_SEEDS[MODEL_PLY], strlen(MODEL_SEEDS[MODEL_PLY]));
    static const char CLOUD[] =
        "ply\nformat binary_big_endian 1.0\nelement vertex 2\nproperty char x\nproperty uint y\nproperty float z\nproperty char nx\nproperty char ny\nproperty char nz\nproperty char f_dc_0\nproperty char f_dc_1\nproperty char f_dc_2\nelement face 0\nproperty list char char vertex_indices\nend_header\n0123456789abcdefghijklmnopqrst\3\0\1\1";
    add_seed(CLOUD, sizeof CLOUD - 1);
    static const char ARTEC[] =
        "ply\nformat ascii 1.0\nelement vertex 3\nproperty int x\nproperty int y\nproperty int z\n"
        "element face 1\nproperty list int int vertex_indices\n"
        "element multi_texture_vertex 1\nproperty float u\nproperty float v\n"
        "element multi_texture_face 1\nproperty int tx\nproperty int tn\n"
        "property list int int texture_vertex_indices\n"
        "end_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n0 1\n0 0 3 0 0 0\n";
    add_seed(ARTEC, sizeof ARTEC - 1);
    return make_model_folder();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    check_model(MODEL_PLY, data, size);
    return 0;
}
