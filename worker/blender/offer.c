#include "worker/blender/offer.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>

#include "common/base/text.h"
#include "worker/blender/process.h"
#include "worker/cache_folder.h"

#define OFFER_MARK "SHEAF_OFFER "

static const BlenderVersion OLDEST = {3, 4};

char *blender_cache_folder(const char *cache_folder) {
    return string_format("%s/blender", cache_folder);
}

Probe probe_for(const BlenderOptions *options, const char *cache_folder, const char *selection) {
    return (Probe){options, cache_folder, .gpus = !selection || strcmp(selection, "cpu") != 0, .eevee = true};
}

static void read_text(const json_t *object, const char *key, char *text, size_t size) {
    const char *value = json_string_value(json_object_get(object, key));
    snprintf(text, size, "%s", value ? value : "");
    text_make_printable(text);
}

static bool read_offer(Blender *self, const char *line) {
    json_t *offer = json_loads(line, 0, NULL);
    const json_t *devices = json_object_get(offer, "devices");
    read_text(offer, "full_version", self->version, sizeof self->version);
    self->eevee = json_is_true(json_object_get(offer, "eevee"));
    self->devices.count = 0;
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *entry = json_array_get(devices, i);
        CyclesDevice device;
        read_text(entry, "id", device.id, sizeof device.id);
        read_text(entry, "name", device.name, sizeof device.name);
        read_text(entry, "backend", device.backend, sizeof device.backend);
        read_text(entry, "pci", device.pci, sizeof device.pci);
        ARRAY_PUSH(&self->devices, device);
    }
    json_decref(offer);
    return self->devices.count && blender_version_of(self->version).major;
}

/* A Blender that cannot draw crashes when it tries EEVEE, after it has made its offer for Cycles. */
static bool ask(Blender *self, const Probe *probe, const Workspace *workspace, Error *error) {
    Launch launch = {
        .sandbox = {&self->installation, .gpus = probe->gpus},
        .sandboxed = self->sandboxed,
        .workspace = workspace,
        .command = (const char *[]){"offer", probe->eevee ? "eevee" : NULL, NULL},
        .mark = OFFER_MARK,
        .supervisor = probe->options->supervisor,
    };
    BlenderProcess *process = process_start(&launch, error);
    if (!process)
        return false;
    if (process_finish(process, error))
        error_set(error, ERROR_FAILED, "it is neither Blender nor a Python that has bpy");
    bool offered = error->kind == ERROR_FAILED && read_offer(self, process_marked_line(process));
    process_free(process);
    return offered;
}

/* Bubblewrap's complaints begin with its name. */
static void explain_sandbox_error(const Installation *installation, Error *error) {
    const Error cause = *error;
    const char *complaint = strstr(cause.message, "bwrap: ");
    if (complaint)
        error_set(error, ERROR_DEVICE, "no sandbox can be made (%s)", complaint);
    else if (cause.kind == ERROR_DEVICE)
        error_set(error, ERROR_DEVICE, "no sandbox can be made with bubblewrap (%s)", cause.message);
    else if (installation_is_wrapper(installation))
        error_set(
            error, ERROR_INPUT,
            "it is a wrapper, which cannot reach Blender from within a sandbox: name the program that it "
            "starts, which for a snap is /snap/blender/current/blender (%s)",
            cause.message);
    else
        error_set(error, ERROR_DEVICE, "it does not start in a sandbox (%s)", cause.message);
}

static bool ask_in_sandbox_if_possible(Blender *self, const Probe *probe, const Workspace *workspace,
                                       Error *error) {
    self->sandboxed = true;
    if (ask(self, probe, workspace, error))
        return true;
    if (error->kind != ERROR_FAILED && error->kind != ERROR_DEVICE)
        return false;
    explain_sandbox_error(&self->installation, error);
    self->sandbox_error = *error;
    self->sandboxed = false;
    return probe->options->allow_unsandboxed && ask(self, probe, workspace, error);
}

static bool check_version(const Blender *self, Error *error) {
    BlenderVersion version = blender_version_of(self->version);
    return version.major > OLDEST.major || (version.major == OLDEST.major && version.minor >= OLDEST.minor) ||
           error_set(error, ERROR_INPUT, "it is Blender %s, and Sheaf needs %s or later", self->version,
                     blender_version_text(OLDEST).text);
}

static bool try_out(Blender *self, const Probe *probe, Error *error) {
    char *folder = blender_cache_folder(probe->cache_folder);
    Workspace *workspace = NULL;
    if (cache_folder_make_private(folder, error)) {
        workspace_sweep(folder);
        workspace = workspace_new(folder, error);
    }
    bool works =
        workspace && ask_in_sandbox_if_possible(self, probe, workspace, error) && check_version(self, error);
    workspace_free(workspace);
    free(folder);
    return works || error_prefix(error, "%s", self->installation.program);
}

Blender *blender_probe(const char *program, const Probe *probe, Error *error) {
    Blender *self = NEW(Blender);
    if (installation_find(program, &self->installation, error) && try_out(self, probe, error))
        return self;
    blender_free(self);
    return NULL;
}

void blender_free(Blender *blender) {
    installation_clear(&blender->installation);
    free(blender->devices.items);
    free(blender);
}
