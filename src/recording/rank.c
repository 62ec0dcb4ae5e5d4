#include "recording/rank.h"

#include <string.h>

Label ranks_text(const int *ranks, int count) {
    char text[1024] = "";
    for (int first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && ranks[last + 1] == ranks[last] + 1)
            last++;
        last = last == first + 1 ? first : last;
        APPEND(text, "%s%d", first == 0 ? "" : last + 1 == count ? " and " : ", ", ranks[first]);
        if (last > first)
            APPEND(text, " to %d", ranks[last]);
    }
    return strlen(text) + strlen("ranks ") < sizeof(Label)
               ? label("rank%s %.40s", plural(count), text)
               : label("%d ranks", count);
}
