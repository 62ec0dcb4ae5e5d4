#include "report/prose.h"

Description provenance(const Meta *meta) {
    Description text;
    SET_TEXT(text.text, "%s %s %s%s%s",
             meta->recorder == BY_STREAMLAB
                 ? source_names[meta->source]
                 : label("recorded by %s", recorder_names[meta->recorder]).text,
             meta->source == SOURCE_PREDICTED ? "for" : "on", meta->device.name,
             *meta->predicted_for ? ", beside the prediction for " : "", meta->predicted_for);
    return text;
}
