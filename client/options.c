#include "client/options.h"

#include <string.h>

static const Field JOB_OPTIONS[] = {
    {"name", "NAME", &VALUE_NAME, offsetof(JobOptions, name),
     .help = "What the job is called. Left out, it is the scene's name"},
    {"priority", "N", &VALUE_COUNT, offsetof(JobOptions, priority), "50",
     .help = "From 0 to 100; higher goes first", 0, PRIORITY_MAX},
    {"tag", "TAG", &VALUE_TEXTS, offsetof(JobOptions, tags),
     .help = "Only workers with this tag may take it. May be repeated"},
    {"queue", NULL, &VALUE_FLAG, offsetof(JobOptions, queue),
     .help = "Submit it even if none of the farm's workers has the Blender or the denoiser that it needs"},
    {0},
};

static const Field FETCH_OPTIONS[] = {
    {"partial", NULL, &VALUE_FLAG, offsetof(FetchOptions, partial),
     .help = "Do not wait: write the frames as far as they have come"},
    {"raw", NULL, &VALUE_FLAG, offsetof(FetchOptions, raw),
     .help = "Write a denoised job's frames as they were rendered"},
    {0},
};

typedef struct Group {
    const Field *table; /* a row without help is not listed, and takes the place of a later one of its name */
    size_t offset;      /* of the struct that the table describes */
} Group;

#define AT(member) offsetof(SheafOptions, member)

static const Group GROUPS[SHEAF_OPTIONS_END] = {
    [SHEAF_OPTIONS_SHOTS] = {SHOT_OPTIONS, AT(plan)},
    [SHEAF_OPTIONS_IMPORT] = {SOURCE_OPTIONS, AT(plan.source)},
    [SHEAF_OPTIONS_SETTINGS] = {SETTINGS_TABLE, AT(plan.settings)},
    [SHEAF_OPTIONS_OUTPUT] = {OUTPUT_OPTIONS, AT(output)},
    [SHEAF_OPTIONS_LOOK] = {LOOK_TABLE, AT(output.encoding.look)},
    [SHEAF_OPTIONS_JOB] = {JOB_OPTIONS, AT(job)},
    [SHEAF_OPTIONS_FETCH] = {FETCH_OPTIONS, AT(fetch)},
    [SHEAF_OPTIONS_FARM] = {FARM_OPTIONS, AT(farm)},
    [SHEAF_OPTIONS_DEVICES] = {DEVICE_OPTIONS, AT(devices)},
};

static const Group *const FIRST_GROUP = GROUPS + SHEAF_OPTIONS_SHOTS;
static const Group *const GROUPS_END = GROUPS + SHEAF_OPTIONS_END;

bool sheaf_option_info(SheafOptionGroup group, size_t index, SheafOptionInfo *info) {
    if (group < SHEAF_OPTIONS_SHOTS || group >= SHEAF_OPTIONS_END)
        return false;
    for (const Field *field = GROUPS[group].table; field->name; field++)
        if (field->help && index-- == 0) {
            *info = (SheafOptionInfo){field->name,     field->help,   field->argument,
                                      field->fallback, field->letter, field->type == &VALUE_TEXTS};
            return true;
        }
    return false;
}

SheafOptions *sheaf_options_new(void) {
    SheafOptions *self = NEW(SheafOptions);
    for (const Group *group = FIRST_GROUP; group < GROUPS_END; group++)
        fields_set_defaults(group->table, (char *)self + group->offset);
    return self;
}

void sheaf_options_free(SheafOptions *self) {
    if (!self)
        return;
    for (const Group *group = FIRST_GROUP; group < GROUPS_END; group++)
        for (const Field *field = group->table; field->name; field++)
            if (field->type == &VALUE_TEXTS)
                free(((Strings *)((char *)self + group->offset + field->offset))->items);
    for (size_t i = 0; i < self->assignments.count; i++)
        free(self->assignments.items[i].value);
    for (size_t i = 0; i < self->scenes.count; i++)
        free(self->scenes.items[i]);
    free(self->assignments.items);
    free(self->scenes.items);
    free(self);
}

/* It parses into a copy, as a value that spans several members may be half set when it proves wrong. */
static bool assign(SheafOptions *self, const Group *group, const Field *field, const char *value,
                   Error *error) {
    SheafOptions changed = *self;
    char *kept = string_copy(value);
    if (!field_parse(field, kept, (char *)&changed + group->offset, error)) {
        free(kept);
        return false;
    }
    *self = changed;
    ARRAY_PUSH(&self->assignments, (Assignment){field->name, kept});
    return true;
}

bool sheaf_options_set(SheafOptions *self, const char *name, const char *value, SheafError *error) {
    for (const Group *group = FIRST_GROUP; group < GROUPS_END; group++) {
        const Field *field = fields_find(group->table, name);
        if (field)
            return assign(self, group, field, value, error);
    }
    return error_set(error, ERROR_INPUT, "unknown option '%.60s'", name);
}

bool sheaf_options_is_set(const SheafOptions *self, const char *name) {
    for (size_t i = 0; i < self->assignments.count; i++)
        if (strcmp(self->assignments.items[i].name, name) == 0)
            return true;
    return false;
}

void sheaf_options_add_scene(SheafOptions *self, const char *path) {
    ARRAY_PUSH(&self->scenes, string_copy(path));
}

bool sheaf_options_check_output(const SheafOptions *self, SheafError *error) {
    OutputOptions output = self->output;
    return output_settle(&output, error) &&
           (!self->fetch.partial || !output.movie ||
            error_set(error, ERROR_INPUT, "--partial writes images, not a movie"));
}

SheafOptions *options_copy(const SheafOptions *options) {
    SheafOptions *copy = sheaf_options_new();
    for (size_t i = 0; i < options->assignments.count; i++) {
        const Assignment *each = &options->assignments.items[i];
        sheaf_options_set(copy, each->name, each->value, &(Error){0}); /* it has passed once */
    }
    for (size_t i = 0; i < options->scenes.count; i++)
        sheaf_options_add_scene(copy, options->scenes.items[i]);
    return copy;
}
