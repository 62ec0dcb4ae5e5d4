#include "explain/fixes/recipes.h"

#include <string.h>

const Recipe recipes[] = {
#include "recipes.inc" // scripts/recipes.awk makes this
    {0},
};

const Recipe *recipe_named(const char *name) {
    for (const Recipe *recipe = recipes; recipe->name; recipe++)
        if (strcmp(recipe->name, name) == 0)
            return recipe;
    return NULL;
}
