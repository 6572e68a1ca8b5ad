/* The BSDF of hair. On a triangle, the fibre runs along the first edge. */
#pragma once

#include "kernels/closure/hair.h"
#include "kernels/shader/node.h"

NODE_FUNCTION(principled_hair_bsdf) {
    float swing = 2.0f * in->random - 1.0f, rougher = 1.0f + swing * in->random_roughness;
    float3 tangent = normalize_or(point->edges[0], basis_around(point->face_normal).x);
    float offset = point_is_on_ribbon(point)
                       ? -point->barycentric.y
                       : dot3(point->face_normal, hair_axes(tangent, point->incoming).y);
    PrincipledHair node = {in->absorption_coefficient,     tangent,  offset,  in->roughness * rougher,
                           in->radial_roughness * rougher, in->coat, in->ior, in->offset};
    if (in->parametrization != PIGMENT_ABSORPTION)
        node.absorption = hair_absorption_of_colour(
            in->parametrization == PIGMENT_COLOR ? in->color : in->tint, node.radial_roughness);
    if (in->parametrization == PIGMENT_MELANIN)
        node.absorption += hair_absorption_of_melanin(
            in->melanin * (1.0f + swing * saturate(in->random_color)), in->melanin_redness);
    closures_add_hair(&point->closures, in->weight, &node);
}
