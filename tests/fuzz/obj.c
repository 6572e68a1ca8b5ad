/* Looks for an OBJ file that breaks model_property.h. */
#include "tests/fuzz/model_property.h"

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    add_seed(MODEL_SEEDS[MODEL_OBJ], strlen(MODEL_SEEDS[MODEL_OBJ]));
    return make_model_folder();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    check_model(MODEL_OBJ, data, size);
    return 0;
}
