// Any text as steps, and as a kernel's arguments. Steps must survive being written and read again.
#include <string.h>

#include "base/alloc.h"
#include "experiment/config/inputs.h"
#include "experiment/config/steps.h"
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = must_exist(strndup((const char *)data, size));
    Error error;
    Steps steps;
    Inputs inputs;
    char once[STEPS_SIZE];
    char twice[STEPS_SIZE];
    if (steps_parse(text, &steps, &error) && steps_text(&steps, once, &error) &&
        !(steps_parse(once, &steps, &error) && steps_text(&steps, twice, &error) &&
          strcmp(once, twice) == 0))
        abort();
    inputs_parse(text, &inputs, &error);
    free(text);
    return 0;
}
