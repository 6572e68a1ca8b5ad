#include "common/job/settings_json.h"

json_t *settings_json(const Settings *settings) {
    json_t *object = json_object();
    for (const Field *field = SETTINGS_TABLE; field->name; field++) {
        ValueText value = field_format(field, settings);
        bool is_scalar =
            field->type == &VALUE_FLAG || field->type == &VALUE_COUNT || field->type == &VALUE_NUMBER;
        json_object_set_new(object, field->name,
                            is_scalar ? json_loads(value.text, JSON_DECODE_ANY, NULL)
                                      : json_string(value.text));
    }
    return object;
}
