#include "client/import/mesh/materials.h"

#include "client/import/mesh/textures.h"

typedef struct Entry {
    bool is_made;
    WornMaterial worn;
} Entry;

struct Materials {
    const Model *model;
    TextureSearch *search;
    NodeWriter *writer;
    Textures *textures;
    Entry (*entries)[WEARER_KINDS]; /* for each surface */
};

/* A material in the making. */
typedef struct Draft {
    Textures *textures;
    const Surface *surface;
    FoundMap maps[MAP_KIND_COUNT];
    MaterialNode node;
    Error *error;
} Draft;

Materials *materials_new(const Model *model, Source *source, NodeWriter *writer) {
    Materials *materials = NEW(Materials);
    *materials = (Materials){model, source->textures, writer, textures_new(writer, source->bundle),
                             memory_new(model->surfaces.count, sizeof *materials->entries)};
    return materials;
}

void materials_free(Materials *materials) {
    textures_free(materials->textures);
    free(materials->entries);
    free(materials);
}

static bool find_maps(Draft *draft, TextureSearch *search, const char *user) {
    for (MapKind kind = 0; kind < MAP_KIND_COUNT; kind++) {
        FoundMap *found = &draft->maps[kind];
        found->map = &draft->surface->maps[kind];
        TextureName name = {found->map->name, draft->surface->holder, user};
        if (name.spelling && !texture_search_read(search, name, &found->file, draft->error))
            return false;
    }
    return true;
}

static bool add_packed(Draft *draft, uint32_t input, const ChannelSource sources[4]) {
    TextureNode texture;
    if (!sources[0].from.file && !sources[1].from.file && !sources[2].from.file && !sources[3].from.file)
        return true;
    if (!textures_pack(draft->textures, sources, &texture, draft->error))
        return false;
    texture.input = input;
    ARRAY_PUSH(&draft->node.textures, texture);
    return true;
}

static bool add_whole(Draft *draft, uint32_t input, FoundMap map, bool is_colour) {
    return add_packed(
        draft, input,
        (ChannelSource[]){
            {map, 0, is_colour}, {map, 1, is_colour}, {map, 2, is_colour}, {map, 3, is_colour}});
}

static ChannelSource single_channel(FoundMap found, int unless_stated) {
    return (ChannelSource){found, found.map->channel == CHANNEL_UNSTATED ? unless_stated : found.map->channel,
                           false};
}

static void set_grey(float *colour, float grey) {
    colour[0] = colour[1] = colour[2] = grey;
}

/* Spares the decoding of a scan's photographs, which are vast and have no alpha. */
static bool is_jpeg(const SceneFile *file) {
    return file->bytes.size >= 2 && memcmp(file->bytes.data, "\xff\xd8", 2) == 0;
}

/* An opacity map is read by its alpha if it has any, and else by its grey. But one that is also the colour
 * map was linked for its alpha, even if that is 1 throughout. With no opacity map, the colour map's alpha
 * serves, unless it would hide the whole surface: such a channel was never painted. */
static bool choose_alpha(Draft *draft, ChannelSource *alpha, bool *varies) {
    FoundMap colour = draft->maps[MAP_COLOUR], opacity = draft->maps[MAP_OPACITY];
    FoundMap mask = opacity.file ? opacity : colour;
    ImageTraits traits = {0};
    bool counts = opacity.file || (colour.file && !draft->surface->ignores_map_alpha);
    if (counts && !is_jpeg(mask.file) && !textures_inspect(draft->textures, mask, &traits, draft->error))
        return false;
    if (!opacity.file) {
        *alpha = (ChannelSource){colour, 3, true};
        *varies = traits.has_alpha && !traits.is_clear;
        if (!*varies && draft->node.base_colour[3] < 1 && (traits.is_clear || !counts))
            alpha->from.file = NULL;
        return true;
    }
    *alpha = single_channel(opacity, traits.has_alpha || opacity.file == colour.file ? 3 : 0);
    *varies = traits.has_alpha || alpha->channel != 3 || opacity.map->base + opacity.map->gain < 1;
    return true;
}

static bool add_colour(Draft *draft) {
    FoundMap colour = draft->maps[MAP_COLOUR];
    ChannelSource sources[4] = {{colour, 0, true}, {colour, 1, true}, {colour, 2, true}};
    bool alpha_varies;
    if (!choose_alpha(draft, &sources[3], &alpha_varies))
        return false;
    if (colour.file)
        set_grey(draft->node.base_colour, 1);
    if (alpha_varies || draft->node.base_colour[3] < 1)
        draft->node.alpha_mode = ALPHA_BLEND;
    return add_packed(draft, TEXTURE_BASE_COLOUR, sources);
}

static bool add_gloss(Draft *draft) {
    FoundMap roughness = draft->maps[MAP_ROUGHNESS], metallic = draft->maps[MAP_METALLIC];
    if (roughness.file)
        draft->node.roughness = 1;
    if (metallic.file)
        draft->node.metallic = 1;
    if (draft->maps[MAP_SPECULAR].file)
        draft->node.specular = 1;
    return add_packed(draft, TEXTURE_METALLIC_ROUGHNESS,
                      (ChannelSource[4]){[1] = single_channel(roughness, 0), single_channel(metallic, 0)}) &&
           add_whole(draft, TEXTURE_SPECULAR_COLOUR, draft->maps[MAP_SPECULAR], true);
}

/* Writers leave the factor of such a map black, or leave it out. Without its missing map, a material that
 * glows in a few places would glow all over. */
static bool add_glow(Draft *draft, MapKind kind, uint32_t input, float *factor) {
    FoundMap found = draft->maps[kind];
    if (found.map->name && !found.file)
        set_grey(factor, 0);
    else if (found.file && factor[0] + factor[1] + factor[2] == 0)
        set_grey(factor, 1);
    return add_whole(draft, input, found, true);
}

static bool add_normals(Draft *draft) {
    FoundMap found = draft->maps[draft->maps[MAP_NORMAL].file ? MAP_NORMAL : MAP_BUMP];
    ImageTraits traits = {.is_normal_map = draft->maps[MAP_NORMAL].file};
    if (!found.file)
        return true;
    if (!traits.is_normal_map && !textures_inspect(draft->textures, found, &traits, draft->error))
        return false;
    draft->node.normal_scale = (float)found.map->bump;
    if (traits.is_normal_map)
        return add_whole(draft, TEXTURE_NORMAL, found, false);
    TextureNode texture;
    if (!textures_from_heights(draft->textures, single_channel(found, CHANNEL_LUMINANCE), &texture,
                               draft->error))
        return false;
    texture.input = TEXTURE_NORMAL;
    ARRAY_PUSH(&draft->node.textures, texture);
    return true;
}

/* A scan often has vertex colours beside its texture, as a coarser copy of it, so only one of the two is
 * used. */
static bool choose_vertex_colours(Draft *draft, unsigned wearer) {
    if (wearer & WEARER_HAS_COLOURS_ONLY)
        draft->maps[MAP_COLOUR].file = NULL;
    if (!(wearer & WEARER_HAS_COLOURS) || draft->maps[MAP_COLOUR].file)
        return false;
    if (!draft->surface->has_colour)
        set_grey(draft->node.base_colour, 1);
    return true;
}

static bool make_material(Materials *materials, const Surface *surface, unsigned wearer, WornMaterial *worn,
                          Error *error) {
    Draft draft = {materials->textures, surface, .node = surface->material, .error = error};
    MaterialNode *node = &draft.node;
    node->double_sided = !(wearer & WEARER_HAS_TWIN); /* these formats promise no winding */
    /* Only a PLY file's surfaces have maps and no name. */
    char *user = node->name ? string_format("material \"%s\"", node->name) : string_copy("TextureFile");
    bool made = find_maps(&draft, materials->search, user);
    worn->reads_colours = made && choose_vertex_colours(&draft, wearer);
    made = made && ((add_colour(&draft) && add_gloss(&draft) && add_normals(&draft) &&
                     add_glow(&draft, MAP_EMISSION, TEXTURE_EMISSION, node->emission) &&
                     add_glow(&draft, MAP_SHEEN, TEXTURE_SHEEN_COLOUR, node->sheen_colour)) ||
                    error_prefix(error, "%s", user));
    worn->reads_uvs = node->textures.count;
    if (made)
        worn->index = node_writer_add(materials->writer, NODE_TYPE(Material), node);
    free(node->textures.items);
    free(user);
    return made;
}

bool materials_wear(Materials *materials, uint32_t surface, unsigned wearer, WornMaterial *worn,
                    Error *error) {
    Entry *entry = &materials->entries[surface][wearer];
    if (!entry->is_made)
        entry->is_made =
            make_material(materials, &materials->model->surfaces.items[surface], wearer, &entry->worn, error);
    *worn = entry->worn;
    return entry->is_made;
}
