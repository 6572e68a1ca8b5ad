#define FEATURES FEATURE_EVERYTHING

#include "kernels/closure/closure.h"

extern "C" {
#include "tests/kernels/closure_questions.h"
}

namespace {

// In the order of KINDS in tests/farm/support/closures.py.
enum Kind {
    DIFFUSE,
    TRANSLUCENT,
    TRANSPARENT,
    GLOSSY,
    F82,
    CONDUCTOR,
    GLASS,
    REFRACTION,
    MICROFIBER,
    VELVET,
    DIFFUSE_TOON,
    GLOSSY_TOON,
    PRINCIPLED
};

Principled principled_from(const AskedNode &node) {
    return {.distribution = Distribution(int(node.distribution)),
            .base_colour = VECTOR(node.colour),
            .normal = VECTOR(node.normal),
            .metallic = node.metallic,
            .roughness = node.roughness,
            .ior = node.ior,
            .alpha = node.alpha,
            .diffuse_roughness = node.diffuse_roughness,
            .transmission = node.transmission,
            .is_thin_wall = node.thin_wall > 0,
            .specular_level = node.specular_level,
            .specular_tint = VECTOR(node.tint),
            .anisotropy = {node.anisotropy, node.rotation, VECTOR(node.tangent)},
            .film = {node.film_thickness, node.film_ior},
            .coat = node.coat,
            .coat_roughness = node.coat_roughness,
            .coat_ior = node.coat_ior,
            .coat_tint = VECTOR(node.coat_tint),
            .coat_normal = VECTOR(node.coat_normal),
            .sheen = node.sheen,
            .sheen_roughness = node.sheen_roughness,
            .sheen_tint = VECTOR(node.sheen_tint),
            .emission = VECTOR(node.emission)};
}

void add_node(Closures *closures, const AskedNode &node) {
    Principled all = principled_from(node);
    float3 colour = all.base_colour;
    switch (auto kind = Kind(int(node.kind))) {
    case DIFFUSE:
        return closures_add_diffuse(closures, node.weight, colour, node.roughness, all.normal);
    case TRANSLUCENT:
        return closures_add_translucent(closures, node.weight, colour, all.normal);
    case TRANSPARENT:
        closures->transparent += node.weight * colour;
        return;
    case GLOSSY:
        return closures_add_glossy(closures, node.weight, colour, all.distribution, node.roughness,
                                   all.anisotropy, all.normal);
    case F82:
    case CONDUCTOR:
        return closures_add_metallic(closures, node.weight,
                                     kind == F82
                                         ? fresnel_f82(colour, all.specular_tint, all.film)
                                         : fresnel_conductor(colour, VECTOR(node.extinction), all.film),
                                     all.distribution, node.roughness, all.anisotropy, all.normal);
    case GLASS:
        return closures_add_glass(closures, node.weight, colour, all.distribution, node.roughness, node.ior,
                                  all.film, all.normal);
    case REFRACTION:
        return closures_add_refraction(closures, node.weight, colour, all.distribution, node.roughness,
                                       node.ior, all.normal);
    case MICROFIBER:
    case VELVET:
        return closures_add_sheen(closures, node.weight, colour, kind == VELVET, node.roughness, all.normal);
    case DIFFUSE_TOON:
    case GLOSSY_TOON:
        return closures_add_toon(closures, node.weight, colour, kind == GLOSSY_TOON, node.size, node.smooth,
                                 all.normal);
    case PRINCIPLED:
        return closures_add_principled(closures, node.weight, &all);
    }
}

} // namespace

ClosureAnswer closure_answer(const ClosureTables *tables, const AskedPoint *point, const AskedNode *nodes,
                             const ClosureQuery *query, unsigned seed) {
    Lobe lobes[MAX_LOBES];
    Closures closures;
    closures.lobes = lobes;
    closures.point = {
        tables,           VECTOR(point->wo),        VECTOR(point->normal), VECTOR(point->normal),
        point->front > 0, uint32_t(point->options), point->min_alpha,      hash_word(seed)};
    closures_clear(&closures);
    for (int i = 0; i < int(point->node_count); i++)
        add_node(&closures, nodes[i]);
    float4 value = closures_evaluate(&closures, VECTOR(query->wi));
    ClosureSample sample =
        closures_sample(&closures, float2(query->random[0], query->random[1]), query->random[2]);
    return {{value.x, value.y, value.z},
            lobes_evaluate(&closures, VECTOR(query->wi), false, 0).w,
            {sample.direction.x, sample.direction.y, sample.direction.z},
            sample.pdf,
            {sample.weight.x, sample.weight.y, sample.weight.z},
            float(sample.bounce),
            {closures.emission.x, closures.emission.y, closures.emission.z}};
}
