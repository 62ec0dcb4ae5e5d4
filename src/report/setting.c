// A point's setting, short enough for a graph's labels.
#include "report/prose.h"

#include <string.h>

#include "experiment/config/inputs.h"
#include "experiment/config/steps.h"
#include "report/gnuplot.h"

static bool is_swept(const Sweep *sweep, KeyId id, int index, const char *argument) {
    for (int i = 0; i < sweep->all.count; i++) {
        Description all = point_value(&sweep->all.at[i]->point, id);
        char *rest = all.text;
        const char *own = "";
        for (int taken = 0; rest && taken <= index; taken++)
            own = take_item(&rest, "{", "}");
        if (strcmp(own, argument) != 0)
            return true;
    }
    return false;
}

static void keep_swept_arguments(const Sweep *sweep, Point *point, KeyId id) {
    Description all = point_value(point, id);
    char *kept = emptied(point_text(point, id));
    char *rest = all.text;
    for (int index = 0; rest; index++) {
        const char *argument = take_item(&rest, "{", "}");
        if (is_swept(sweep, id, index, argument))
            append(kept, keys[id].text_size, "%s#%d %s", *kept ? ", " : "", index + 1, argument);
    }
}

Description brief_setting(const Sweep *sweep, const Row *row, KeySet shown) {
    Point point = row->point;
    for (KeyId id = KEY_ARGUMENTS; id <= KEY_OTHER_ARGUMENTS; id++)
        if (shown & sweep->swept & KEY_BIT(id))
            keep_swept_arguments(sweep, &point, id);
    return keys_describe(&point, shown & ~unused_keys(&row->point));
}

void plot_caption(FILE *out, const Sweep *sweep, const Row *row, KeySet fixed) {
    char caption[2 * sizeof(Description)];
    Description settings = brief_setting(sweep, row, fixed);
    SET_TEXT(caption, "%s%s%s", sweep->name, *settings.text ? ": " : "", settings.text);
    plot_text(out, "caption", caption);
}
