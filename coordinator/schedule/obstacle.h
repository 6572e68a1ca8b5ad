/* What keeps a job from a device, from the most lasting cause to the least. */
#pragma once

typedef enum Obstacle {
    OBSTACLE_TAGS,
    OBSTACLE_KIND,     /* the worker does not offer the job's kind of lease, or not on this device */
    OBSTACLE_RENDERER, /* it does, but not in the version that the job is bound to */
    OBSTACLE_TOO_LARGE,
    OBSTACLE_DRAINED,
    OBSTACLE_UNAVAILABLE,
    OBSTACLE_SET_ASIDE,
    OBSTACLE_NO_ROOM,
    OBSTACLE_NONE,
} Obstacle;
