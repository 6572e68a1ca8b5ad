#include "worker/device_set.h"

#include <stdio.h>
#include <string.h>

#include "common/base/host_memory.h"
#include "common/base/log.h"
#include "worker/processors.h"

static bool has_version(const DeviceSet *self, const char *version) {
    for (size_t i = 0; i < self->blenders.count; i++)
        if (strcmp(self->blenders.items[i]->version, version) == 0)
            return true;
    return false;
}

void device_set_add_blender(DeviceSet *set, Blender *blender) {
    bool is_second = has_version(set, blender->version);
    if (!is_second && set->blenders.count < DEVICE_MAX_BLENDERS) {
        ARRAY_PUSH(&set->blenders, blender);
        return;
    }
    log_warning("%s is left out, as %s", blender->installation.program,
                is_second ? "a second Blender of its version" : "one Blender too many");
    blender_free(blender);
}

bool device_set_add_blenders(DeviceSet *set, const Probe *probe, bool required, Error *error) {
    const BlenderOptions *options = probe->options;
    for (size_t i = 0; i < options->programs.count; i++) {
        const char *program = options->programs.items[i];
        Blender *blender = blender_probe(program, probe, error);
        if (blender && !blender->sandboxed && !required)
            log_warning("%s runs without a sandbox: %s", program, blender->sandbox_error.message);
        if (blender)
            device_set_add_blender(set, blender);
        else if (required || (error->kind != ERROR_DEVICE && error->kind != ERROR_FAILED))
            return false;
        else
            log_warning("%s. It is not offered%s", error->message,
                        options->allow_unsandboxed ? "" : "; --allow-unsandboxed would run it without one");
    }
    return true;
}

const BlenderUse *worker_device_use(const WorkerDevice *device, const char *version) {
    for (size_t i = 0; i < device->uses.count; i++)
        if (strcmp(device->uses.items[i].blender->version, version) == 0)
            return &device->uses.items[i];
    return NULL;
}

static bool is_gpu(const WorkerDevice *device) {
    return device->info->type == DEVICE_GPU;
}

static bool is_same_device(const DeviceInfo *info, const Blender *blender, const CyclesDevice *cycles) {
    if (!cycles_device_is_gpu(blender, cycles))
        return info->type == DEVICE_CPU;
    bool has_addresses = *info->pci && *cycles->pci;
    return info->type == DEVICE_GPU &&
           (has_addresses ? strcasecmp(info->pci, cycles->pci) : strcmp(info->name, cycles->name)) == 0;
}

/* Until drop_unused, a device has a use for each Blender, in the Blenders' order, though it may be an empty
 * one. */
static WorkerDevice *add_device(DeviceSet *self, const DeviceInfo *info, bool kernels) {
    WorkerDevice device = {info, kernels, .uses.count = self->blenders.count};
    for (size_t i = 0; i < self->blenders.count; i++)
        device.uses.items[i].blender = self->blenders.items[i];
    ARRAY_PUSH(self, device);
    return &self->items[self->count - 1];
}

/* Cycles does not say how much memory a GPU has. */
static WorkerDevice *add_cycles_device(DeviceSet *self, const Blender *blender, const CyclesDevice *cycles) {
    DeviceInfo *info = NEW(DeviceInfo);
    *info = cycles_device_is_gpu(blender, cycles) ? (DeviceInfo){.type = DEVICE_GPU}
                                                  : (DeviceInfo){.type = DEVICE_CPU,
                                                                 .compute_units = processors_allowed(),
                                                                 .memory = host_memory().total.bytes,
                                                                 .shares_host_memory = true};
    info->index = self->count;
    snprintf(info->name, sizeof info->name, "%s", cycles->name);
    snprintf(info->platform, sizeof info->platform, "Cycles %s", cycles->backend);
    snprintf(info->pci, sizeof info->pci, "%s", cycles->pci);
    ARRAY_PUSH(&self->own_infos, info);
    return add_device(self, info, false);
}

static void match_devices(DeviceSet *self, size_t blender_index) {
    const Blender *blender = self->blenders.items[blender_index];
    for (size_t i = 0; i < blender->devices.count; i++) {
        const CyclesDevice *cycles = &blender->devices.items[i];
        WorkerDevice *device = NULL;
        for (size_t j = 0; j < self->count && !device; j++)
            if (!self->items[j].uses.items[blender_index].cycles &&
                is_same_device(self->items[j].info, blender, cycles))
                device = &self->items[j];
        if (!device)
            device = add_cycles_device(self, blender, cycles);
        device->uses.items[blender_index].cycles = cycles;
    }
}

static void list_all(DeviceSet *self) {
    DeviceList opencl = {0};
    devices_select("all", &opencl, &(Error){0});
    for (size_t i = 0; i < opencl.count; i++)
        add_device(self, opencl.items[i], true);
    free(opencl.items);
    for (size_t i = 0; i < self->blenders.count; i++)
        match_devices(self, i);
}

/* Keeps the devices that are named, in the order of their naming. */
static bool keep_named(DeviceSet *self, const char *selection, Error *error) {
    char *words = string_copy(selection), *rest = words;
    size_t kept = 0;
    bool known = true;
    for (const char *word; known && (word = strsep(&rest, ","));) {
        known = false;
        for (size_t i = 0; i < self->count; i++) {
            WorkerDevice device = self->items[i];
            if (!device_matches(device.info, word))
                continue;
            known = true;
            if (i < kept)
                continue;
            memmove(self->items + kept + 1, self->items + kept, (i - kept) * sizeof device);
            self->items[kept++] = device;
        }
        if (!known)
            devices_fail_to_match(word, error);
    }
    free(words);
    self->count = kept;
    return known;
}

static const WorkerDevice *find_first_gpu(const DeviceSet *self) {
    for (size_t i = 0; i < self->count; i++)
        if (is_gpu(&self->items[i]))
            return &self->items[i];
    return NULL;
}

static void warn_of_unused_gpu(const DeviceSet *self) {
    const WorkerDevice *gpu = find_first_gpu(self);
    for (size_t i = 0; gpu && i < self->blenders.count; i++)
        if (self->blenders.items[i]->devices.count == 1)
            log_warning("Cycles renders on the CPU, since Blender %s does not find %s",
                        self->blenders.items[i]->version, gpu->info->name);
}

static void choose_defaults(DeviceSet *self, bool kernels) {
    warn_of_unused_gpu(self);
    DeviceList chosen = {0};
    if (kernels)
        devices_select(NULL, &chosen, &(Error){0});
    for (WorkerDevice *device = self->items; device < self->items + self->count; device++) {
        device->kernels = false;
        for (size_t i = 0; i < chosen.count; i++)
            device->kernels |= chosen.items[i] == device->info;
        for (size_t i = 0; i < device->uses.count && !is_gpu(device); i++)
            if (device->uses.items[i].blender->devices.count > 1)
                device->uses.items[i].cycles = NULL;
    }
    free(chosen.items);
}

/* EEVEE cannot be told which GPU to draw on, so it has several only where a sandbox can show it one at a
 * time. The CPU, through Mesa, is for a worker with none. */
static void choose_for_eevee(DeviceSet *self) {
    const WorkerDevice *first_gpu = find_first_gpu(self);
    for (WorkerDevice *device = self->items; device < self->items + self->count; device++)
        for (size_t i = 0; i < device->uses.count; i++) {
            BlenderUse *use = &device->uses.items[i];
            bool can_be_shown_alone = use->blender->sandboxed && *device->info->pci;
            use->eevee = use->blender->eevee && (is_gpu(device) ? device == first_gpu || can_be_shown_alone
                                                                : !first_gpu && use->cycles);
        }
}

static void drop_unused(DeviceSet *self, bool kernels) {
    size_t kept = 0;
    for (size_t i = 0; i < self->count; i++) {
        WorkerDevice device = self->items[i];
        device.kernels &= kernels;
        device.uses.count = 0;
        for (size_t j = 0; j < self->items[i].uses.count; j++)
            if (device.uses.items[j].cycles || device.uses.items[j].eevee)
                device.uses.items[device.uses.count++] = device.uses.items[j];
        if (device.kernels || device.uses.count)
            self->items[kept++] = device;
    }
    self->count = kept;
}

bool device_set_select(DeviceSet *set, const char *selection, bool kernels, Error *error) {
    list_all(set);
    if (!set->count)
        return devices_fail_to_match("", error);
    if (!selection)
        choose_defaults(set, kernels);
    else if (!keep_named(set, selection, error))
        return false;
    choose_for_eevee(set);
    drop_unused(set, kernels);
    return set->count || error_set(error, ERROR_INPUT, "Blender finds no device that is '%s'", selection);
}

void device_set_clear(DeviceSet *set) {
    for (size_t i = 0; i < set->blenders.count; i++)
        blender_free(set->blenders.items[i]);
    for (size_t i = 0; i < set->own_infos.count; i++)
        free(set->own_infos.items[i]);
    free(set->items);
    free(set->blenders.items);
    free(set->own_infos.items);
    *set = (DeviceSet){0};
}
