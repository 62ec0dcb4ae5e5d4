// The order of a recording's report on a terminal, and how much of it one screen has room for.
#include "base/alloc.h"
#include "report/recording/recording.h"

// Four more lines name the folder's files, and each warning is repeated on stderr.
enum { SCREEN_LINES = 50, FOOT_LINES = 4, MOST_FULL_ROWS = 24 };

typedef struct {
    int rows, ranks; // of the two tables
    FixRoom fixes;
    int remarks; // which are told only where there is no fix
    bool lacks_notes;
} Room;

// The first that fits is used.
static const Room rooms[] = {
    {.rows = 16, .ranks = 8, .fixes = {.explained = 2, .named = 4}, .remarks = 3},
    {.rows = 12, .ranks = 8, .fixes = {.explained = 2, .named = 4}, .remarks = 2},
    {.rows = 12, .ranks = 4, .fixes = {.explained = 1, .named = 4}, .remarks = 1},
    {.rows = 9, .ranks = 4, .fixes = {.explained = 1, .named = 3}, .remarks = 1},
    {.rows = 6, .fixes = {.explained = 1, .named = 2}},
    {.rows = 6, .fixes = {.named = 2}},
    {.rows = 4, .fixes = {.named = 1}, .lacks_notes = true},
};

static Document report_in(const Results *results, Room room) {
    const Explanation *explanation = results->explanation;
    Document document = {0};
    tell_headline(&document, results);
    add_gap(&document);
    tell_lateness(&document, explanation);
    add_gap(&document);
    tell_account(&document, explanation, room.rows);
    add_gap(&document);
    tell_ranks(&document, explanation, room.ranks);
    add_gap(&document);
    tell_what_ifs(&document, explanation);
    add_gap(&document);
    tell_fixes(&document, explanation, room.fixes);
    if (room.fixes.is_full || explanation->finding_count == 0)
        tell_remarks(&document, explanation, room.remarks);
    add_gap(&document);
    if (room.lacks_notes)
        say(&document, 0, "There is no room for any notes on this recording. --full prints them.");
    else
        tell_notes(&document, results);
    add_gap(&document);
    return document;
}

Document one_screen_report(const Results *results) {
    int most = SCREEN_LINES - FOOT_LINES - warnings_about(results->explanation).count;
    for (const Room *room = rooms;; room++) {
        Document document = report_in(results, *room);
        if (room == &rooms[COUNT_OF(rooms) - 1] || text_line_count(&document) <= most)
            return document;
        document_free(&document);
    }
}

Document full_report(const Results *results) {
    Document document =
        report_in(results, (Room){MOST_FULL_ROWS, MOST_RANKS, EVERY_FIX, MOST_REMARKS, false});
    tell_gpus(&document, results->explanation);
    add_gap(&document);
    tell_method(&document, results);
    add_gap(&document);
    return document;
}
