// Text from configs, results folders and traced programs may come from strangers. It is made
// printable as it is read, so that it cannot steer a terminal or break a file that quotes it.
#pragma once

#include <stddef.h>

// Works in place. Tabs and line ends become spaces. Each byte of another control character, of a
// mark that reorders text, or of broken UTF-8 becomes '?'.
char *make_printable(char *text);

// The largest length, up to `most` bytes, at which cutting the text splits no letter.
size_t whole_letters(const char *text, size_t most);
// The bytes of a first letter that was cut short, as by "%.40s"; or 0.
int cut_letter_length(const char *text);
