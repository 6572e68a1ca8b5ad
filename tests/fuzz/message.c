/* Whatever decodes as a message, or as the job, frame or pixels that one carries, must encode and decode
 * again. */
#include "common/net/message.h"
#include "common/net/packing.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/jobs.h"

static void add_message(const Message *message) {
    size_t size;
    uint8_t *bytes = message_encode(message, &size);
    add_seed(bytes, size);
    free(bytes);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    for (MessageType type = 0; type < MESSAGE_UNKNOWN; type++) {
        Message *empty = NEW(Message);
        empty->type = type;
        add_message(empty);
        free(empty);
    }
    add_message(&(Message){MESSAGE_JOIN, .join = {.tags = {&(Word){"tag"}, 1},
                                                  .devices = {&(DeviceOffer){.name = "GPU"}, 1},
                                                  .leases = {&(HeldLease){.lease = 1}, 1}}});
    DeviceReport device = {.counters = {&(Counter){"rays", 1}, 1}};
    add_message(&(Message){MESSAGE_REPORT, .report.devices = {&device, 1}});

    Settings settings = settings_default();
    Error error;
    Job *job = job_of_scene(&(Hash){0}, &settings, "1-9x2,20", &error);
    Frame frame = job_frame(job, 0);
    size_t sizes[2];
    uint8_t *encoded[] = {job_encode(job, &sizes[0]), frame_encode(&frame, &sizes[1])};
    for (size_t i = 0; i < COUNT_OF(encoded); i++) {
        add_seed(encoded[i], sizes[i]);
        free(encoded[i]);
    }
    job_free(job);
    return 0;
}

static void try_message(Bytes bytes) {
    Error error;
    Message *message = message_decode(bytes, &error);
    if (!message) {
        check_refusal(&error);
        return;
    }
    size_t size;
    uint8_t *encoded = message_encode(message, &size);
    Message *again = message_decode((Bytes){encoded, size}, &error);
    assert(again && again->type == message->type && again->request == message->request);
    message_free(again);
    message_free(message);
    free(encoded);
}

static void check_frame(Frame frame) {
    size_t size;
    uint8_t *encoded = frame_encode(&frame, &size);
    Error error;
    bool decoded = frame_decode((Bytes){encoded, size}, &frame, &error);
    assert(decoded);
    free(encoded);
}

static void try_job(Bytes bytes) {
    Error error;
    Job *job = job_decode(bytes, &error);
    if (!job) {
        check_refusal(&error);
        return;
    }
    check_frame(job_frame(job, job->frame_count - 1));
    size_t size;
    uint8_t *encoded = job_encode(job, &size);
    Job *again = job_decode((Bytes){encoded, size}, &error);
    assert(again && again->frame_count == job->frame_count);
    job_free(again);
    job_free(job);
    free(encoded);
}

static void try_packed(Bytes bytes) {
    static uint8_t pixels[PIECE_SIZE], again[PIECE_SIZE], packed[2 * PIECE_SIZE];
    size_t size = packing_unpack(bytes, 4, pixels, sizeof pixels);
    Bytes repacked = {packed, packing_pack((Bytes){pixels, size}, 4, packed)};
    assert(packing_unpack(repacked, 4, again, sizeof again) == size && memcmp(again, pixels, size) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Bytes bytes = {data, size};
    try_message(bytes);
    try_job(bytes);
    try_packed(bytes);
    Frame frame;
    Error error;
    if (frame_decode(bytes, &frame, &error))
        check_frame(frame);
    return 0;
}
