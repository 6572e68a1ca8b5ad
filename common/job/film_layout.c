#include "common/job/film_layout.h"

#define BRACED(...) \
    { __VA_ARGS__ }
#define ROW(id, name, components, combination, precision, exr_names) \
    {components, combination, precision, BRACED exr_names},
const AovRow AOV_ROWS[AOV_COUNT] = {AOV_TABLE(ROW)};

#define CHECK_ROW(id, name, components, combination, precision, exr_names)                    \
    _Static_assert(sizeof((const char *[])BRACED exr_names) == (components) * sizeof(char *), \
                   #name " names each of its components");
AOV_TABLE(CHECK_ROW)

FilmLayout film_layout(const Settings *settings) {
    Region region =
        settings->region.width ? settings->region : (Region){0, 0, settings->width, settings->height};
    FilmLayout layout = {region, region.x / BLOCK_SIDE, region.y / BLOCK_SIDE, .channels = RGBA_CHANNELS};
    layout.columns = (region.x + region.width + BLOCK_SIDE - 1) / BLOCK_SIDE - layout.block_x;
    layout.rows = (region.y + region.height + BLOCK_SIDE - 1) / BLOCK_SIDE - layout.block_y;
    bool has_guides = settings->denoise && !engine_is_blender(settings->engine);
    uint32_t wanted = settings->aovs | settings->compositing.passes << FIRST_RENDER_PASS |
                      (has_guides ? AOV_BIT(AOV_ALBEDO) | AOV_BIT(AOV_NORMAL) : 0);
    for (Aov aov = 0; aov < AOV_COUNT; aov++) {
        if (wanted & AOV_BIT(aov)) {
            layout.aovs[aov] = layout.channels;
            layout.channels += AOV_ROWS[aov].components;
        }
    }
    return layout;
}

FilmLayout film_without_render_passes(FilmLayout layout) {
    for (Aov aov = (Aov)FIRST_RENDER_PASS; aov < AOV_COUNT; aov++) {
        layout.channels -= layout.aovs[aov] ? AOV_ROWS[aov].components : 0;
        layout.aovs[aov] = 0;
    }
    return layout;
}

AovCombination film_combination(const FilmLayout *layout, uint32_t channel) {
    for (Aov aov = 0; aov < AOV_COUNT; aov++) {
        uint32_t first = layout->aovs[aov];
        if (first && channel >= first && channel < first + AOV_ROWS[aov].components)
            return AOV_ROWS[aov].combination;
    }
    return COMBINE_MEAN;
}
