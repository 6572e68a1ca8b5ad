#include "client/deliver/pattern.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* Three of the longest names and a number fit the 255 bytes that a file's name may have. */
enum { MAX_NAME_BYTES = 72, MAX_DIGITS = 20 };

static const char *const PLACEHOLDERS[] = {"{scene}", "{camera}", "{variant}", "{folder}"};

const char *shot_camera_label(const Shot *shot) {
    return shot->view.name[0] ? shot->view.name : shot->view.kind == VIEW_AUTOMATIC ? "auto" : "default";
}

const char *shot_variant_label(const Shot *shot) {
    return shot->variant[0] ? shot->variant : "default";
}

static void put_safe_name(FILE *path, const char *name) {
    name = *name ? name : "_";
    for (size_t i = 0; name[i] && (i < MAX_NAME_BYTES || (name[i] & 0xC0) == 0x80); i++) {
        bool is_outer_dot = name[i] == '.' && (i == 0 || !name[i + 1]);
        fputc(name[i] == '/' || name[i] == '\\' || is_outer_dot ? '_' : name[i], path);
    }
}

/* The length of the "####", "%04d" or "%d" that `text` begins with, or 0, as in "50%done" and "my%20dir". */
static size_t match_number(const char *text, int *digits) {
    if (*text == '#')
        return *digits = (int)strspn(text, "#");
    if (*text != '%')
        return 0;
    size_t length = strspn(text + 1, "0123456789");
    long width = length ? strtol(text + 1, NULL, 10) : 0;
    *digits = (int)width;
    if (text[1 + length] != 'd' || width > MAX_DIGITS)
        return 0;
    return (length ? text[1] == '0' : !isalpha((unsigned char)text[2])) ? length + 2 : 0;
}

/* The place in PLACEHOLDERS of the one that `text` begins with, or -1. */
static int match_placeholder(const char *text) {
    for (size_t i = 0; i < COUNT_OF(PLACEHOLDERS); i++)
        if (strncmp(text, PLACEHOLDERS[i], strlen(PLACEHOLDERS[i])) == 0)
            return (int)i;
    return -1;
}

/* A folder that is called "take #2" keeps its name: one # is a number only in the file's own name. */
static size_t match_number_in_path(const char *text, int *digits) {
    size_t length = match_number(text, digits);
    return length == 1 && strchr(text, '/') ? 0 : length;
}

char *pattern_path(const char *pattern, const Job *job, uint32_t index) {
    Frame frame = job_frame(job, index);
    const Series *series = job_series(job, index);
    const char *names[] = {series->name.text, shot_camera_label(&frame.shot), shot_variant_label(&frame.shot),
                           series->folder.text};
    char *text;
    size_t size;
    FILE *path = open_memstream(&text, &size);
    while (*pattern) {
        int digits, placeholder = match_placeholder(pattern);
        size_t length = match_number_in_path(pattern, &digits);
        if (length) {
            fprintf(path, "%s%0*d", frame.number < 0 ? "-" : "", digits, abs(frame.number));
            pattern += length;
        } else if (placeholder >= 0) {
            put_safe_name(path, names[placeholder]);
            pattern += strlen(PLACEHOLDERS[placeholder]);
        } else {
            fputc(*pattern++, path);
        }
    }
    fclose(path);
    return text;
}

static bool check_placeholders(const char *pattern, bool *has_number, Error *error) {
    for (const char *at = pattern; *at; at++) {
        int digits, letters = 0;
        *has_number |= match_number_in_path(at, &digits) > 0;
        while (*at == '{' && isalpha((unsigned char)at[1 + letters]))
            letters++;
        const char *end = letters && strchr(":}", at[1 + letters]) ? strchr(at, '}') : NULL;
        if (end && match_placeholder(at) < 0)
            return error_set(
                error, ERROR_INPUT,
                "%s: %.*s is not one of {scene}, {folder}, {camera} and {variant}; #### is the frame",
                pattern, (int)(end - at) + 1, at);
    }
    return true;
}

typedef struct Claim {
    char *path;
    uint32_t index;
} Claim;

static int compare_claims(const void *left, const void *right) {
    const Claim *a = left, *b = right;
    int order = strcmp(a->path, b->path);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

static bool refuse_collision(const char *pattern, const Job *job, const Claim *pair, Error *error) {
    Frame a = job_frame(job, pair[0].index), b = job_frame(job, pair[1].index);
    const char *missing = NULL;
    const Series *first = job_series(job, pair[0].index), *second = job_series(job, pair[1].index);
    if (strcmp(first->name.text, second->name.text) != 0)
        missing = PLACEHOLDERS[0];
    else if (strcmp(first->folder.text, second->folder.text) != 0)
        missing = PLACEHOLDERS[3];
    else if (strcmp(a.shot.view.name, b.shot.view.name) != 0)
        missing = PLACEHOLDERS[1];
    else if (strcmp(a.shot.variant, b.shot.variant) != 0)
        missing = PLACEHOLDERS[2];
    else if (a.number != b.number)
        missing = "####";
    if (missing && !strstr(pattern, missing))
        return error_set(error, ERROR_INPUT, "two frames would both be written to %s; put %s in the name",
                         pair->path, missing);
    return error_set(error, ERROR_INPUT, "two frames would both be written to %s, as their names are alike",
                     pair->path);
}

char *pattern_raw_path(const char *path) {
    const char *extension = strrchr(path, '.');
    return string_format("%.*s.raw%s", (int)(extension - path), path, extension);
}

bool pattern_check(const char *pattern, const Job *job, bool numbers_share, bool raw_too, Error *error) {
    bool has_number = false;
    if (!check_placeholders(pattern, &has_number, error))
        return false;
    if (has_number && numbers_share)
        return error_set(error, ERROR_INPUT, "%s: a movie holds all its frames, so its name takes no number",
                         pattern);
    ARRAY(Claim) claims = {0};
    for (uint32_t index = 0; index < job->frame_count;
         index += numbers_share ? job_series(job, index)->frames.count : 1)
        ARRAY_PUSH(&claims, (Claim){pattern_path(pattern, job, index), index});
    for (size_t i = raw_too ? claims.count : 0; i--;) {
        Claim raw = {pattern_raw_path(claims.items[i].path), claims.items[i].index};
        ARRAY_PUSH(&claims, raw);
    }
    if (claims.count)
        qsort(claims.items, claims.count, sizeof(Claim), compare_claims);
    bool distinct = true;
    for (size_t i = 1; i < claims.count && distinct; i++)
        if (strcmp(claims.items[i - 1].path, claims.items[i].path) == 0)
            distinct = refuse_collision(pattern, job, &claims.items[i - 1], error);
    for (size_t i = 0; i < claims.count; i++)
        free(claims.items[i].path);
    free(claims.items);
    return distinct;
}
