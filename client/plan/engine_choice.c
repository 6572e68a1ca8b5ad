#include "client/plan/engine_choice.h"

#include <stdio.h>
#include <string.h>

#include "common/base/log.h"
#include "common/base/text.h"

/* Enough to show what kind of thing it was, without burying the messages around it. */
enum { REASONS_LOGGED = 3 };

static const char *const TITLES[] = {
    [ENGINE_SHEAF] = "Sheaf's engine", [ENGINE_CYCLES] = "Cycles", [ENGINE_EEVEE] = "EEVEE"};

static bool check_suits_other_format(const Source *source, const SourceOptions *options, Error *error) {
    if (engine_is_blender(options->engine))
        return error_set(error, ERROR_INPUT, "--engine %s renders only .blend files; leave it out",
                         engine_name(options->engine));
    if (options->scene && !source->bundle->summary->scenes.count)
        return error_set(error, ERROR_INPUT, "--scene is only for a .blend, a glTF file or an archive");
    return !options->view_layer || error_set(error, ERROR_INPUT, "--view-layer is only for a .blend");
}

/* Even a file that will go to Cycles is first opened with `auto`, which finds whether it needs EEVEE. */
Source *engine_open_source(const char *path, const SourceOptions *options, bool all_to_cycles, Error *error) {
    Source *source = source_open(path, options, error);
    if (source && !source->blend && !check_suits_other_format(source, options, error)) {
        error_prefix(error, "%s", path);
        source_free(source);
        return NULL;
    }
    if (!source || !source->blend || source->engine != ENGINE_SHEAF || !all_to_cycles)
        return source;
    source_free(source);
    SourceOptions for_cycles = *options;
    for_cycles.engine = ENGINE_CYCLES;
    return source_open(path, &for_cycles, error);
}

bool engine_choice_admit(EngineChoice *choice, const char *path, const Source *source, Error *error) {
    if (!choice->first_path) {
        choice->first_path = path;
        choice->engine = source->engine;
    }
    if (!source->blend && !choice->first_other_format)
        choice->first_other_format = path;
    if (source->engine == choice->engine)
        return true;
    bool has_eevee = source->engine == ENGINE_EEVEE || choice->engine == ENGINE_EEVEE;
    choice->cycles_would_do = !has_eevee && !choice->first_other_format;
    const char *earlier =
        source->blend && choice->first_other_format ? choice->first_other_format : choice->first_path;
    return error_set(error, ERROR_INPUT,
                     "one engine renders a job, but %s needs %s and %s needs %s: make two jobs of them, or "
                     "choose one with --engine",
                     earlier, TITLES[choice->engine], path, TITLES[source->engine]);
}

static void add_line(Names *lines, size_t *count, const char *label, const char *kind, const char *text) {
    if (++*count > JOB_MAX_ENGINE_LINES)
        return;
    Name line;
    memset(&line, 0, sizeof line);
    snprintf(line.text, sizeof line.text, "%.60s%s%s%s", label ? label : "", label ? ": " : "", kind, text);
    text_make_printable(line.text);
    ARRAY_PUSH(lines, line);
}

void engine_choice_record(EngineChoice *choice, Job *job, const char *label, const Source *source) {
    const BlendFacts *blend = source->blend;
    job->settings.engine = source->engine;
    if (!blend)
        return;
    choice->composites |= blend->composites;
    bool is_blender = engine_is_blender(source->engine);
    if (is_blender || blend->composites)
        job->settings.blender =
            (BlenderNeeds){blend->version, job->settings.blender.scripts || blend->needs_scripts};
    if (blend->engine_note)
        add_line(&job->engine_notes, &choice->notes, label, "", blend->engine_note);
    for (size_t i = 0; i < blend->findings.count; i++)
        if (!is_blender)
            add_line(&job->engine_notes, &choice->notes, label, ENGINE_LOSS, blend->findings.items[i]);
        else
            add_line(&job->engine_reasons, &choice->reasons, label, "", blend->findings.items[i]);
}

static void count_the_rest(Names *lines, size_t count) {
    if (count > lines->count)
        snprintf(lines->items[lines->count - 1].text, NAME_SIZE, "and %zu more", count - lines->count + 1);
}

void engine_choice_finish(const EngineChoice *choice, Job *job, bool has_blend) {
    count_the_rest(&job->engine_reasons, choice->reasons);
    count_the_rest(&job->engine_notes, choice->notes);
    if (has_blend)
        log_info("Rendering with %s%s%s", TITLES[job->settings.engine],
                 choice->composites ? ", and compositing with Blender" : "",
                 choice->reasons ? ", since Sheaf's engine would not match Blender:" : ".");
    for (size_t i = 0; i < choice->reasons && i < REASONS_LOGGED; i++)
        log_info("  %s", job->engine_reasons.items[i].text);
    if (choice->reasons > REASONS_LOGGED)
        log_info("  and %zu more, which 'sheaf info' lists", choice->reasons - REASONS_LOGGED);
}

static void tell_of_loss(Job *job, const char *loss) {
    add_line(&job->engine_notes, &(size_t){job->engine_notes.count}, NULL, ENGINE_LOSS, loss);
    log_warning(ENGINE_LOSS "%s", loss);
}

void engine_drop_denoiser(Job *job) {
    job->settings.denoise = false;
    tell_of_loss(job, "the picture is not denoised, for want of Open Image Denoise");
}

void engine_drop_compositor(Job *job) {
    for (size_t i = 0; i < job->series.count; i++)
        job->series.items[i].compositing = (Compositing){0};
    job->composited_series = 0;
    tell_of_loss(job, "the picture is not composited and has no passes, for want of Blender");
}
