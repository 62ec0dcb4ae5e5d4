// Builds a file into the program, so that the program works wherever it is copied. A NUL follows
// its bytes, at symbol##_end.
#pragma once

#define EMBED(symbol, path)                                                           \
    __asm__(".pushsection .rodata\n.globl " #symbol "\n" #symbol ":\n.incbin \"" path \
            "\"\n" #symbol "_end:\n.byte 0\n.popsection");                            \
    extern const char(symbol)[], symbol##_end[]
