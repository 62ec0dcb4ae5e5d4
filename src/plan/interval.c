#include "plan/interval.h"

#include <stdlib.h>

static int earliest_first(const void *left, const void *right) {
    double a = ((const Interval *)left)->from;
    double b = ((const Interval *)right)->from;
    return (a > b) - (a < b);
}

int intervals_merge(Interval *list, int count, double gap) {
    if (count < 2)
        return count;
    qsort(list, (size_t)count, sizeof *list, earliest_first);
    int last = 0;
    for (int i = 1; i < count; i++)
        if (list[i].from <= list[last].to + gap)
            list[last].to = fmax(list[last].to, list[i].to);
        else
            list[++last] = list[i];
    return last + 1;
}

double intervals_within(const Interval *list, int count, Interval bounds) {
    int first = 0;
    for (int end = count; first < end;) {
        int middle = (first + end) / 2;
        if (list[middle].to < bounds.from)
            first = middle + 1;
        else
            end = middle;
    }
    double time = 0;
    for (int i = first; i < count && list[i].from < bounds.to; i++)
        time += interval_length(interval_within(list[i], bounds));
    return time;
}
