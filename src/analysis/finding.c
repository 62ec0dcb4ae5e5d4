#include "analysis/finding.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/advice.h"
#include "analysis/evidence.h"
#include "base/demangle.h"
#include "base/printable.h"

enum { MOST_NAMED = 3, LONGEST_SHOWN = 70 };

static const char *const advice_by_limit[LIMIT_COUNT] = {
    [LIMIT_LAUNCH] = GRAPH_ADVICE " Or batch the work into fewer, larger kernels.",
    [LIMIT_SERIAL] = STREAMS_ADVICE " If the pieces need each other's results, this is no fault.",
    [LIMIT_HOST_BLOCK] =
        "Wait once, when every stream has its work. If the host needs a value each time, keep the "
        "decision on the GPU: configs/loop.ini compares the ways.",
    [LIMIT_HOST_WORK] = CPU_LAST_ADVICE,
    [LIMIT_LAUNCH_HELD] = FLUSH_ADVICE,
    [LIMIT_DEFAULT_STREAM] =
        NONBLOCKING_ADVICE " Use events where they do need that work's results.",
    [LIMIT_QUEUES] = BREADTH_ADVICE " " CONNECTIONS_ADVICE,
    [LIMIT_SM_RESOURCES] = "Let each block take less of that resource, if the kernel allows. If "
                           "not, the GPU is full and streams cannot help.",
    [LIMIT_GRID_LIMIT] = FUSE_ADVICE,
    [LIMIT_CONTENTION] = FULL_ADVICE,
    [LIMIT_COPY_ENGINE] = SMALL_COPIES_ADVICE " If they are all large, the link is full.",
    [LIMIT_LAZY_LOAD] = PRELOAD_ADVICE,
    [LIMIT_UNKNOWN] = NO_ADVICE,
};

static const char *advice_for(Limit limit, Detail detail) {
    if (detail == DETAIL_PAGEABLE)
        return "If the host can do without the data for now, copy with cudaMemcpyAsync. " PIN_ADVICE
               " If it steers a loop, see configs/loop.ini.";
    if (detail == DETAIL_ALLOCATION)
        return ALLOCATION_ADVICE;
    return detail == DETAIL_BLOCKING_LAUNCH ? BLOCKING_LAUNCH_ADVICE : advice_by_limit[limit];
}

static void list_costliest(char *list, size_t size, const Names *names, const double *costs) {
    int named[MOST_NAMED];
    for (int count = 0; count < MOST_NAMED; count++) {
        int best = NONE;
        for (int name = 0; name < names->count; name++) {
            bool is_new = costs[name] > 0;
            for (int i = 0; i < count; i++)
                is_new &= named[i] != name;
            best = is_new && (best == NONE || costs[name] > costs[best]) ? name : best;
        }
        if (best == NONE || (count > 0 && costs[best] < costs[named[0]] / 10))
            return;
        named[count] = best;
        char *bare = bare_name(names->at[best]);
        append(list, size, "%s%.*s%s", count ? "; " : "", (int)whole_letters(bare, LONGEST_SHOWN),
               bare, strlen(bare) > LONGEST_SHOWN ? "..." : "");
        free(bare);
    }
}

static Clause evidence_of(const Ledger *ledger, Limit cause) {
    CriticalPath path = {0};
    path.causes[cause] = ledger->accounts[cause].worst;
    if (cause == LIMIT_LAUNCH)
        return (Clause){"streams ran out of work while the host was still issuing it"};
    if (cause == LIMIT_HOST_BLOCK)
        return (Clause){"the host waited for the device, and only then issued more work"};
    if (cause == LIMIT_SERIAL)
        return (Clause){"work that could overlap took turns in one stream, which a trace cannot "
                        "tell from true dependence"};
    return evidence_for(ledger->indexed, &path, cause);
}

Finding finding_for(const Ledger *ledger, Limit cause, double cost) {
    const Account *account = &ledger->accounts[cause];
    const Names *names = &ledger->indexed->timeline->names;
    Finding finding = {
        .limit = cause, .detail = detail_of(ledger->indexed, cause, &account->worst), .cost = cost};
    SET_TEXT(finding.evidence, "%s", evidence_of(ledger, cause).text);
    SET_TEXT(finding.advice, "%s", advice_for(cause, finding.detail));
    list_costliest(finding.calls, sizeof finding.calls, names, account->calls);
    list_costliest(finding.kernels, sizeof finding.kernels, names, account->kernels);
    return finding;
}
