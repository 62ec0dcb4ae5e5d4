// Found only through the key include.
#pragma once

enum { TILE_ROWS = 4 };
