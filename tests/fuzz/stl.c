/* Looks for an STL file that breaks model_property.h. */
#include "tests/fuzz/model_property.h"

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    add_seed(MODEL_SEEDS[MODEL_STL], strlen(MODEL_SEEDS[MODEL_STL]));
    const char binary[84 + 2 * 50] = {'C', 'O',      'L',          'O',          'R',
                                      '=', [80] = 2, [111] = 0x3f, [127] = 0x3f, [132] = 1};
    add_seed(binary, sizeof binary);
    return make_model_folder();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    check_model(MODEL_STL, data, size);
    return 0;
}
