#pragma once

#define VERSION "1.0.0"
