/* Seeded properties of the message parser. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "common/net/message.h"

#define LITERAL(text) ((Bytes){(const uint8_t *)(text), sizeof(text) - 1})
#define ENVELOPE "\xA8protocol\x02\xA4type"

static unsigned seed = 1;

/* Lists are made here, and last until the next message is. */
static _Alignas(max_align_t) uint8_t arena[1 << 16];
static size_t arena_used;

static void *arena_take(size_t size) {
    void *memory = arena + arena_used;
    arena_used += (size + 15) / 16 * 16;
    assert_true(arena_used <= sizeof arena);
    return memory;
}

/* Of any width, since msgpack has a form for each. */
static WireU64 random_U64(void) {
    uint64_t bits = 0;
    for (int i = 0; i < 3; i++)
        bits = bits << 31 ^ rand_r(&seed);
    return bits >> rand_r(&seed) % 64;
}

static WireU32 random_U32(void) {
    return (uint32_t)random_U64();
}

static WireBOOL random_BOOL(void) {
    return rand_r(&seed) % 2;
}

static WireF64 random_F64(void) {
    return (double)random_U64() / 7 - 1e3;
}

static WireTEXT random_TEXT(void) {
    static const char *const TEXTS[] = {"", "a", "größe 絵", "'; DROP TABLE jobs; --",
                                        "a text that is too long for msgpack's shortest form"};
    return TEXTS[rand_r(&seed) % COUNT_OF(TEXTS)];
}

static WireBYTES random_BYTES(void) {
    size_t size = rand_r(&seed) % 8 ? rand_r(&seed) % 8 : 300;
    uint8_t *data = arena_take(size);
    for (size_t i = 0; i < size; i++)
        data[i] = rand_r(&seed);
    return (Bytes){data, size};
}

static WireHASH random_HASH(void) {
    return hash_of(&(uint64_t){random_U64()}, sizeof(uint64_t));
}

#define same_value(a, b) assert_memory_equal(&(a), &(b), sizeof(a))
#define same_BOOL same_value
#define same_U32 same_value
#define same_U64 same_value
#define same_F64 same_value
#define same_HASH same_value
#define same_TEXT assert_string_equal
#define same_BYTES(a, b) assert_true((a).size == (b).size && memcmp((a).data, (b).data, (a).size) == 0)

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FILL_FIELD(kind, name) self->name = random_##kind();
#define FILL_LIST(Record, name)                                       \
    self->name.count = rand_r(&seed) % 4;                             \
    self->name.items = arena_take(self->name.count * sizeof(Record)); \
    for (size_t i = 0; i < self->name.count; i++)                     \
        fill_##Record((Record *)&self->name.items[i]);
#define SAME_FIELD(kind, name) same_##kind(a->name, b->name);
#define SAME_LIST(Record, name)                     \
    assert_int_equal(a->name.count, b->name.count); \
    for (size_t i = 0; i < a->name.count; i++)      \
        same_##Record(&a->name.items[i], &b->name.items[i]);
#define RECORD_FUNCTIONS(Type, FIELDS)                      \
    static void fill_##Type(Type *self) {                   \
        (void)self;                                         \
        FIELDS(FILL_FIELD, FILL_LIST)                       \
    }                                                       \
    static void same_##Type(const Type *a, const Type *b) { \
        (void)a, (void)b;                                   \
        FIELDS(SAME_FIELD, SAME_LIST)                       \
    }
#define BODY_FUNCTIONS(NAME, member, Type, senders, FIELDS) RECORD_FUNCTIONS(Type, FIELDS)
#define FILL_BODY(NAME, member, Type, senders, FIELDS) \
    if (message.type == MESSAGE_##NAME)                \
        fill_##Type(&message.member);
#define SAME_BODY(NAME, member, Type, senders, FIELDS) \
    if (a->type == MESSAGE_##NAME)                     \
        same_##Type(&a->member, &b->member);
/* NOLINTEND(bugprone-macro-parentheses) */

RECORDS(RECORD_FUNCTIONS)
MESSAGES(BODY_FUNCTIONS)

static Message random_message(unsigned round) {
    Message message = {.type = round % MESSAGE_UNKNOWN, .request = random_U64()};
    arena_used = 0;
    MESSAGES(FILL_BODY)
    return message;
}

static void assert_same(const Message *a, const Message *b) {
    assert_int_equal(a->type, b->type);
    assert_int_equal(a->request, b->request);
    MESSAGES(SAME_BODY)
}

static void assert_survives_the_wire(const Message *message) {
    Message *copy = message_copy(message);
    assert_non_null(copy);
    assert_same(message, copy);
    message_free(copy);
}

static Error refusal_of(Bytes bytes) {
    Error error = {0};
    assert_null(message_decode(bytes, &error));
    return error;
}

static void any_message_arrives_as_it_was_sent(void **state) {
    (void)state;
    for (unsigned round = 0; round < 100 * MESSAGE_UNKNOWN; round++) {
        Message message = random_message(round);
        assert_survives_the_wire(&message);
    }
}

static void any_message_cut_short_or_run_on_is_refused(void **state) {
    (void)state;
    for (unsigned round = 0; round < 3 * MESSAGE_UNKNOWN; round++) {
        Message message = random_message(round);
        size_t size;
        uint8_t *bytes = message_encode(&message, &size);
        bytes = memory_resize(bytes, size + 1, 1);
        bytes[size] = 0;
        for (size_t length = 0; length <= size + 1; length++)
            if (length != size)
                assert_int_equal(refusal_of((Bytes){bytes, length}).kind, ERROR_INPUT);
        free(bytes);
    }
}

static void any_damaged_message_is_refused_or_well_formed(void **state) {
    (void)state;
    unsigned taken = 0, rounds = 1000 * MESSAGE_UNKNOWN;
    for (unsigned round = 0; round < rounds; round++) {
        Message message = random_message(round);
        size_t size;
        uint8_t *bytes = message_encode(&message, &size);
        for (int changes = 1 + rand_r(&seed) % 3; changes--;)
            bytes[rand_r(&seed) % size] = rand_r(&seed);
        Error error = {0};
        Message *damaged = message_decode((Bytes){bytes, size}, &error);
        if (damaged)
            assert_survives_the_wire(damaged);
        else
            assert_true(error.message[0] && (error.kind == ERROR_INPUT || error.kind == ERROR_UNREACHABLE));
        taken += damaged != NULL;
        message_free(damaged);
        free(bytes);
    }
    assert_in_range(taken, rounds / 10, rounds * 9 / 10);
}

static void what_a_later_release_adds_is_ignored(void **state) {
    (void)state;
    Message *message =
        message_decode(LITERAL("\x84" ENVELOPE "\xA6status\xA3new\x92\xC0\x80\xA3job\x07"), &(Error){0});
    assert_non_null(message);
    assert_same(message, &(Message){MESSAGE_STATUS, .status.job = 7});
    message_free(message);
    message = message_decode(LITERAL("\x82" ENVELOPE "\xA3new"), &(Error){0});
    assert_non_null(message);
    assert_int_equal(message->type, MESSAGE_UNKNOWN);
    message_free(message);
}

static void text_is_made_printable(void **state) {
    (void)state;
    Message *message = message_copy(&(Message){MESSAGE_WARNING, .warning.text = "a\x1B[2J\n\xFF\xC2\x9B é"});
    assert_string_equal(message->warning.text, "a?[2J???? é");
    message_free(message);
}

static void each_refusal_names_its_cause(void **state) {
    (void)state;
    const struct {
        Bytes bytes;
        const char *cause;
    } cases[] = {
        {LITERAL("\xDD\x7F\xFF\xFF\xFF"), "not msgpack"},
        {LITERAL("\x90"), "no protocol version"},
        {LITERAL("\x81\xA8protocol\x03"), "protocol version 3"},
        {LITERAL("\x83" ENVELOPE "\xA6status\xA3job\xFF"), "its job is of the wrong type"},
        {LITERAL("\x83" ENVELOPE "\xA6submit\xA5token\xC4\x01x"), "its token is of the wrong type or size"},
        {LITERAL("\x83" ENVELOPE "\xA6result\xA7seconds\xCA\x7F\xC0\x00\x00"), "its seconds"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error = refusal_of(cases[i].bytes);
        if (!strstr(error.message, cases[i].cause))
            fail_msg("'%s' lacks '%s'", error.message, cases[i].cause);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_message_arrives_as_it_was_sent),
        cmocka_unit_test(any_message_cut_short_or_run_on_is_refused),
        cmocka_unit_test(any_damaged_message_is_refused_or_well_formed),
        cmocka_unit_test(what_a_later_release_adds_is_ignored),
        cmocka_unit_test(text_is_made_printable),
        cmocka_unit_test(each_refusal_names_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
