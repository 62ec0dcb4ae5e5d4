// HTML in which any text stays text.
#pragma once

#include <stdio.h>

void html_text(FILE *out, const char *text);
// `style` is a class, or NULL.
void html_element(FILE *out, const char *tag, const char *style, const char *text);
// Frees the prose. `style` is that of the paragraphs with no indent.
void html_prose(FILE *out, char *prose, const char *style);
