#include "run/executor.h"

#include <math.h>

Figures no_figures(void) {
    return (Figures){
        .wall = {NAN, NAN, NAN},
        .event = NAN,
        .submit = NAN,
        .span = NAN,
        .peak = NONE,
        .serial = NAN,
        .kernel = NAN,
        .build = NAN,
        .repay = NAN,
        .clock_error = NAN,
        .clock_change = NAN,
    };
}
