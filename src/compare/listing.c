#include "compare/listing.h"

#include <string.h>

#include "base/alloc.h"
#include "base/field.h"
#include "base/json.h"
#include "report/machine.h"

static const Field change_fields[] = {
    {"run", FIELD_TEXT, MEMBER(ChangeRow, run)},
    {"group", FIELD_TEXT, MEMBER(ChangeRow, group)},
    {"kind", FIELD_TEXT, MEMBER(ChangeRow, kind)},
    {"name", FIELD_TEXT, MEMBER(ChangeRow, name)},
    {"before_us", FIELD_REAL, MEMBER(ChangeRow, before)},
    {"after_us", FIELD_REAL, MEMBER(ChangeRow, after)},
    {"change_percent", FIELD_REAL, MEMBER(ChangeRow, percent)},
    {"noise_us", FIELD_REAL, MEMBER(ChangeRow, noise)},
    {"verdict", FIELD_TEXT, MEMBER(ChangeRow, verdict)},
    {0},
};

void tell_runs(Listing *listing, const Results *runs, int run_count) {
    Document *out = &listing->document;
    Facts first = facts_of(&runs->meta);
    for (int run = 0; run < run_count; run++) {
        say(out, 0, "%c: %s, %s", run_letter(run), printable_path(runs[run].folder).text,
            provenance(&runs[run].meta).text)
            ->is_unbroken = true;
        Facts facts = facts_of(&runs[run].meta);
        int differences = 0;
        for (int i = 0; i < FACT_COUNT; i++) {
            if (facts.at[i].varies || strcmp(facts.at[i].value, first.at[i].value) == 0)
                continue;
            say(out, 3, "%s: '%s', where A has '%s'", facts.at[i].name, facts.at[i].value,
                first.at[i].value);
            differences++;
        }
        if (run > 0 && differences == 0 && runs[run].meta.recorder == BY_STREAMLAB)
            say(out, 3, "Its %s are the same as A's.",
                *runs[run].meta.host ? "device, driver and host" : "device and driver");
    }
}

static double to_three_places(double value) {
    return round(1000 * value) / 1000;
}

void add_change(Listing *listing, ChangeRow row) {
    row.percent = row.before > 0 ? to_three_places(100 * (row.after / row.before - 1)) : NAN;
    row.before = to_three_places(row.before);
    row.after = to_three_places(row.after);
    row.noise = to_three_places(row.noise);
    if (!*row.verdict)
        SET_TEXT(row.verdict, "same");
    PUSH(listing->rows, listing->row_count, row);
}

static void print_csv(FILE *out, const Listing *listing) {
    fields_write_names(out, change_fields);
    fputc('\n', out);
    for (int i = 0; i < listing->row_count; i++) {
        fields_write_cells(out, change_fields, &listing->rows[i]);
        fputc('\n', out);
    }
}

static json_t *runs_to_json(const Results *runs, int run_count) {
    json_t *list = json_array();
    for (int run = 0; run < run_count; run++) {
        json_t *object = json_object();
        json_put(object, "run", json_text(label("%c", run_letter(run)).text));
        json_put(object, "folder", json_text(runs[run].folder));
        json_put(object, "source", json_text(provenance(&runs[run].meta).text));
        json_add(list, object);
    }
    return list;
}

static json_t *changes_to_json(const Listing *listing, bool is_brief) {
    json_t *list = json_array();
    for (int i = 0; i < listing->row_count; i++)
        if (listing->rows[i].is_shown || !is_brief)
            json_add(list, fields_to_json(change_fields, &listing->rows[i]));
    return list;
}

void print_listing(FILE *out, Format format, Listing *listing, const Results *runs, int run_count,
                   int passed) {
    if (is_for_people(format)) {
        print_and_free(out, format, &listing->document);
    } else if (format == FORMAT_CSV) {
        print_csv(out, listing);
    } else {
        json_t *root = json_object();
        json_put(root, "runs", runs_to_json(runs, run_count));
        json_put(root, "summary", paragraphs_to_json(&listing->document));
        json_put(root, "passed", passed == NONE ? json_null() : json_boolean(passed));
        json_put(root, "changes", changes_to_json(listing, format == FORMAT_BRIEF));
        json_print(out, root, JSON_INDENT(1));
        fputc('\n', out);
    }
    document_free(&listing->document);
    free(listing->rows);
}
