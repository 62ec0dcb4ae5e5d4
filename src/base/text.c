#include "base/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#include <jansson.h>

#include "base/printable.h"

enum { LONGEST_WORD = 40, SHORTEST_STEM = 3, MOST_ROWS = 64 };
enum { FEW_WORDS = 12, MANY_WORDS = 24 }; // to list beside a suggestion, and in place of one

void format_into(char *buffer, size_t size, const char *format, va_list arguments) {
    if ((size_t)vsnprintf(buffer, size, format, arguments) >= size)
        buffer[whole_letters(buffer, size - 1)] = '\0';
}

Label label(const char *format, ...) {
    Label result;
    va_list arguments;
    va_start(arguments, format);
    format_into(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

void append(char *buffer, size_t size, const char *format, ...) {
    size_t used = strlen(buffer);
    va_list arguments;
    va_start(arguments, format);
    format_into(buffer + used, size - used, format, arguments);
    va_end(arguments);
}

char *skip_bom(char *text) {
    static const char bom[] = "\xEF\xBB\xBF";
    return starts_with(text, bom) ? text + strlen(bom) : text;
}

char *trim(char *text) {
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text;
}

char *unquote(char *text) {
    text = trim(text);
    bool opens = text[0] == '"' || text[0] == '\'';
    char *close = opens ? strchr(text + 1, text[0]) : NULL;
    if (!close || close[1] != '\0')
        return text;
    *close = '\0';
    return trim(text + 1);
}

char *take_item(char **rest, const char *opening, const char *closing) {
    char *item = *rest;
    char *end = item;
    for (int depth = 0; *end && (depth > 0 || *end != ','); end++)
        depth += (strchr(opening, *end) != NULL) - (strchr(closing, *end) != NULL);
    *rest = *end ? end + 1 : NULL;
    *end = '\0';
    return trim(item);
}

bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

const char *plural(long count) {
    return count == 1 ? "" : "s";
}

bool is_utf8(const char *text) {
    json_t *string = json_string(text); // jansson takes nothing else
    bool valid = string != NULL;
    json_decref(string);
    return valid;
}

int find_word(const char *const *words, const char *word) {
    for (int i = 0; words[i]; i++)
        if (strcasecmp(words[i], word) == 0)
            return i;
    return NONE;
}

static bool are_alike(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

// Two letters that have changed places count as one slip.
static int edit_distance(const char *typed, const char *word) {
    int rows = (int)strnlen(typed, LONGEST_WORD);
    int columns = (int)strnlen(word, LONGEST_WORD);
    int slips[LONGEST_WORD + 1][LONGEST_WORD + 1] = {0};
    for (int i = 0; i <= rows; i++)
        for (int j = 0; j <= columns; j++) {
            int *least = &slips[i][j];
            *least = i == 0 || j == 0
                         ? i + j
                         : MIN(slips[i - 1][j - 1] + !are_alike(typed[i - 1], word[j - 1]),
                               MIN(slips[i - 1][j], slips[i][j - 1]) + 1);
            if (i > 1 && j > 1 && are_alike(typed[i - 1], word[j - 2]) &&
                are_alike(typed[i - 2], word[j - 1]))
                *least = MIN(*least, slips[i - 2][j - 2] + 1);
        }
    return slips[rows][columns];
}

// A slip of a letter or two, or a word that was left short or run on.
static bool is_near(const char *typed, const char *word) {
    size_t shorter = MIN(strlen(typed), strlen(word));
    return (size_t)edit_distance(typed, word) <= (MAX(strlen(typed), strlen(word)) + 1) / 3 ||
           (shorter >= SHORTEST_STEM && (strcasestr(typed, word) || strcasestr(word, typed)));
}

bool choose_word(const char *const *words, const char *word, const char *what, int *index,
                 Error *error) {
    *index = find_word(words, word);
    if (*index != NONE)
        return true;
    const char *nearest = NULL;
    int count = 0;
    for (; words[count]; count++)
        if (is_near(word, words[count]) &&
            (!nearest || edit_distance(word, words[count]) < edit_distance(word, nearest)))
            nearest = words[count];
    SET_TEXT(error->text, "unknown %s '%.60s'", what, word);
    if (nearest)
        APPEND(error->text, "; did you mean '%s'?", nearest);
    bool lists_all = nearest ? count > 1 && count <= FEW_WORDS : count <= MANY_WORDS;
    for (int i = 0; lists_all && i < count; i++)
        APPEND(error->text, "%s%s%s", i ? ", " : " (one of ", words[i], i == count - 1 ? ")" : "");
    return false;
}

const char *word_at(const char *const *first, size_t stride, int index) {
    return *(const char *const *)((const char *)first +
                                  (size_t)index * (stride ? stride : sizeof *first));
}

bool choose_row(const char *const *first, size_t stride, const char *word, const char *what,
                int *index, Error *error) {
    const char *words[MOST_ROWS + 1] = {0};
    for (int i = 0; i < MOST_ROWS && (words[i] = word_at(first, stride, i)); i++) {
    }
    return choose_word(words, word, what, index, error);
}

char *put_utf8(char *to, unsigned long letter) {
    int more = (letter > 0x7F) + (letter > 0x7FF) + (letter > 0xFFFF);
    *to++ = (char)(more ? 0xFF80 >> more | letter >> 6 * more : letter);
    while (more-- > 0)
        *to++ = (char)(0x80 | (letter >> 6 * more & 0x3F));
    return to;
}
