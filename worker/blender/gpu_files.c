#include "worker/blender/gpu_files.h"

#include <stdio.h>
#include <string.h>

/* /dev/dxg is every GPU under Windows' subsystem for Linux. */
#define DEVICE_FILES "{nvidia*,kfd,dri/renderD*,dxg}"
#define NVIDIA_CARDS "/proc/driver/nvidia/gpus"

typedef struct Address {
    char text[16]; /* empty where it is not known */
} Address;

static Address address_at(const char *text) {
    Address address;
    snprintf(address.text, sizeof address.text, "%.*s", (int)strcspn(text, "."), text);
    return address;
}

static Address address_of_render_node(const char *name) {
    char *link = string_format("/sys/class/drm/%s/device", name), *card = realpath(link, NULL);
    Address address = address_at(card ? strrchr(card, '/') + 1 : "");
    free(card);
    free(link);
    return address;
}

static bool has_minor_number(const char *information, const char *number) {
    FILE *file = fopen(information, "re");
    char line[256], minor[16];
    bool has = false;
    while (file && !has && fgets(line, sizeof line, file))
        has = sscanf(line, "Device Minor: %15s", minor) == 1 && strcmp(minor, number) == 0;
    if (file)
        fclose(file);
    return has;
}

static Address address_of_nvidia_node(const char *number) {
    Paths cards = {0};
    Address address = {0};
    paths_add_matches(&cards, NVIDIA_CARDS, "*/information");
    for (size_t i = 0; i < cards.count; i++)
        if (has_minor_number(cards.items[i], number))
            address = address_at(cards.items[i] + strlen(NVIDIA_CARDS "/"));
    paths_clear(&cards);
    return address;
}

static Address address_of(const char *path) {
    const char *name = strrchr(path, '/') + 1;
    return strncmp(name, "nvidia", strlen("nvidia")) == 0 ? address_of_nvidia_node(name + strlen("nvidia"))
                                                          : address_of_render_node(name);
}

Paths gpu_device_files(const char *only) {
    Paths all = {0}, kept = {0};
    paths_add_matches(&all, "/dev", DEVICE_FILES);
    if (!only || !*only)
        return all;
    bool found = false;
    for (size_t i = 0; i < all.count; i++) {
        Address address = address_of(all.items[i]);
        bool is_own = strcmp(address.text, only) == 0;
        found |= is_own;
        if (is_own || !*address.text)
            ARRAY_PUSH(&kept, string_copy(all.items[i]));
    }
    /* In a virtual machine the drivers may know a card by another address than the kernel does. */
    paths_clear(found ? &all : &kept);
    return found ? kept : all;
}
