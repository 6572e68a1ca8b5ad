#include "common/net/message.h"

#include <math.h>
#include <msgpack.h>
#include <string.h>

#include "common/base/text.h"
#include "common/job/packed.h"

enum { TEXT_MAX_LENGTH = 4096, LIST_MAX_COUNT = 1 << 20, ZONE_CHUNK_SIZE = 1024 };

typedef enum Kind {
    KIND_BOOL,
    KIND_U32,
    KIND_U64,
    KIND_F64,
    KIND_TEXT,
    KIND_BYTES,
    KIND_HASH,
    KIND_LIST
} Kind;

typedef struct WireField WireField;

/* Gives a record's rows, of which the last has no name. */
typedef const WireField *FieldTable(void);

struct WireField {
    const char *name;
    Kind kind;
    size_t offset;
    FieldTable *item_fields;
    size_t item_size;
};

typedef struct List {
    const uint8_t *items;
    size_t count;
} List;

#define FIELD_ROW(kind, name) {#name, KIND_##kind, offsetof(Self, name), NULL, 0},
#define LIST_ROW(Record, name) {#name, KIND_LIST, offsetof(Self, name), fields_of_##Record, sizeof(Record)},
#define RECORD_TABLE(Type, FIELDS)                                        \
    static const WireField *fields_of_##Type(void) {                      \
        typedef Type Self __attribute__((unused));                        \
        static const WireField rows[] = {FIELDS(FIELD_ROW, LIST_ROW){0}}; \
        return rows;                                                      \
    }
#define BODY_TABLE(NAME, member, Type, senders, FIELDS) RECORD_TABLE(Type, FIELDS)
#define TYPE_ROW(NAME, member, Type, senders, FIELDS) {#member, senders, fields_of_##Type},

RECORDS(RECORD_TABLE)
MESSAGES(BODY_TABLE)

static const struct {
    const char *name;
    unsigned senders;
    FieldTable *fields;
} TYPES[] = {MESSAGES(TYPE_ROW){"unknown", ANY_CLIENT | ROLE_COORDINATOR, fields_of_PingMessage}};

#define BODY_OFFSET offsetof(Message, join)

const char *message_name(MessageType type) {
    return TYPES[type].name;
}

unsigned message_senders(MessageType type) {
    return TYPES[type].senders;
}

const char *job_state_name(JobState state) {
    static const char *const names[] = {"queued", "running", "paused", "done", "failed", "cancelled"};
    return state < COUNT_OF(names) ? names[state] : "unknown";
}

bool message_is_answer(const Message *answer, MessageType expected, Error *error) {
    if (answer->type == expected)
        return true;
    if (answer->type != MESSAGE_FAILURE)
        return error_set(error, ERROR_FAILED, "the coordinator sent %s where %s was due",
                         message_name(answer->type), message_name(expected));
    ErrorKind kind = answer->failure.kind;
    return error_set(error, kind > ERROR_NONE && kind <= ERROR_NO_ROOM ? kind : ERROR_FAILED, "%s",
                     answer->failure.text);
}

static void write_text(msgpack_packer *packer, const char *text) {
    msgpack_pack_str_with_body(packer, text, strnlen(text, TEXT_MAX_LENGTH));
}

static void write_record(msgpack_packer *packer, const WireField *fields, const uint8_t *record, size_t more);

static void write_value(msgpack_packer *packer, const WireField *field, const void *value) {
    const Bytes *bytes = value;
    const List *list = value;
    switch (field->kind) {
    case KIND_BOOL:
        (*(const bool *)value ? msgpack_pack_true : msgpack_pack_false)(packer);
        break;
    case KIND_U32:
        msgpack_pack_uint32(packer, *(const uint32_t *)value);
        break;
    case KIND_U64:
        msgpack_pack_uint64(packer, *(const uint64_t *)value);
        break;
    case KIND_F64:
        msgpack_pack_double(packer, isfinite(*(const double *)value) ? *(const double *)value : 0);
        break;
    case KIND_TEXT:
        write_text(packer, *(const char *const *)value ? *(const char *const *)value : "");
        break;
    case KIND_BYTES:
        msgpack_pack_bin_with_body(packer, bytes->size ? (const void *)bytes->data : "", bytes->size);
        break;
    case KIND_HASH:
        msgpack_pack_bin_with_body(packer, value, HASH_SIZE);
        break;
    case KIND_LIST:
        msgpack_pack_array(packer, list->count);
        for (size_t i = 0; i < list->count; i++)
            write_record(packer, field->item_fields(), list->items + i * field->item_size, 0);
    }
}

/* The caller adds `more` entries to the map. */
static void write_record(msgpack_packer *packer, const WireField *fields, const uint8_t *record,
                         size_t more) {
    size_t count = 0;
    while (fields[count].name)
        count++;
    msgpack_pack_map(packer, count + more);
    for (const WireField *field = fields; field->name; field++) {
        write_text(packer, field->name);
        write_value(packer, field, record + field->offset);
    }
}

static void write_message(msgpack_packer *packer, const Message *message) {
    write_record(packer, TYPES[message->type].fields(), (const uint8_t *)message + BODY_OFFSET, 3);
    write_text(packer, "protocol");
    msgpack_pack_uint32(packer, PROTOCOL_VERSION);
    write_text(packer, "type");
    write_text(packer, TYPES[message->type].name);
    write_text(packer, "request");
    msgpack_pack_uint64(packer, message->request);
}

static int count_bytes(void *size, const char *data, size_t length) {
    (void)data;
    *(size_t *)size += length;
    return 0;
}

static int copy_bytes(void *cursor, const char *data, size_t length) {
    *(uint8_t **)cursor = mempcpy(*(uint8_t **)cursor, data, length);
    return 0;
}

uint8_t *message_encode(const Message *message, size_t *size) {
    *size = 0;
    write_message(&(msgpack_packer){size, count_bytes}, message);
    uint8_t *bytes = memory_resize(NULL, *size, 1), *cursor = bytes;
    write_message(&(msgpack_packer){&cursor, copy_bytes}, message);
    return bytes;
}

typedef struct Decoded {
    Message message;
    msgpack_zone zone; /* its texts and lists */
    void (*release)(void *);
    void *owner;
} Decoded;

static void *zone_new(msgpack_zone *zone, size_t size) {
    size_t padding = _Alignof(max_align_t);
    uint8_t *memory = msgpack_zone_malloc_no_align(zone, size + padding);
    if (!memory)
        abort();
    return memset(memory + -(uintptr_t)memory % padding, 0, size);
}

static bool is_text(const msgpack_object *object, const char *text) {
    return object->type == MSGPACK_OBJECT_STR && object->via.str.size == strlen(text) &&
           memcmp(object->via.str.ptr, text, object->via.str.size) == 0;
}

static const msgpack_object *map_find(const msgpack_object *map, const char *key) {
    for (uint32_t i = 0; i < map->via.map.size; i++)
        if (is_text(&map->via.map.ptr[i].key, key))
            return &map->via.map.ptr[i].val;
    return NULL;
}

static bool read_record(msgpack_zone *zone, const WireField *fields, const msgpack_object *map,
                        uint8_t *record, Error *error);

static bool read_list(msgpack_zone *zone, const WireField *field, const msgpack_object_array *array,
                      List *list, Error *error) {
    if (array->size > LIST_MAX_COUNT)
        return error_set(error, ERROR_INPUT, "its %s is too long", field->name);
    uint8_t *items = zone_new(zone, array->size * field->item_size);
    *list = (List){items, array->size};
    for (uint32_t i = 0; i < array->size; i++)
        if (!read_record(zone, field->item_fields(), &array->ptr[i], items + i * field->item_size, error))
            return false;
    return true;
}

static bool has_kind(const msgpack_object *object, Kind kind) {
    switch (object->type) {
    case MSGPACK_OBJECT_BOOLEAN:
        return kind == KIND_BOOL;
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
        return kind == KIND_U64 || kind == KIND_F64 || (kind == KIND_U32 && object->via.u64 <= UINT32_MAX);
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        return kind == KIND_F64 && isfinite(object->via.f64);
    case MSGPACK_OBJECT_STR:
        return kind == KIND_TEXT && object->via.str.size <= TEXT_MAX_LENGTH;
    case MSGPACK_OBJECT_BIN:
        return kind == KIND_BYTES || (kind == KIND_HASH && object->via.bin.size == HASH_SIZE);
    case MSGPACK_OBJECT_ARRAY:
        return kind == KIND_LIST;
    default:
        return false;
    }
}

static bool read_value(msgpack_zone *zone, const WireField *field, const msgpack_object *object, void *value,
                       Error *error) {
    if (!has_kind(object, field->kind))
        return error_set(error, ERROR_INPUT, "its %s is of the wrong type or size", field->name);
    const msgpack_object_union *via = &object->via;
    switch (field->kind) {
    case KIND_BOOL:
        *(bool *)value = via->boolean;
        break;
    case KIND_U32:
        *(uint32_t *)value = via->u64;
        break;
    case KIND_U64:
        *(uint64_t *)value = via->u64;
        break;
    case KIND_F64:
        *(double *)value = object->type == MSGPACK_OBJECT_POSITIVE_INTEGER ? (double)via->u64 : via->f64;
        break;
    case KIND_TEXT:
        if (via->str.size)
            *(char **)value =
                text_make_printable(memcpy(zone_new(zone, via->str.size + 1), via->str.ptr, via->str.size));
        break;
    case KIND_BYTES:
        if (via->bin.size)
            *(Bytes *)value = (Bytes){(const uint8_t *)via->bin.ptr, via->bin.size};
        break;
    case KIND_HASH:
        memcpy(value, via->bin.ptr, HASH_SIZE);
        break;
    case KIND_LIST:
        return read_list(zone, field, &via->array, value, error);
    }
    return true;
}

static bool read_record(msgpack_zone *zone, const WireField *fields, const msgpack_object *map,
                        uint8_t *record, Error *error) {
    if (map->type != MSGPACK_OBJECT_MAP)
        return error_set(error, ERROR_INPUT, "a list holds something other than maps");
    for (const WireField *field = fields; field->name; field++) {
        void *value = record + field->offset;
        if (field->kind == KIND_TEXT)
            *(const char **)value = "";
        if (field->kind == KIND_BYTES)
            ((Bytes *)value)->data = (const uint8_t *)"";
        const msgpack_object *object = map_find(map, field->name);
        if (object && !read_value(zone, field, object, value, error))
            return false;
    }
    return true;
}

static bool read_message(Decoded *decoded, const msgpack_object *map, Error *error) {
    const msgpack_object *protocol = map->type == MSGPACK_OBJECT_MAP ? map_find(map, "protocol") : NULL;
    if (!protocol || !has_kind(protocol, KIND_U32))
        return error_set(error, ERROR_INPUT, "it names no protocol version");
    if (protocol->via.u64 != PROTOCOL_VERSION)
        return error_set(
            error, ERROR_UNREACHABLE,
            "speaks protocol version %u, and this Sheaf version %d: run the same release on both",
            (unsigned)protocol->via.u64, PROTOCOL_VERSION);
    const msgpack_object *type = map_find(map, "type"), *request = map_find(map, "request");
    if (!type || !has_kind(type, KIND_TEXT) || (request && !has_kind(request, KIND_U64)))
        return error_set(error, ERROR_INPUT, "its type or request is missing or of the wrong type");
    Message *message = &decoded->message;
    message->request = request ? request->via.u64 : 0;
    while (message->type < MESSAGE_UNKNOWN && !is_text(type, TYPES[message->type].name))
        message->type++;
    return read_record(&decoded->zone, TYPES[message->type].fields(), map, (uint8_t *)message + BODY_OFFSET,
                       error);
}

Message *message_decode_in_place(Bytes bytes, void (*release)(void *), void *owner, Error *error) {
    Decoded *decoded = NEW(Decoded);
    decoded->release = release;
    decoded->owner = owner;
    if (!msgpack_zone_init(&decoded->zone, ZONE_CHUNK_SIZE))
        abort();
    msgpack_unpacked unpacked;
    bool valid = packed_parse(bytes, &unpacked, error) && read_message(decoded, &unpacked.data, error);
    msgpack_unpacked_destroy(&unpacked);
    if (valid)
        return &decoded->message;
    if (error->kind == ERROR_INPUT)
        error_prefix(error, "malformed message");
    message_free(&decoded->message);
    return NULL;
}

Message *message_decode(Bytes bytes, Error *error) {
    uint8_t *copy = memory_copy(bytes.data, bytes.size);
    return message_decode_in_place((Bytes){copy, bytes.size}, free, copy, error);
}

Message *message_copy(const Message *message) {
    size_t size;
    uint8_t *bytes = message_encode(message, &size);
    return message_decode_in_place((Bytes){bytes, size}, free, bytes, &(Error){0});
}

void message_free(Message *message) {
    Decoded *decoded = (Decoded *)message;
    if (!decoded)
        return;
    msgpack_zone_destroy(&decoded->zone);
    decoded->release(decoded->owner);
    free(decoded);
}
