/* From a glTF material at a vertex to the lobes of its Bsdf.
 *
 * From the top the layers are the clearcoat, the sheen, and a mix of metal and dielectric, whose specular
 * layer lies over diffusion or transmission. Each passes down exactly what it does not reflect toward the
 * viewer, so no stack gains energy and a white one loses none. Rough lobes are scaled up for the light that
 * bounces more than once among the facets (Turquin 2019, "Practical multiple scattering compensation for
 * microfacet models"). */
#pragma once

#include "kernels/material/bsdf.h"
#include "kernels/material/iridescence.h"
#include "kernels/material/vertex.h"

/* The tangent, the bitangent and the smooth normal. On the back of a surface all three are reversed. */
INLINE Basis tangent_basis(const Vertex *vertex) {
    Basis basis = basis_around(vertex->normal);
    if (vertex->tangent.w != 0.0f) {
        float3 tangent = normalize_or(vertex->tangent.xyz, basis.x);
        tangent = normalize_or(tangent - basis.z * dot3(tangent, basis.z), basis.x);
        basis.y = cross3(basis.z, tangent) * vertex->tangent.w;
        basis.x = vertex->front ? tangent : -tangent;
    }
    return basis;
}

INLINE float3 mapped_normal(const KernelGlobals *kg, const Vertex *vertex, GLOBAL const Material *material,
                            uint32_t slot, float scale) {
    if (!is_textured(material, slot) || vertex->tangent.w == 0.0f)
        return vertex->normal;
    float3 bump = texture_read(kg, vertex->point, material, slot).xyz * 2.0f - 1.0f;
    return normalize_or(from_basis(tangent_basis(vertex), FLOAT3(bump.xy * scale, bump.z)), vertex->normal);
}

/* Tilts a normal until its mirror direction clears the face, so that outlines and bumps do not go black
 * (Keller and others 2017, "The Iray light transport simulation and rendering system"). */
INLINE float3 reflecting_normal(float3 normal, float3 face_normal, float3 wo) {
    float3 mirrored = reflect(wo, normal);
    float shortfall = minf(0.01f, 0.9f * dot3(wo, face_normal)) - dot3(mirrored, face_normal);
    if (shortfall <= 0.0f && dot3(wo, normal) > 0.0f)
        return normal;
    return normalize_or(wo + normalize_or(mirrored + face_normal * maxf(shortfall, 0.0f), face_normal),
                        face_normal);
}

INLINE float alpha_from_roughness(float roughness) {
    return roughness < SMOOTH_ROUGHNESS ? 0.0f : roughness * roughness;
}

/* The first two entries of lobe_albedo(), which for a smooth surface are known exactly. */
INLINE float2 specular_albedo(const KernelGlobals *kg, float alpha, float cosine) {
    float schlick = schlick_weight(cosine);
    return alpha > 0.0f ? lobe_albedo(kg, fast_sqrt(alpha), cosine).xy : FLOAT2(1.0f - schlick, schlick);
}

INLINE float3 multiple_scattering(float3 f0, float2 albedo) {
    return 1.0f + f0 * (reciprocal(albedo.x + albedo.y) - 1.0f);
}

/* Each add_ function returns the share of light that gets beneath its layer. */
INLINE float add_coat(const KernelGlobals *kg, const Vertex *vertex, GLOBAL const Material *material,
                      float3 wo, Bsdf *bsdf) {
    float coat = material->clearcoat * texture_read(kg, vertex->point, material, TEXTURE_CLEARCOAT).x;
    if (coat <= 0.0f)
        return 1.0f;
    float3 normal =
        mapped_normal(kg, vertex, material, TEXTURE_CLEARCOAT_NORMAL, material->clearcoat_normal_scale);
    bsdf->coat_normal = reflecting_normal(normal, vertex->face_normal, wo);
    bsdf->coat_alpha =
        alpha_from_roughness(material->clearcoat_roughness *
                             texture_read(kg, vertex->point, material, TEXTURE_CLEARCOAT_ROUGHNESS).y);
    float2 albedo = specular_albedo(kg, bsdf->coat_alpha, dot3(wo, bsdf->coat_normal));
    bsdf->coat = coat;
    bsdf->chances[LOBE_COAT] = coat * (COAT_F0 * albedo.x + albedo.y);
    return 1.0f - bsdf->chances[LOBE_COAT];
}

INLINE float add_sheen(const KernelGlobals *kg, SurfacePoint point, GLOBAL const Material *material,
                       float light, Bsdf *bsdf) {
    if (max_component(VECTOR(material->sheen_colour)) <= 0.0f)
        return light;
    float3 colour =
        VECTOR(material->sheen_colour) * texture_read(kg, point, material, TEXTURE_SHEEN_COLOUR).xyz;
    float roughness =
        maxf(material->sheen_roughness * texture_read(kg, point, material, TEXTURE_SHEEN_ROUGHNESS).w,
             SHEEN_MIN_ROUGHNESS);
    float albedo = lobe_albedo(kg, roughness, bsdf->wo.z).z;
    bsdf->sheen = colour * (light * reciprocal(maxf(albedo, 1.0f)));
    bsdf->sheen_alpha = roughness * roughness;
    bsdf->chances[LOBE_DIFFUSE] = max_component(bsdf->sheen) * albedo;
    return maxf(light - bsdf->chances[LOBE_DIFFUSE], 0.0f);
}

/* The mix of metal and dielectric, with its textures read. */
typedef struct Base {
    float3 colour;
    float3 metal_f0, f0; /* the second is the dielectric's */
    float f90, metallic, roughness, transmission;
} Base;

INLINE Base base_at(const KernelGlobals *kg, SurfacePoint point, GLOBAL const Material *material,
                    float3 colour, uint32_t shade_class) {
    float4 packed = texture_read(kg, point, material, TEXTURE_METALLIC_ROUGHNESS);
    Base base = {colour,
                 colour,
                 VECTOR(material->specular_colour),
                 material->specular,
                 material->metallic * packed.z,
                 material->roughness * packed.y,
                 material->transmission};
    if (shade_class >= CLASS_LAYERED) {
        if (material->flags & MATERIAL_SPECULAR_GLOSSINESS) {
            packed = texture_read(kg, point, material, TEXTURE_SPECULAR_GLOSSINESS);
            Base old = {colour, colour, saturate3(base.f0 * packed.xyz),
                        1.0f,   0.0f,   1.0f - (1.0f - material->roughness) * packed.w,
                        0.0f};
            return old;
        }
        base.f0 *= texture_read(kg, point, material, TEXTURE_SPECULAR_COLOUR).xyz;
        base.f90 *= texture_read(kg, point, material, TEXTURE_SPECULAR).w;
        base.transmission *= texture_read(kg, point, material, TEXTURE_TRANSMISSION).x;
    }
    base.f0 = saturate3(base.f0 * reflectance_from_ior(material->ior)) * base.f90;
    return base;
}

/* The film's colour is taken at the viewing angle, and becomes the f0 that would give it there. */
INLINE void add_iridescence(const KernelGlobals *kg, SurfacePoint point, GLOBAL const Material *material,
                            float cosine, Base *base) {
    if (material->iridescence <= 0.0f)
        return;
    float share = material->iridescence * texture_read(kg, point, material, TEXTURE_IRIDESCENCE).x;
    float thickness = lerp(material->iridescence_thickness[0], material->iridescence_thickness[1],
                           texture_read(kg, point, material, TEXTURE_IRIDESCENCE_THICKNESS).y);
    if (thickness <= 0.0f)
        return;
    float schlick = minf(schlick_weight(cosine), 0.999f), scale = reciprocal(1.0f - schlick);
    float3 over_metal = thin_film_reflectance(material->iridescence_ior, thickness, base->metal_f0, cosine);
    float3 over_dielectric = thin_film_reflectance(material->iridescence_ior, thickness, base->f0, cosine);
    base->metal_f0 = lerp3(base->metal_f0, saturate3((over_metal - schlick) * scale), share);
    base->f0 = lerp3(base->f0, saturate3((over_dielectric - schlick) * scale), share);
    base->f90 = lerp(base->f90, 1.0f, share);
}

/* Turns the basis along the grain and stretches the facets that way. */
INLINE void add_anisotropy(const KernelGlobals *kg, const Vertex *vertex, GLOBAL const Material *material,
                           Bsdf *bsdf) {
    if (material->anisotropy <= 0.0f)
        return;
    float3 grain = FLOAT3(1.0f, 0.0f, 1.0f);
    if (is_textured(material, TEXTURE_ANISOTROPY)) {
        grain = texture_read(kg, vertex->point, material, TEXTURE_ANISOTROPY).xyz;
        grain.xy = grain.xy * 2.0f - 1.0f;
    }
    float turns = material->anisotropy_rotation * (0.5f / PI);
    float2 turn = circle_point(turns - fast_floor(turns));
    float3 along = from_basis(tangent_basis(vertex), FLOAT3(turn.x * grain.x - turn.y * grain.y,
                                                            turn.y * grain.x + turn.x * grain.y, 0.0f));
    bsdf->basis.y = normalize_or(cross3(bsdf->basis.z, along), bsdf->basis.y);
    bsdf->basis.x = cross3(bsdf->basis.y, bsdf->basis.z);
    bsdf->alpha.y = maxf(bsdf->alpha.y, SMOOTH_ROUGHNESS * SMOOTH_ROUGHNESS);
    bsdf->alpha.x = lerp(bsdf->alpha.y, 1.0f, square(material->anisotropy * grain.z));
}

INLINE void add_glass(const KernelGlobals *kg, const Base *base, float ior, bool entering, float light,
                      Bsdf *bsdf) {
    Glass glass = {light, glass_eta(ior, entering), base->f0, base->colour, base->f90};
    if (bsdf->alpha.x > 0.0f)
        glass.weight *= reciprocal(
            glass_albedo(kg, glass.eta, fast_sqrt(0.5f * (bsdf->alpha.x + bsdf->alpha.y)), bsdf->wo.z));
    bsdf->glass = glass;
    bsdf->chances[LOBE_GLASS] = light;
}

INLINE void add_base(const KernelGlobals *kg, const Vertex *vertex, GLOBAL const Material *material,
                     const Base *base, float light, Bsdf *bsdf) {
    float metal = light * base->metallic, dielectric = light - metal, transmission = base->transmission;
    if (material->flags & MATERIAL_VOLUME && transmission > 0.0f) {
        add_glass(kg, base, material->ior, vertex->front, dielectric * transmission, bsdf);
        dielectric *= 1.0f - transmission;
        transmission = 0.0f;
    }
    float2 albedo = bsdf->shade_class >= CLASS_LAYERED && bsdf->alpha.x != bsdf->alpha.y
                        ? stretched_albedo(bsdf->alpha, bsdf->wo)
                        : specular_albedo(kg, bsdf->alpha.x, bsdf->wo.z);
    float3 metal_gain = metal * multiple_scattering(base->metal_f0, albedo),
           gain = multiple_scattering(base->f0, albedo);
    bsdf->f0 = metal_gain * base->metal_f0 + dielectric * gain * base->f0;
    bsdf->f90 = metal_gain + dielectric * gain * base->f90;
    bsdf->chances[LOBE_SPECULAR] = average(bsdf->f0 * albedo.x + bsdf->f90 * albedo.y);

    float beneath =
        dielectric * maxf(1.0f - max_component(gain * (base->f0 * albedo.x + base->f90 * albedo.y)), 0.0f);
    bsdf->thin = base->colour * (beneath * transmission * reciprocal(albedo.x + albedo.y));
    bsdf->chances[LOBE_THIN] = average(base->colour) * beneath * transmission;
    beneath *= 1.0f - transmission;
    if (bsdf->shade_class >= CLASS_LAYERED && material->diffuse_transmission > 0.0f) {
        float through = beneath * material->diffuse_transmission *
                        texture_read(kg, vertex->point, material, TEXTURE_DIFFUSE_TRANSMISSION).w;
        bsdf->translucent =
            through * VECTOR(material->diffuse_transmission_colour) *
            texture_read(kg, vertex->point, material, TEXTURE_DIFFUSE_TRANSMISSION_COLOUR).xyz;
        bsdf->chances[LOBE_TRANSLUCENT] = average(bsdf->translucent);
        beneath -= through;
    }
    bsdf->diffuse = base->colour * beneath;
    bsdf->chances[LOBE_DIFFUSE] += average(bsdf->diffuse);
}

/* Sets only what every class reads. */
INLINE void bsdf_make_matte(float3 normal, float3 colour, Bsdf *bsdf) {
    bsdf->shade_class = CLASS_MATTE;
    bsdf->normal = normal;
    bsdf->basis = basis_around(normal);
    bsdf->diffuse = colour;
    bsdf->chances[LOBE_DIFFUSE] = max_component(colour) > 0.0f ? 1.0f : 0.0f;
}

/* `wo` points back along the ray, and `colour` is the base colour there. */
INLINE void bsdf_make(const KernelGlobals *kg, const Vertex *vertex, float3 wo, float3 colour,
                      uint32_t shade_class, Bsdf *bsdf) {
    GLOBAL const Material *material = material_of(kg, vertex->point.surface);
    float3 normal = mapped_normal(kg, vertex, material, TEXTURE_NORMAL, material->normal_scale);
    if (shade_class == CLASS_MATTE) {
        bsdf_make_matte(normal, material->flags & MATERIAL_UNLIT ? FLOAT3(0.0f) : colour, bsdf);
        return;
    }
    Base base = base_at(kg, vertex->point, material, colour, shade_class);
    bsdf->shade_class = shade_class;
    bsdf->normal = normal;
    bsdf->basis = basis_around(reflecting_normal(normal, vertex->face_normal, wo));
    bsdf->alpha = FLOAT2(alpha_from_roughness(base.roughness));
    bsdf->sheen = FLOAT3(0.0f);
    UNROLL for (uint32_t lobe = 0; lobe < LOBE_COUNT; lobe++) bsdf->chances[lobe] = 0.0f;
    if (shade_class >= CLASS_LAYERED)
        add_anisotropy(kg, vertex, material, bsdf);
    bsdf->wo = to_basis(bsdf->basis, wo);
    bsdf->wo.z = maxf(bsdf->wo.z, 1e-5f);

    float light = 1.0f;
    if (shade_class >= CLASS_LAYERED) {
        if (material->clearcoat > 0.0f)
            light = add_coat(kg, vertex, material, wo, bsdf);
        light = add_sheen(kg, vertex->point, material, light, bsdf);
        add_iridescence(kg, vertex->point, material, bsdf->wo.z, &base);
    }
    add_base(kg, vertex, material, &base, light, bsdf);

    float total = 0.0f;
    UNROLL for (uint32_t lobe = 0; lobe < LOBE_COUNT; lobe++) total += bsdf->chances[lobe];
    total = total > 1e-20f ? reciprocal(total) : 0.0f;
    UNROLL for (uint32_t lobe = 0; lobe < LOBE_COUNT; lobe++) bsdf->chances[lobe] *= total;
}
