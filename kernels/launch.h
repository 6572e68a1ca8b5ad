/* What the host's driver and the kernels share: the arguments of a launch, the counters on the device, and
 * the layout of the state and film buffers. C and OpenCL C both include this file. */
#pragma once

#include "common/job/film_channels.h"
#include "kernels/scene_data.h"
#include "kernels/stages.h"

/* What a program is specialised to, in the FEATURES macro. Leaving one in changes only the speed. */
#define FEATURE_OBJECTS (1 << 0)
#define FEATURE_TRANSPARENCY (1 << 1) /* cutouts and panes */
#define FEATURE_MANY_PAGES (1 << 2)   /* or packed textures: a scene that is large for its device */
#define FEATURE_SKY_LIGHT (1 << 3)
#define FEATURE_EMITTERS (1 << 4)
#define FEATURE_EXTRAS (1 << 5) /* the ground, and film channels beyond RGBA */
#define FEATURE_PORTALS (1 << 6)
#define FEATURE_ALL ((1 << 7) - 1) /* that a scene without shader graphs can use */

/* These are rare, so a program has them only where its frame does. */
#define FEATURE_CURVES (1 << 7)             /* strands and spheres */
#define FEATURE_MOTION (1 << 8)             /* what moves while the shutter is open */
#define FEATURE_DISPERSION (1 << 9)         /* of a standard surface's glass */
#define FEATURE_SCATTERING_SOLIDS (1 << 10) /* that a standard surface encloses */

/* A program has none of the code of shader graphs without the first of these, and the rest need it. */
#define FEATURE_GRAPHS (1 << 11)
#define FEATURE_GRAPH_SHADOWS (1 << 12)   /* graphs that may let shadow rays through */
#define FEATURE_GRAPH_LIGHTS (1 << 13)    /* graphs whose emission varies */
#define FEATURE_VISIBILITY (1 << 14)      /* objects that hide from some rays */
#define FEATURE_LAMPS (1 << 15)           /* lamps that have a shape */
#define FEATURE_LIGHT_LINKS (1 << 16)     /* lights that reach, or are blocked by, only some objects */
#define FEATURE_VOLUMES (1 << 17)         /* graphs that fill meshes or the world */
#define FEATURE_VARYING_VOLUMES (1 << 18) /* and differ from point to point */
#define FEATURE_PASSES (1 << 19)          /* film channels for a compositor */

/* These matter only to the interpreter: its stack's size, and then the groups of kernels/shader/nodes.h. */
#define FEATURE_LARGE_STACK (1 << 20)   /* with which there is no pattern stage */
#define FEATURE_RARE_CLOSURES (1 << 21) /* all but Lambert's and the GGX lobes of solid, bare surfaces */
#define FEATURE_TEXTURES (1 << 22)
#define FEATURE_CELL_TEXTURES (1 << 23) /* Voronoi and Gabor */
#define FEATURE_RARE_CONVERTERS (1 << 24)
#define FEATURE_COMMON_NODES (0xf << 21) /* the four above */
#define FEATURE_PROBES (1 << 25)         /* Ambient Occlusion and Bevel */
#define FEATURE_SUBSURFACE (1 << 26)     /* which has a stage too */
#define FEATURE_HAIR (1 << 27)
#define FEATURE_GRIDS (1 << 28) /* attributes that are grids of voxels */
#define FEATURE_DISPLACEMENT (1 << 29)
#define FEATURE_ALL_NODES (0x3ff << 20)

#define FEATURE_EVERYTHING 0x7fffffff

/* ---- Queues ----
 * On a GPU, the sort stage puts each traced path into one queue of its shading stage. QUEUE_SHADE is the
 * first of STAGE_SHADE's, and so on. */

#define QUEUE_IDS(id, name, queues, features) QUEUE_##id, LAST_QUEUE_##id = QUEUE_##id - 1 + (queues),
enum { STAGE_TABLE(SKIP_STAGE, QUEUE_IDS) QUEUE_COUNT };

/* Any one queue may get every path, so a path takes a word in each. */
typedef struct QueueRoom {
    uint32_t words[QUEUE_COUNT];
} QueueRoom;

/* What the pattern stage hands on for a path. Each row of all the paths lies together. */
typedef struct HandedRoom {
    float rows[HANDED_ROWS][4];
} HandedRoom;

/* ---- The state buffer ----
 * An array of `pool_size` entries for each field, in this order. Paths have two banks: shading reads one, and
 * packs those that go on into the bottom of the other and those that have ended into its top. */

#define PATH_FIELDS(FIELD)                                                    \
    FIELD(float4, origin)     /* w: Path.start */                             \
    FIELD(float4, direction)  /* w: pdf */                                    \
    FIELD(float4, throughput) /* w: flags */                                  \
    FIELD(float4, radiance)   /* w: film address */                           \
    FIELD(uint4, history)     /* pixel's seed, sample, last normal, medium */ \
    FIELD(uint4, walk)        /* under a surface, or at a known hit */        \
    FIELD(uint4, volumes)     /* the top of w: their counts */                \
    FIELD(float4, lineage)    /* for shader graphs */                         \
    FIELD(uint4, passes)      /* for render passes */                         \
    FIELD(uint32_t, left)     /* likewise */                                  \
    FIELD(float, time)        /* for motion blur */

#define ROUND_FIELDS(FIELD)                                                                  \
    FIELD(float4, hit)              /* t, u, v, triangle */                                  \
    FIELD(float4, shadow_origin)    /* w: length */                                          \
    FIELD(float4, shadow_direction) /* w: seed */                                            \
    FIELD(float4, shadow_light)     /* w: the path's slot */                                 \
    FIELD(uint4, shadow_source)     /* for shader graphs: emitter, u, v, the path's flags */ \
    FIELD(uint4, shadow_volumes)    /* those that it begins in */                            \
    FIELD(HandedRoom, handed)       /* for shader graphs */                                  \
    FIELD(uint32_t, shadow_left)    /* for shader graphs */                                  \
    FIELD(uint32_t, guessed)        /* the shadow rays whose light a graph is to give */     \
    FIELD(QueueRoom, queues)        /* the slots of each queue, one queue after another */   \
    FIELD(uint32_t, hit_owner)      /* object, class and shading stage */

#define FIELD_BYTES_float4 16
#define FIELD_BYTES_uint4 16
#define FIELD_BYTES_float 4
#define FIELD_BYTES_uint32_t 4
#define FIELD_BYTES_HandedRoom (16 * HANDED_ROWS)
#define FIELD_BYTES_QueueRoom (4 * QUEUE_COUNT)
#define PLUS_FIELD_BYTES(type, name) +FIELD_BYTES_##type /* NOLINT(bugprone-macro-parentheses) */

enum {
    BANK_BYTES = 0 PATH_FIELDS(PLUS_FIELD_BYTES),
    STATE_BYTES = 2 * BANK_BYTES ROUND_FIELDS(PLUS_FIELD_BYTES), /* for each path in the pool */
};

/* ---- Films ----
 * A film buffer holds a BlockState for each block of a chunk, then `sums` 64-bit sums for each pixel. */

enum { FILM_COUNT = 2, FILM_BLOCK_SIDE = 8, FILM_BLOCK_PIXELS = FILM_BLOCK_SIDE * FILM_BLOCK_SIDE };

enum { FILM_BRIGHT_TIERS = 3 }; /* kernels/split/film.h explains them */

enum { FILM_CATCHER_SUMS = 4 }; /* of each half of a shadow catcher's samples: their light and their weight */

typedef struct BlockState {
    uint32_t samples; /* that it stopped at, or 0 while it goes on */
    uint32_t queued;  /* entry N names the Nth block that goes on */
} BlockState;

typedef struct FilmData {
    uint32_t left, top, right, bottom; /* the region, in pixels */
    uint32_t block_x, block_y, columns;
    uint32_t channels, aovs[AOV_COUNT]; /* as FilmLayout has them */
    uint32_t noise, shadow;             /* the sums beyond the channels; 0 where the film has none */
    uint32_t bright;                    /* the first of three sums for each tier */
    uint32_t sums;
    uint32_t catcher; /* the first of the sums of kernels/split/catcher.h, or 0 */
} FilmData;

/* The samples that a film is taking now. Without a noise threshold, that is its whole chunk. */
typedef struct FilmWork {
    uint32_t first_block, block_count;
    uint32_t first_sample, sample_count; /* none where the film is idle */
    uint32_t samples_before;             /* of this chunk; above 0, only the queued blocks go on */
    float noise_limit;                   /* on a block's relative variance */
} FilmWork;

/* ---- Counters ---- */

/* Alone in its cache line, since atomics on one line take turns. */
typedef struct Counter {
    uint32_t value;
    uint32_t padding[31]; /* to 128 bytes, the longest line of any device */
} Counter;

/* The host zeroes these before each FilmWork. */
typedef struct FilmProgress {
    Counter issued; /* may overshoot */
    Counter finished;
    Counter queued_blocks;
} FilmProgress;

/* The host reads this back after each batch of rounds. The totals wrap. */
typedef struct Progress {
    FilmProgress films[FILM_COUNT];
    Counter generated, traced, shadowed;
    Counter
        shaded[SHADING_STAGE_COUNT]; /* STAGE_SHADE saves itself the count: it takes all the others leave */
} Progress;

/* Nothing bounds the time that a scene's rays take, and drivers reset a device whose launch runs long. So a
 * stage that traces rays pauses once it has done much more than the usual work. The stages after it then do
 * nothing, and a later round goes on from the pause instead of starting new paths. */
typedef struct Pause {
    uint32_t stage; /* 0 where there is no pause, since that stage traces nothing */
    uint32_t ray;   /* the first that has not been traced */
    uint32_t bank;
} Pause;

/* The pool is cut into partitions, each with its own queues. A GPU has one partition that all its threads
 * share. A CPU has many, each worked by one thread at a time, so that its cores never contend for a counter.
 */
typedef struct Partition {
    Counter survivors, ended, shadows, guessed, queued[QUEUE_COUNT]; /* the length of each queue */
    Counter next_ray, next_shadow;                         /* the first that no thread has taken yet */
    Counter slow_work;                                     /* of this round's long rays */
    uint32_t active;                                       /* paths in this round, the new ones last */
    uint32_t first_new[FILM_COUNT], new_count[FILM_COUNT]; /* which of each film's paths they are */
    uint32_t first_stage;                                  /* of this round */
    Pause pause;
    uint32_t padding[23]; /* to a whole Counter */
} Partition;

/* The control buffer is a Progress, then the partitions. */

typedef struct Launch {
    SceneData scene;
    FilmData film;
    FilmWork work[FILM_COUNT];
    uint32_t first_film; /* the film that new paths come from first; for a film's own kernels, that film */
    uint32_t pool_size, partition_size;
    uint32_t partition_limit; /* a partition takes no new path while it holds this many */
    uint32_t bank;            /* that holds this round's paths */
} Launch;
