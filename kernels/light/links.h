/* Light linking and shadow linking. C and OpenCL C both include this file.
 *
 * An emitter may be in one numbered light set and one shadow set. A surface has a bit for each light set that
 * does not light it, and one for each shadow set in which it casts no shadow. Those bits lie in the high half
 * of words that have other uses: the first in ShaderInstance.links, and in Lineage.kind for the surface that
 * a path has left; the second in ShaderInstance.flags, where traversal tests them as it does ray visibility.
 */
#pragma once

enum {
    LINK_SET_MASK = 0x1f, /* set 0 is none */
    LINKS_SHADOW_SET_SHIFT = 5,
    LINK_BITS_SHIFT = 16,
};

#define LINK_BITS 0xffff0000u

/* Of an emitter's ShaderInstance.links. */
#define LIGHT_SET_OF(links) ((links)&LINK_SET_MASK)
#define SHADOW_SET_OF(links) ((links) >> LINKS_SHADOW_SET_SHIFT & LINK_SET_MASK)

#define BIT_OF_SET(set) (1u << (LINK_BITS_SHIFT - 1) << (set)&LINK_BITS)

/* Whether an emitter with those links gives no light to the surface whose word `unlit_by` is. */
#define IS_UNLINKED(links, unlit_by) (HAS(LIGHT_LINKS) && (BIT_OF_SET(LIGHT_SET_OF(links)) & (unlit_by)))
