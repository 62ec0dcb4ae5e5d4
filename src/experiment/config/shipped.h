// The configs that the program carries, so that they run wherever it is installed.
#pragma once

// The text of the one with this name, such as "fanout"; or NULL.
const char *shipped_config(const char *name);
