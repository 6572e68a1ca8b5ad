#include <draco/compression/decode.h>

#include <map>
#include <memory>
#include <vector>

extern "C" {
#include "client/import/gltf/draco.h"
}

struct DracoMesh {
    std::unique_ptr<draco::Mesh> decoded;
    std::map<uint32_t, std::vector<uint8_t>> attributes;
};

DracoMesh *draco_decode(Bytes bytes, uint32_t *vertex_count, uint32_t *triangle_count, Error *error) {
    try {
        draco::DecoderBuffer buffer;
        buffer.Init(reinterpret_cast<const char *>(bytes.data), bytes.size);
        auto result = draco::Decoder().DecodeMeshFromBuffer(&buffer);
        if (result.ok()) {
            *vertex_count = result.value()->num_points();
            *triangle_count = result.value()->num_faces();
            return new DracoMesh{std::move(result).value(), {}};
        }
        error_set(error, ERROR_INPUT, "the Draco data is damaged: %s", result.status().error_msg());
    } catch (const std::exception &exception) {
        error_set(error, ERROR_INPUT, "the Draco data is damaged: %s", exception.what());
    }
    return nullptr;
}

void draco_free(DracoMesh *mesh) {
    delete mesh;
}

void draco_indices(const DracoMesh *mesh, uint32_t *indices) {
    for (draco::FaceIndex face(0); face < mesh->decoded->num_faces(); ++face)
        for (draco::PointIndex point : mesh->decoded->face(face))
            *indices++ = point.value();
}

bool draco_attribute(DracoMesh *mesh, uint32_t id, DracoAttribute *attribute) {
    static const std::map<draco::DataType, uint32_t> gltf_types = {
        {draco::DT_INT8, 5120},   {draco::DT_UINT8, 5121},  {draco::DT_INT16, 5122},
        {draco::DT_UINT16, 5123}, {draco::DT_UINT32, 5125}, {draco::DT_FLOAT32, 5126}};
    const draco::PointAttribute *source = mesh->decoded->GetAttributeByUniqueId(id);
    if (!source || !gltf_types.count(source->data_type()))
        return false;
    size_t stride = source->byte_stride();
    std::vector<uint8_t> &data = mesh->attributes[id];
    data.resize(stride * mesh->decoded->num_points());
    for (draco::PointIndex point(0); point < mesh->decoded->num_points(); ++point) {
        if (source->mapped_index(point).value() >= source->size())
            return false;
        source->GetMappedValue(point, &data[point.value() * stride]);
    }
    *attribute = {gltf_types.at(source->data_type()), source->num_components(), stride, data.data()};
    return true;
}
