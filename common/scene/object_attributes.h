/* What shader graphs read of a scene's objects. */
#pragma once

#include "common/scene/arrangement.h"
#include "common/scene/light_links.h"

/* Whether any object, or any table of instances, has an attribute of that name. */
bool scene_has_object_attribute(const Scene *scene, const char *name);

/* That of the object's table of instances, or else its own, or NULL. */
const NamedAttribute *scene_object_attribute(const Scene *scene, uint32_t object, const char *name);

Transform arrangement_object_transform(const Arrangement *arrangement, uint32_t object);

Appearance scene_object_appearance(const Scene *scene, uint32_t object);
LightLinks scene_object_links(const Scene *scene, uint32_t object);

/* Puts the object before the error's message, and returns false. */
bool scene_object_error(const Scene *scene, uint32_t object, Error *error);
