#include <ctype.h>

#include "support/testing.h"

typedef struct {
    char text[8192];
} Listing;

// Every point as a line of the keys shown, or the error.
static Listing load(const char *bytes, size_t size, KeySet shown, char *override) {
    ConfigSource source = {scratch_file(bytes, size), NULL, &override, override != NULL};
    Config config;
    Error error;
    Listing listing = {""};
    bool ok = config_load(&config, &source, &error);
    if (!ok)
        SET_TEXT(listing.text, "error: %s", error.text);
    for (int i = 0; ok && i < config.experiment_count; i++)
        for (int j = 0; j < config.experiments[i].point_count && j < 100; j++) {
            Point point = experiment_point(&config.experiments[i], j);
            APPEND(listing.text, "[%s] %s\n", point.experiment, point_describe(&point, shown).text);
        }
    config_free(&config);
    return listing;
}

static Listing points_of(const char *text) {
    return load(text, strlen(text), KEY_BIT(KEY_LENGTH) | KEY_BIT(KEY_STREAMS), NULL);
}

static Listing values_of(KeyId id, const char *text) {
    Values values;
    Error error;
    Listing listing = {""};
    assert_ok(values_parse(id, text, &values, &error), error);
    for (int i = 0; i < values.count; i++)
        APPEND(listing.text, "%s%s", i ? " " : "", key_text(id, values.numbers[i]).text);
    values_free(&values);
    return listing;
}

TEST(lists_and_ranges_expand) {
    assert_string_equal(values_of(KEY_STREAMS, "1..3, 8,2").text, "1 2 3 8");
    assert_string_equal(values_of(KEY_STREAMS, "1..100 by x4").text, "1 4 16 64");
    assert_string_equal(values_of(KEY_LENGTH, "10us..35us by 10us").text, "10us 20us 30us");
    assert_string_equal(values_of(KEY_LENGTH, "1us..1ms by x10").text, "1us 10us 100us 1ms");
    assert_string_equal(values_of(KEY_LAUNCH, "Graph, fused").text, "graph fused");
}

TEST(a_sweep_is_the_product_of_its_keys) {
    assert_string_equal(points_of("streams = 1, 2\nlength = 0, 1ms\n").text,
                        "[global] length=0 streams=1\n[global] length=0 streams=2\n"
                        "[global] length=1ms streams=1\n[global] length=1ms streams=2\n");
}

TEST(the_command_line_beats_a_section_which_beats_global) {
    const char *text = "[a]\nlength = 2ms\n[empty]\n[global]\nstreams = 4\nlength = 3ms\n";
    assert_string_equal(points_of(text).text,
                        "[a] length=2ms streams=4\n[empty] length=3ms streams=4\n");
    assert_string_equal(load(text, strlen(text), KEY_BIT(KEY_LENGTH), "length=5us").text,
                        "[a] length=5us\n[empty] length=5us\n");
}

TEST(a_mistake_has_its_line_and_cause) {
    const char *const cases[][2] = {
        {"\n\nstrems = 4", ":3: unknown key 'strems'; did you mean 'streams'?"},
        {"colour = 4", "unknown key 'colour'; `streamlab keys` lists them"},
        {"kernel = gemm", "unknown value 'gemm' (one of shared, spin, compute, memory)"},
        {"shared_memory = 4", "did you mean 'shared'?"},
        {"launch = grpah", ":1: launch: unknown value 'grpah'; did you mean 'graph'?"},
        {"length = 1ms\nLength = 2ms", ":2: length is repeated: line 1"},
        {"[a]\n[A]", ":2: [A] is repeated"},
        {"length = 1,5ms", "decimal comma"},
        {"length = 0,5ms", "decimal comma"},
        {"streams = 1,024", "thousands"},
        {"length = 5", "has no unit"},
        {"streams = 16..1", "runs backward: write 1..16"},
        {"length = 1us..5us", "needs a step"},
        {"streams = 1..8 by 0", "cannot go up by 0"},
        {"streams = 0", "the least is 1"},
        {"streams = 1..999999999", "over the limit of 4096"},
        {"streams = 1..4096\ngrid = 1..4096", "over the limit of 20000"},
        {"streams = 1;2;4", ":1: ';' starts a comment, so '2' would be dropped"},
        {"length = 1ms; 2ms # two", "so '2ms' would be dropped"},
        {"steps = kernel; sync", "so 'sync' would be dropped"},
        {"streams = 1,,2", "a value is missing"},
        {"streams 4", "expected 'key = value'"},
        {"# nothing\n", "has no section and no key"},
        {"[open", "must end with ']'"},
        {"precision = 1%, 2%", "one value"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_has(points_of(cases[i][0]).text, cases[i][1]);
    assert_has(load("\xFF\xFE[\0a\0]\0", 8, 0, NULL).text, "UTF-16");
}

TEST(a_long_line_is_read_whole) {
    Listing text = {"length = 0\nstreams = 1"};
    for (int i = 0; i < 1000; i++)
        APPEND(text.text, ", 1");
    APPEND(text.text, ", 7");
    assert_has(points_of(text.text).text, "streams=7");
}

static const char *any_of(const char *const *choices, int count) {
    return choices[random_below(count)];
}

static void add_untidily(Listing *text, const char *key, const char *value, const char *line_end) {
    static const char *const blanks[] = {"", " ", "\t", "   ", "\u00a0"};
    static const char *const quotes[] = {"", "\"", "'"};
    static const char *const comments[] = {"",  " # it's = 3", "; [b]",         "#",
                                           ";", " ; 4",        ";4 is too many"};
    APPEND(text->text, "%s", any_of(blanks, COUNT_OF(blanks)));
    for (; *key; key++)
        APPEND(text->text, "%c", random_below(2) ? toupper(*key) : *key);
    const char *quote = any_of(quotes, COUNT_OF(quotes));
    APPEND(text->text, "%s= %s%s%s%s%s", any_of(blanks, COUNT_OF(blanks)), quote, value, quote,
           any_of(comments, COUNT_OF(comments)), line_end);
}

TEST(a_file_as_people_save_it_means_the_same_as_a_clean_one) {
    static const char *const line_ends[] = {"\n", "\r\n", "\r", "\n\n"};
    Listing clean = points_of("[a]\nstreams = 1..3\nlength = 10us, 1ms\n");
    for (int i = 0; i < 300; i++) {
        const char *line_end = any_of(line_ends, COUNT_OF(line_ends));
        Listing text;
        SET_TEXT(text.text, "%s [a] ; first%s", random_below(2) ? "\xEF\xBB\xBF" : "", line_end);
        add_untidily(&text, "streams", "1 .. 3", line_end);
        add_untidily(&text, "length", "10 \u00b5s, 1e3us", random_below(2) ? line_end : "");
        assert_string_equal(points_of(text.text).text, clean.text);
    }
}

TEST(a_damaged_file_loads_or_says_why_not) {
    static const char damage[] = "[]=,.()@x0 9-#\"\n\xFF";
    for (int i = 0; i < 1500; i++) {
        char text[] = "[a]\nstreams = 1..8 by x2\nsteps = h2d(bytes=1KiB)@0 kernel, sync\n";
        for (int edits = 1 + random_below(3); edits > 0; edits--)
            text[random_below(sizeof text - 1)] = damage[random_below(sizeof damage - 1)];
        Listing listing = points_of(text);
        assert_has(listing.text, listing.text[0] == '[' ? " streams=" : "error: /proc/self/fd/");
    }
}
