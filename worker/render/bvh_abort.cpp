#include <stdexcept>

extern "C" {
#include "worker/render/bvh_abort.h"
}

void bvh_abort() {
    throw std::runtime_error("cancelled");
}
