/* Finds a file anywhere in an unpacked archive. Whoever packs a model arranges its files as they like, and
 * sites convert its images, so that wood.tga comes as wood.png or wood.tga.png. */
#pragma once

/* The file of that name in any letter case or, if there is none and it is an image's, an image that differs
 * only in its extension. Of several, the one whose path has the most in common with `near`. Gives a path to
 * free, or NULL. */
char *member_search(const char *folder, const char *name, const char *near);
