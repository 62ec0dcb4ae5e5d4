// The layouts of a document.
#include "report/document/document.h"
#include "base/memo.h"
#include "support/testing.h"

static char *printed(void (*print)(FILE *, const Document *), const Document *document) {
    Memo memo;
    print(memo_open(&memo), document);
    return memo_close(&memo);
}

static Label random_words(void) {
    static const char *const pieces[] = {"x", "long_name", " ", "é", "<b>", "|", "`", "12 ms"};
    Label words = {"w"};
    for (int count = random_below(12); count > 0; count--)
        APPEND(words.text, "%s", pieces[random_below(COUNT_OF(pieces))]);
    return words;
}

static int letters_of_line(const char *line) {
    int count = 0;
    for (; *line != '\n'; line++)
        count += (*line & 0xC0) != 0x80;
    return count;
}

static Document random_tree(int rows) {
    Document document = {0};
    Table *table = add_table(&document);
    add_column(table, "time", ALIGN_RIGHT, NULL);
    add_column(table, "where", ALIGN_TREE, NULL);
    add_column(table, "host", ALIGN_RIGHT, NULL);
    for (int row = 0; row < rows; row++) {
        char name[2 * sizeof(Label)];
        SET_TEXT(name, "%s%s", random_words().text, random_words().text);
        add_row(table, random_below(20));
        add_cell(table, label("%d us", random_below(10000)).text);
        add_cell(table, name);
        add_cell(table, label("%d%%", random_below(101)).text);
    }
    return document;
}

TEST(a_trees_rows_all_end_at_the_screens_edge) {
    Document document = random_tree(300);
    char *text = printed(print_text, &document);
    for (const char *line = text; *line; line = strchr(line, '\n') + 1)
        assert_int_equal(letters_of_line(line), 88);
    assert_true(is_utf8(text));
    assert_int_equal(text_line_count(&document), 301);
    free(text);
    document_free(&document);
}

TEST(a_cells_text_adds_no_column_and_no_tag) {
    Document document = random_tree(300);
    char *markdown = printed(print_markdown, &document);
    int bars = 0;
    for (const char *at = markdown; *at; at++)
        bars += *at == '|' && (at == markdown || at[-1] != '\\');
    assert_int_equal(bars, 4 * 302);
    char *html = printed(print_html, &document);
    assert_null(strstr(html, "<b>"));
    assert_has(html, "&#60;b&#62;");
    free(markdown);
    free(html);
    document_free(&document);
}

TEST(only_a_page_leaves_out_a_pointer_to_another_file) {
    Document document = {0};
    say(&document, 0, "These are %d.", 3)->see_also = "summary.csv has more.";
    char *text = printed(print_text, &document);
    char *html = printed(print_html, &document);
    assert_string_equal(text, "These are 3. summary.csv has more.\n");
    assert_string_equal(html, "<p>These are 3.</p>\n");
    free(text);
    free(html);
    document_free(&document);
}

TEST(a_terminal_shows_a_diffs_changes_with_a_line_on_either_side) {
    Document document = {0};
    add_block(&document, BLOCK_DIFF, new_text(" a\n b\n-c\n d\n e\n f\n g\n+h\n"));
    char *text = printed(print_text, &document);
    assert_string_equal(text, "     b\n    -c\n     d\n     ...\n     g\n    +h\n");
    free(text);
    document_free(&document);
}

TEST(a_paragraph_starts_no_list_in_markdown) {
    Document document = {0};
    say(&document, 0, "1. run");
    say(&document, 0, ">run");
    say(&document, 0, "1.5 ms");
    char *markdown = printed(print_markdown, &document);
    assert_string_equal(markdown, "1\\. run\n\n\\>run\n\n1.5 ms\n\n");
    free(markdown);
    document_free(&document);
}
