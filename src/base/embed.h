// Builds a text file into the program, so that the program works wherever it is copied.
#pragma once

#define EMBED(symbol, path)                                                                    \
    __asm__(".pushsection .rodata\n" #symbol ":\n.incbin \"" path "\"\n.byte 0\n.popsection"); \
    extern const char(symbol)[] __attribute__((visibility("hidden")))
