// streamlab keys
#include <stdio.h>

#include "cli/commands.h"
#include "experiment/config/kinds.h"
#include "experiment/config/steps.h"

static void print_choices(const char *const *words, size_t stride) {
    for (int i = 0; word_at(words, stride, i); i++)
        printf("%s%s", i ? ", " : "", word_at(words, stride, i));
}

static void print_steps(void) {
    for (Action action = 0; (int)action < STEP_ACTION_COUNT; action++)
        printf("%s%s, ", step_name_of(action), actions[action].takes & TAKES_NAME ? "(NAME)" : "");
    fputs(OTHER_STEP, stdout);
}

static void print_values(KeyId id) {
    static const char *const nouns[] = {
        [QUANTITY_COUNT] = "a count",
        [QUANTITY_TIME] = "a time (ns, us, ms, s)",
        [QUANTITY_SIZE] = "a size (B, KiB, MiB, GiB)",
        [QUANTITY_PERCENT] = "a percentage",
    };
    const Key *key = &keys[id];
    if (id == KEY_STEPS)
        print_steps();
    else if (key->spelling)
        printf("%s; and so on", key->spelling->examples);
    else if (key_is_text(id))
        printf("text of up to %zu characters", key->text_size - 1);
    else if (key->words)
        print_choices(key->words, key->stride);
    else
        printf("%s from %s to %s", nouns[key->quantity], key_text(id, key->least).text,
               key_text(id, key->most).text);
    puts(key->single ? "; one value only" : "");
}

// Nothing for a key that every kind takes.
static void print_takers(KeyId id) {
    if ((STARTUP_KEYS | SAMPLING_KEYS | KEY_BIT(KEY_KIND)) & KEY_BIT(id))
        return;
    const char *before = "    for kind = ";
    for (KindId kind = 0; kind < KIND_COUNT; kind++) {
        if (!(kinds[kind].keys & KEY_BIT(id)))
            continue;
        printf("%s%s", before, kinds[kind].name);
        before = ", ";
    }
    putchar('\n');
}

static void print_kind_defaults(void) {
    puts("\nSome kinds have defaults of their own:");
    for (KindId kind = 0; kind < KIND_COUNT; kind++)
        if (kinds[kind].defaults)
            printf("    %s: %s\n", kinds[kind].name, kinds[kind].defaults);
}

ExitStatus command_keys(const Arguments *arguments) {
    if (arguments->word_count > 0) {
        tell("keys takes no arguments");
        return EXIT_BAD_INPUT;
    }
    for (KeyId id = 0; id < KEY_COUNT; id++) {
        const Key *key = &keys[id];
        printf("%s = %s", key->name, *key->fallback ? key->fallback : "(nothing)");
        if (key->environment)
            printf(", or $%s if that is set", key->environment);
        printf("\n    %s\n    ", key->meaning);
        print_values(id);
        print_takers(id);
    }
    print_kind_defaults();
    puts("\nA list (1, 2, 4) or a range (1..16, 1..256 by x2, 10us..50us by 10us) sweeps a key.");
    return EXIT_DONE;
}
